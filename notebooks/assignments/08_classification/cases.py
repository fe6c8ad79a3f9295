RIGHT = {
    "later_round": """
import math
y, p, rate = check.numbers("later_round").values()
step = (sum(y) - sum(p)) / sum(q - q * q for q in p)
odds = p[0] / (1 - p[0]) * math.exp(rate * step)
later_round = {
    "leaf": round(step, 2),
    "new score": round(math.log(odds), 2),
    "new probability": round(odds / (1 + odds), 2),
}
""",
    "MyClassifier": """
class MyClassifier:
    def __init__(self, *settings):
        self.settings = settings

    def fit(self, X, labels):
        loss, fit_leaves, rounds, rate = self.settings
        self.names = sorted(set(labels))
        y = np.array([self.names.index(label) for label in labels])
        self.F_0, self.steps = loss.best_constant(y), []
        for _ in range(rounds):
            F = np.array(self.decision_function(X))
            r, h = -loss.gradient(y, F), loss.hessian(y, F)
            tree = fit_leaves(X, r)
            at = tree(X)
            self.steps.append((tree, {j: rate * r[at == j].sum() / h[at == j].sum() for j in at}))
        return self

    def decision_function(self, X):
        steps = [[table[j] for j in tree(X)] for tree, table in self.steps]
        return [sum(column) for column in zip([self.F_0] * len(X), *steps)]

    def predict(self, X):
        return [self.names[int(score >= 0)] for score in self.decision_function(X)]
""",
    "true_probability": """
def true_probability(p, kept):
    return [fraud / (fraud + (1 - fraud) / kept) for fraud in p]
""",
    "softmax_round": """
from scipy.special import softmax
def softmax_round(X, Y, F, fit_leaves, rate):
    columns = []
    for y, p in zip(Y.T, softmax(F, axis=1).T):
        leaf = fit_leaves(X, y - p)(X)
        columns.append([(y - p)[leaf == j].sum() / (p - p * p)[leaf == j].sum() for j in leaf])
    return F + rate * (1 - 1 / len(columns)) * np.transpose(columns)
""",
}

WRONG = {
    "later_round": {
        "leaf holds the mean residual": ("np.sum(p * (1 - p))", "4"),
        "one Newton step a row": (
            "np.sum(y - p) / np.sum(p * (1 - p))",
            "np.mean((y - p) / p / (1 - p))",
        ),
        "flipped sign": ("y - p", "p - y"),
        "added to the probability": ("np.log(p[0] / (1 - p[0]))", "p[0]"),
        "logarithm to base 10": ("np.log(", "np.log10("),
        "rate forgotten": ("rate * leaf", "leaf"),
        "rate inside the leaf": ('"leaf": leaf', '"leaf": rate * leaf'),
        "probability of the other class": ("np.exp(-F)", "np.exp(F)"),
    },
    "MyClassifier": {
        "leaves hold mean gradients": ("np.bincount(leaf, hessian)", "np.bincount(leaf)"),
        "flipped sign": ("-np.bincount", "np.bincount"),
        "one Newton step a row": (
            "gradient) / np.bincount(leaf, hessian)",
            "gradient / hessian) / np.bincount(leaf)",
        ),
        "curvature of log loss assumed": (
            "self.loss.hessian(y, F)",
            "np.exp(F) / (1 + np.exp(F)) ** 2",
        ),
        "starts from zero": ("self.loss.best_constant(y)", "0.0"),
        "rate missing in prediction": ("self.learning_rate * total", "total"),
        "rate missing in training": ("self.learning_rate * values", "values"),
        "start left out": ("return self.start + ", "return "),
        "label written into the code": ("== self.classes[1]", '== "yes"'),
        "classes not sorted": ("np.unique(labels)", "[labels[0], labels[labels != labels[0]][0]]"),
        "score compared with one half": ("> 0", "> 0.5"),
        "predicts codes, not labels": ("self.classes[1], self.classes[0]", "1, 0"),
        "fit does not return self": ("return self\n", "\n"),
        "second fit builds on the first": ("= []", '= getattr(self, "trees", [])'),
    },
    "true_probability": {
        "probability scaled": ("odds / (1 + odds)", "p * kept"),
        "corrected the wrong way": ("kept * p", "p / kept"),
        "log-odds scaled": ("kept * p / (1 - p)", "(p / (1 - p)) ** kept"),
        "odds returned": (" / (1 + odds)", ""),
        "log-odds returned": ("odds / (1 + odds)", "np.log(odds)"),
    },
    "softmax_round": {
        "softmax over the whole table": ("axis=1, keepdims=True", ""),
        "softmax down the columns": ("axis=1", "axis=0"),
        "classes updated in turn": (
            "range(K):",
            "range(K):\n        P = np.exp(F) / np.exp(F).sum(axis=1, keepdims=True)",
        ),
        "factor (K - 1) / K removed": ("(K - 1) / K * ", ""),
        "a sigmoid for each class": ("np.exp(F).sum(axis=1, keepdims=True)", "(1 + np.exp(F))"),
    },
}
