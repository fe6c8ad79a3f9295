RIGHT = {
    "one_leaf": """
from gbcourse.losses import AbsoluteError, Huber, Quantile, SquaredError
y, F, alpha, delta = check.numbers("one_leaf").values()
losses = [SquaredError(), AbsoluteError(), Quantile(alpha), Huber(delta)]
grid = np.arange(-1000, 4000) / 100
one_leaf = {
    name: grid[loss.value(y, F + grid[:, None]).sum(axis=1).argmin()]
    for name, loss in zip(["squared", "absolute", "quantile", "huber"], losses)
}
""",
    "absolute_step": """
def absolute_step(r, h):
    passed = 0
    for ratio, weight in sorted((a / b, abs(b)) for a, b in zip(r, h) if b):
        passed += weight
        if passed >= sum(abs(h)) / 2:
            return ratio
""",
    "boost_any_loss": """
from scipy.optimize import brentq
def boost_any_loss(X, y, loss, fit_leaves, n_rounds, rate):
    def level(y, F):
        return brentq(lambda step: loss.gradient(y, F + step).mean(), -60, 60, xtol=1e-6)
    start, steps = level(y, 0 * y), []
    def predict(rows):
        return [start + rate * sum(table[tree([x])[0]] for tree, table in steps) for x in rows]
    for _ in range(n_rounds):
        F = np.array(predict(X))
        tree = fit_leaves(X, loss.gradient(y, F))
        steps.append((tree, {j: level(y[tree(X) == j], F[tree(X) == j]) for j in set(tree(X))}))
    return predict
""",
    "gamma_loss": """
def gamma_loss(y, F):
    def value(F):
        return y / np.exp(F) + F
    start = minimize_scalar(lambda constant: value(constant).sum()).x
    return [value(F), (value(F + 1e-6) - value(F - 1e-6)) / 2e-6, start]
""",
}

WRONG = {
    "one_leaf": {
        "fitted to y": (' - given["F"]', ""),
        "flipped sign": """
y, F, alpha, delta = check.numbers("one_leaf").values()
one_leaf = {"squared": np.mean(F - y), "absolute": np.median(F - y)}
""",
        "mean where the median belongs": ("r[3]", "r.mean()"),
        "leaf filled with signs": ("r[3]", "np.sign(r).mean()"),
        "quantile from the wrong end": ('given["alpha"]', '(1 - given["alpha"])'),
        "interpolated quantile": ('r[int(7 * given["alpha"])]', 'np.quantile(r, given["alpha"])'),
        "outlier dropped": (' + given["delta"]', ""),
        "clipped around zero": ("/ 6", "/ 7"),
    },
    "absolute_step": {
        "step for squared error": ("corners[np.argmin(losses)]", "r @ h / (h @ h)"),
        "learner ignored": ("corners[np.argmin(losses)]", "np.median(r)"),
        "rows not weighted": ("corners[np.argmin(losses)]", "np.median(corners)"),
        "loss returned": ("corners[np.argmin(losses)]", "min(losses)"),
        "zero in h not handled": ("r[h != 0] / h[h != 0]", "r / h"),
        "negative h left out": ("r[h != 0] / h[h != 0]", "r[h > 0] / h[h > 0]"),
    },
    "boost_any_loss": {
        "starts from the mean": ("best_to_add(y, np.zeros(len(y)))", "y.mean()"),
        "starts from zero": ("best_to_add(y, np.zeros(len(y)))", "0.0"),
        "cuts chosen by residuals": ("-loss.gradient(y, F)", "y - F"),
        "leaves hold mean gradients": (
            "best_to_add(y[rows], F[rows])",
            "-loss.gradient(y, F)[rows].mean()",
        ),
        "leaves hold mean residuals": ("best_to_add(y[rows], F[rows])", "(y - F)[rows].mean()"),
        "leaf searched without F": ("F[rows]", "0"),
        "rate forgotten": ("trees = []", "trees, rate = [], 1"),
        "rate missing in prediction": ("sum(rate * ", "sum("),
        "mean F subtracted from the leaf": ("F[rows])", "0) - F[rows].mean()"),
    },
    "gamma_loss": {
        "chain rule forgotten": ("1 - y", "1 + y"),
        "mean of the logarithms": ("np.log(np.mean(y))", "np.mean(np.log(y))"),
        "start on the scale of y": ("np.log(np.mean(y))", "np.mean(y)"),
        "flipped sign": ("1 - y", "-1 + y"),
        "gradient in the prediction": ("1 - y * np.exp(-F)", "(np.exp(F) - y) / np.exp(2 * F)"),
    },
}
