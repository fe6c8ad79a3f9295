RIGHT = {
    # The answers that boosting really reaches.
    "missing_corner": """
from gbcourse.checks.learners import boost, fit_stump
y = np.array(list(check.numbers("missing_corner").values()), dtype=float)
X = np.array([[100, 0], [200, 0], [100, 1], [200, 1], [300, 0]])
three, four = (boost(X[:n], y[:n], fit_stump, [1] * 30)(X) for n in (3, 4))
missing_corner = {
    "large, garage": three[3],
    "huge, no garage": three[4],
    "least MSE": np.mean((y - four[:4]) ** 2),
}
""",
    "left_out_gains": """
def left_out_gains(X, y, fit_learner, subsamples, rate):
    r = y - np.mean(y)
    for rows in subsamples:
        new = r - rate * fit_learner(X[rows], r[rows])(X)
        yield np.mean(np.delete(r, rows) ** 2) - np.mean(np.delete(new, rows) ** 2)
        r = new
""",
    "race": """
import math
def race(errors, first):
    alive, target, paid = list(range(len(errors))), first, set()
    while alive[1:]:
        paid |= {(s, m) for s in alive for m in range(target)}
        alive.sort(key=lambda s: min(errors[s][:target]))
        del alive[math.ceil(len(alive) / 2):]
        target += target
    return alive[0], len(paid)
""",
    "honest_score": """
def honest_score(X, y, role, depths):
    def mse(depth, learn, judge):
        return np.square(fit_tree(X[learn], y[learn], depth)(X[judge]) - y[judge]).mean()
    best = min(depths, key=lambda depth: mse(depth, role == "train", role == "validation"))
    return best, mse(best, role != "test", role == "test")
""",
}

WRONG = {
    "missing_corner": {
        "kept within the range of y": (
            "large + (small_garage - small)",
            "max(large, small_garage)",
        ),
        "unseen price used": ('garage": predicted', 'garage": large_garage'),
        "trend continued": ('garage": large', 'garage": large + (large - small)'),
        "stumps taken to fit anything": ("e**2", "0"),
        "error left on one house": ("e**2", "(4 * e) ** 2 / 4"),
    },
    "left_out_gains": {
        "only the drawn rows updated": (
            "after = (y - F) ** 2",
            "after = (y - F) ** 2\n        F[left_out] -= rate * h(X[left_out])",
        ),
        "fitted to all rows": ("X[drawn], (y - F)[drawn]", "X, y - F"),
        "judged on the drawn rows": ("[left_out]", "[drawn]"),
        "judged on all rows": ("[left_out]", ""),
        "flipped sign": ("before - after", "after - before"),
        "sum for mean": ("np.mean", "np.sum"),
        "rate forgotten": ("rate * ", ""),
        "left-out rows never updated": ("F = F + rate * h(X)", "F[drawn] += rate * h(X[drawn])"),
    },
    "race": {
        "last round instead of best": (":rounds].min(axis=1)", "rounds - 1]"),
        "looks at trees not yet grown": (", :rounds]", "]"),
        "one round too many": (":rounds]", ": rounds + 1]"),
        "half rounded down": ("(len(running) + 1)", "len(running)"),
        "trees counted again": ("] = rounds", "] += rounds"),
        "place taken for row": """
def race(errors, first):
    running, grown, rounds, trees = np.arange(len(errors)), 0, first, 0
    while len(running) > 1:
        trees += len(running) * (rounds - grown)
        running = np.argsort(errors[running, :rounds].min(axis=1))[: (len(running) + 1) // 2]
        grown, rounds = rounds, 2 * rounds
    return running[0], trees
""",
    },
    "honest_score": {
        "test rows in the search": ("X[train], y[train]", "X[~validation], y[~validation]"),
        "test rows in the last fit": ("X[~test], y[~test]", "X, y"),
        "validation rows in the search": ("X[train], y[train]", "X[~test], y[~test]"),
        "validation rows wasted": ("X[~test], y[~test]", "X[train], y[train]"),
        "chosen on the test rows": ("[validation]", "[test]"),
    },
}
