RIGHT = {
    "stages_by_hand": """
F, rate, y, *trees = check.numbers("stages_by_hand").values()
table = []
for count, h in enumerate(trees, start=1):
    F = F + rate * h
    table.append((sum((y - F) ** 2) / 2, count, list(F)))
stages_by_hand = {
    "errors": [row[0] for row in table],
    "best count": min(table)[1],
    "its predictions": min(table)[2],
}
""",
    "fewest_trees": """
def fewest_trees(errors, slack):
    for count, error in enumerate(errors, start=1):
        if error / min(errors) - 1 <= slack:
            return count
""",
    "best_stage": """
def best_stage(start, learners, rate, X, y):
    r = y - start
    best, least = 0, r @ r
    for count, h in enumerate(learners, start=1):
        r -= rate * h(X)
        if r @ r < least:
            best, least = count, r @ r
    return best
""",
    "all_stages": """
def all_stages(start, learners, rate, X):
    F = np.full(len(X), start)
    for h in learners:
        F += rate * h(X)
        yield F.copy()
""",
}

WRONG = {
    "stages_by_hand": {
        "rate forgotten": ('given["rate"] * ', ""),
        "earlier trees dropped": (".cumsum(axis=0)", ""),
        "sum for mean": ("np.mean", "np.sum"),
        "argmin without + 1": (" + 1", ""),
        "last round instead of best": ("errors.argmin() + 1", "4"),
    },
    "fewest_trees": {
        "argmin without + 1": ("[0] + 1", "[0]"),
        "slack ignored": (" * (1 + slack)", ""),
        "slack added, not multiplied": ("* (1 + slack)", "+ slack"),
        "largest good model": ("[0]", "[-1]"),
        "earlier dip missed": (
            "good_enough[0] + 1",
            "next(m for m in range(errors.argmin(), -1, -1) if m - 1 not in good_enough) + 1",
        ),
    },
    "best_stage": {
        "no learners not considered": ("argmin(errors)", "argmin(errors[1:]) + 1"),
        "argmin without + 1": ("[np.mean((y - F) ** 2)]", "[]"),
        "one too many": ("argmin(errors)", "argmin(errors) + 1"),
        "rate forgotten": ("rate * ", ""),
        "stops at the first rise": (
            "** 2))\n",
            "** 2))\n        if errors[-1] > errors[-2]:\n            return len(errors) - 2\n",
        ),
        "last round instead of best": ("np.argmin(errors)", "len(errors) - 1"),
        "more than one pass": (
            "F + rate * h(X)",
            "start + rate * sum(g(X) for g in learners[: len(errors)])",
        ),
        "constant refitted": ("[np.mean((y - F) ** 2)]", "[y.var()]"),
    },
    "all_stages": {
        "earlier trees dropped": ("F = F +", "F = start +"),
        "stages one round late": "def all_stages(start, learners, rate, X):\n"
        "    F = np.full(len(X), start)\n"
        "    for h in learners:\n"
        "        yield F\n"
        "        F = F + rate * h(X)",
    },
}
