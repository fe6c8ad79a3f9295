RIGHT = {
    "codes_by_hand": """
A, B, C, m, total, code = check.numbers("codes_by_hand").values()
imaginary = [np.mean([*A, *B, *C])] * m
codes_by_hand = {
    "new rows": [np.mean([*A, *imaginary]), np.mean(imaginary)],
    "leave one out": [round(np.mean([*np.delete(A, i), *imaginary]), 2) for i in range(3)],
    "hidden target": next(t for t in range(99) if total - t + sum(imaginary) == code * (m + 4)),
}
""",
    "codes_in_time": """
from collections import defaultdict
def codes_in_time(category, day, y, delay, m, prior):
    total, count, codes = defaultdict(lambda: m * prior), defaultdict(lambda: m), [None] * len(y)
    for today in range(min(day), max(day) + 1):
        for row in np.flatnonzero(day == today - delay):
            total[category[row]] += y[row]
            count[category[row]] += 1
        for row in np.flatnonzero(day == today):
            codes[row] = total[category[row]] / count[category[row]]
    return codes
""",
    "balanced_folds": """
from collections import Counter
def balanced_folds(group, n_folds):
    bags = [[] for _ in range(n_folds)]
    for name, size in Counter(group).most_common():
        min(bags, key=len).extend([name] * size)
    return [k for name in group for k, bag in enumerate(bags) if name in bag]
""",
    "out_of_fold_codes": """
def out_of_fold_codes(category, y, fold, m):
    others = fold[:, None] != fold
    same = others & (category[:, None] == category)
    return (same @ y + m * (others @ y) / others.sum(axis=1)) / (same.sum(axis=1) + m)
""",
}

ARRIVED = "day + delay <= today"
AS_THEY_COME = "list(dict.fromkeys(group))"

WRONG = {
    "codes_by_hand": {
        "no smoothing": ("mean =", "m = 0\nmean ="),
        "mean of the shops' means": (
            "np.concatenate([A, B, C])",
            "np.array([A.mean(), B.mean(), C.mean()])",
        ),
        "unseen shop gets zero": (", mean]", ", 0]"),
        "own row still counted": ("(2 + m)", "(3 + m)"),
        "own target left in": (
            "(A.sum() - A + m * mean) / (2 + m)",
            "[(A.sum() + m * mean) / (3 + m)] * 3",
        ),
        "smoothing not undone": ("+ m * mean - code * (4 + m)", "- code * 4"),
    },
    "codes_in_time": {
        "delay ignored": (ARRIVED, "day < today"),
        "same day used": (ARRIVED, "day <= today"),
        "waits a day too long": ("<= today", "< today"),
        "delay runs backwards": (ARRIVED, "day <= today + delay"),
        "table taken as sorted": (ARRIVED, f"{ARRIVED}) & (np.arange(len(y)) < len(codes)"),
        "codes left in order of day": (
            "np.array(codes)",
            'np.array(codes)[np.argsort(day, kind="stable")]',
        ),
        "categories pooled": ("(category == name) & ", ""),
        "overall mean for the prior": ("m * prior", "m * y.mean()"),
        "prior added once": ("m * prior", "prior"),
    },
    "balanced_folds": {
        "groups dealt in turn": ("+= np.sum(group == name)", "+= 1"),
        "smallest group first": ("-np.sum", "np.sum"),
        "groups not sorted by size": ("names.sort(", "sorted(names, "),
        "ties in alphabetical order": (AS_THEY_COME, "list(np.unique(group))"),
        "ties in reverse alphabetical order": (AS_THEY_COME, "list(np.unique(group))[::-1]"),
        "ties reversed": (AS_THEY_COME, f"{AS_THEY_COME}[::-1]"),
        "last of the lightest folds": ("np.argmin(load)", "n_folds - 1 - np.argmin(load[::-1])"),
    },
    "out_of_fold_codes": {
        "overall mean leaks": ("y[others].mean()", "y.mean()"),
        "unseen category gets zero": ("np.unique(category)", "np.unique(category[others])"),
        "unseen category leaks": (
            "(len(known) + m)",
            "(len(known) + m) if len(known) else y.mean()",
        ),
        "mean of the fold itself": ("y[others].mean()", "y[~others].mean()"),
    },
}
