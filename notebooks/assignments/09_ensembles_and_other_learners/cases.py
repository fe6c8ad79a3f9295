RIGHT = {
    "forest_error": """
noise, bias, variance, rho, B = check.numbers("forest_error").values()
def error(n):
    return noise + bias * bias + np.where(np.eye(n), variance, rho * variance).mean()
forest_error = {"one tree": error(1), "B trees": error(B), "endless trees": 2 * error(2) - error(1)}
""",
    "out_of_bag": """
def out_of_bag(X, y, fit_learner, bags):
    models = [fit_learner(X[bag], y[bag]) for bag in bags]
    return [
        np.mean([h(X[[i]])[0] for h, bag in zip(models, bags) if i not in bag])
        for i in range(len(X))
    ]
""",
    "boosted_slopes": """
def boosted_slopes(X, y, n_rounds, rate):
    F, slopes = np.full(len(y), y.mean()), [0] * X.shape[1]
    for _ in range(n_rounds):
        j = np.argmax([abs(np.corrcoef(x, y - F)[0, 1]) for x in X.T])
        slope = np.cov(X[:, j], y - F)[0, 1] / np.var(X[:, j], ddof=1)
        F += rate * slope * (X[:, j] - X[:, j].mean())
        slopes[j] += rate * slope
    return F[0] - X[0] @ slopes, slopes
""",
    "adaboost_votes": """
from scipy.optimize import brentq
def adaboost_votes(y, answers, K):
    F, votes = np.zeros(len(y)), []
    for wrong in answers != y:
        def excess(vote):
            return np.average(wrong, weights=np.exp(F + vote * wrong)) - (1 - 1 / K)
        votes.append(brentq(excess, -20, 20))
        F = F + votes[-1] * wrong
    return votes, np.exp(F) / np.exp(F).sum()
""",
}

WRONG = {
    "forest_error": {
        "trees taken as independent": ("untouched = ", "rho = 0\nuntouched = "),
        "bias not squared": ("bias**2", "bias"),
        "noise left out": ("noise + ", ""),
        "noise squared": ("noise + ", "noise**2 + "),
        "pairs miscounted": ("(B - 1)", "B"),
        "bias averaged away": ('"B trees": untouched', '"B trees": noise + bias**2 / B'),
    },
    "out_of_bag": {
        "every model asked": ("~np.isin(np.arange(len(y)), bag)", "1"),
        "in-bag models asked": ("~np.isin", "np.isin"),
        "divided by all the bags": (
            "np.where(count > 0, total / np.maximum(count, 1), np.nan)",
            "total / len(bags)",
        ),
        "repeats dropped": ("in bags", "in map(np.unique, bags)"),
        "zero for no prediction": ("np.nan", "0"),
    },
    "boosted_slopes": {
        "steepest line chosen": ("np.argmin(errors)", "np.argmax([abs(a) for a, b in lines])"),
        "worst line chosen": ("np.argmin", "np.argmax"),
        "lines through the origin": ("np.polyfit(x, r, 1)", "(x @ r / (x @ x), 0)"),
        "intercepts not added": ("intercept += rate * lines[j][1]", ""),
        "slope overwritten": """
def boosted_slopes(X, y, n_rounds, rate):
    intercept, slopes, r = y.mean(), np.zeros(X.shape[1]), y - y.mean()
    for _ in range(n_rounds):
        j = np.argmax([abs(np.corrcoef(x, r)[0, 1]) for x in X.T])
        a, b = rate * np.polyfit(X[:, j], r, 1)
        slopes[j], intercept, r = a, intercept + b, r - a * X[:, j] - b
    return intercept, slopes
""",
        "rate forgotten": ("for _ in", "rate = 1\n    for _ in"),
    },
    "adaboost_votes": {
        "error not weighted": ("weights[wrong].sum()", "np.mean(wrong)"),
        "vote for two classes": ("(K - 1) * ", ""),
        "K for K - 1": ("(K - 1)", "K"),
        "half from the lesson": ("np.log((K - 1) * ", "0.5 * np.log("),
        "wrong rows hold 1 / K": ("(K - 1) * (1 - error)", "(1 - error) / (K - 1)"),
    },
}
