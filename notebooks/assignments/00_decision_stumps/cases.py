RIGHT = {
    "stump_by_hand": """
rows = sorted(zip(*check.numbers("stump_by_hand").values()))
x, y = [row[0] for row in rows], [row[1] for row in rows]
def spread(leaf):
    return sum(v * v for v in leaf) - sum(leaf) ** 2 / len(leaf)
errors = [round(spread(y[:n]) + spread(y[n:]), 2) for n in range(1, 4)]
n = errors.index(min(errors)) + 1
leaves = (sum(y[:n]) / n, sum(y[n:]) / (4 - n))
stump_by_hand = dict(errors=errors, cut=(x[n - 1] + x[n]) / 2, leaves=leaves)
""",
    "best_cut": """
from sklearn.tree import DecisionTreeRegressor
def best_cut(x, y, smallest):
    tree = DecisionTreeRegressor(max_depth=1, min_samples_leaf=smallest).fit(x[:, None], y)
    return tree.tree_.threshold[0]
""",
    "my_stump": """
from sklearn.tree import DecisionTreeRegressor
def my_stump(X, y, find_cut):
    def fit(j):
        tree = DecisionTreeRegressor(max_depth=1).fit(X[:, [j]] <= find_cut(X[:, j], y), y)
        return lambda rows: tree.predict(rows[:, [j]] <= find_cut(X[:, j], y))
    models = [fit(j) for j in range(X.shape[1]) if len(set(X[:, j])) > 1]
    return min(models, key=lambda model: sum((y - model(X)) ** 2))
""",
    "held_out_error": """
def held_out_error(X, y, fit_learner, held_out):
    train = [i for i in range(len(y)) if not held_out[i]]
    return np.average((y - fit_learner(X[train], y[train])(X)) ** 2, weights=held_out)
""",
}

SUMMED = "len(left) * left.var() + len(right) * right.var()"
BY_HAND = "n * y[:n].var() + (4 - n) * y[n:].var()"

WRONG = {
    "stump_by_hand": {
        "rows not sorted": ('given["y"][order]', 'given["y"]'),
        "leaf sizes ignored": (BY_HAND, "y[:n].var() + y[n:].var()"),
        "mean for sum": (BY_HAND, f"({BY_HAND}) / 4"),
        "absolute for squared": (BY_HAND, "sum(abs(v - v.mean()).sum() for v in (y[:n], y[n:]))"),
        "cut on a data point": ("(x[n - 1] + x[n]) / 2", "x[n - 1]"),
    },
    "best_cut": {
        "min_leaf ignored": ("< min_leaf", "< 1"),
        "min_leaf off by one": ("< min_leaf", "<= min_leaf"),
        "leaf sizes ignored": (SUMMED, "left.var() + right.var()"),
        "cut on a data point": ("(values[:-1] + values[1:]) / 2", "values[:-1]"),
        "x sorted without y": ("values = np.unique(x)", "values, x = np.unique(x), np.sort(x)"),
        "cut between equal values": """
def best_cut(x, y, min_leaf):
    x, y = x[np.argsort(x)], y[np.argsort(x)]
    counts = range(min_leaf, len(x) - min_leaf + 1)
    n = min(counts, key=lambda n: n * y[:n].var() + (len(y) - n) * y[n:].var())
    return (x[n - 1] + x[n]) / 2
""",
        "worst cut": (SUMMED, f"-({SUMMED})"),
    },
    "my_stump": {
        "median for mean": ("left.mean(), right.mean()", "np.median(left), np.median(right)"),
        "row on the cut goes right": ("<= cut", "< cut"),
        "first feature always": ("error < least", "least == np.inf"),
        "leaf sizes ignored": (SUMMED, "left.var() + right.var()"),
        "last feature always": ("error < least", "True"),
        "returns no model": ("return predict", "return predict(X)"),
        "zero taken for None": ("candidate is None", "not candidate"),
    },
    "held_out_error": {
        "held-out rows used in training": ("X[~held_out], y[~held_out]", "X, y"),
        "residuals cancel": ("np.mean(misses**2)", "np.mean(misses) ** 2"),
        "sum for mean": ("np.mean", "np.sum"),
    },
}
