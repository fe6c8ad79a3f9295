RIGHT = {
    "ages_by_hand": """
from statistics import fmean, pvariance
gardens, cycles, age = (column.tolist() for column in check.numbers("ages_by_hand").values())
no, yes = age[:2], age[2:]
r = [a - fmean(no) for a in no] + [a - fmean(yes) for a in yes]
second = [round(fmean(v for v, c in zip(r, cycles) if c == side), 2) for side in (0, 1)]
ages_by_hand = {
    "stump 1": [fmean(no), fmean(yes)],
    "MSE": round((2 * round(pvariance(no), 2) + 3 * round(pvariance(yes), 2)) / 5, 2),
    "stump 2": second,
    "gardener who cycles": fmean(yes) + second[1],
}
""",
    "grow_tree": """
def grow_tree(X, y, depth, find_split):
    def for_one(row):
        rows, targets = X, y
        for _ in range(depth):
            if len(set(targets)) == 1 or not (split := find_split(rows, targets)):
                break
            same_side = (rows[:, split[0]] <= split[1]) == (row[split[0]] <= split[1])
            rows, targets = rows[same_side], targets[same_side]
        return targets.mean()
    return lambda X_new: [for_one(row) for row in X_new]
""",
    "cross_validate": """
def cross_validate(X, y, fit_learner, fold):
    F = np.empty(len(y))
    for k in set(fold):
        F[fold == k] = fit_learner(X[fold != k], y[fold != k])(X[fold == k])
    return ((y - F) ** 2).mean()
""",
    "MyBooster": """
class MyBooster:
    def __init__(self, fit, rounds, rate):
        self.settings = fit, rounds, rate
    def fit(self, X, y):
        self.parts = [(np.mean(y), lambda rows: np.ones(len(rows)))]
        self.fit_more(X, y, *self.settings[1:])
        return self
    def fit_more(self, X, y, rounds, rate):
        for _ in range(rounds):
            self.parts.append((rate, self.settings[0](X, y - self.predict(X))))
    def predict(self, X):
        return sum(weight * h(X) for weight, h in self.parts)
""",
}

LEAF_MSES = "(age[:2].var() + age[2:].var())"

WRONG = {
    "ages_by_hand": {
        "leaf MSEs added": ("np.mean(r**2)", LEAF_MSES),
        "leaf MSEs not weighted": ("np.mean(r**2)", f"{LEAF_MSES} / 2"),
        "median for mean": ("np.mean(age", "np.median(age"),
        "fitted to y": ("r[cycles", "age[cycles"),
        "flipped sign": ("age - first[gardens]", "first[gardens] - age"),
    },
    "grow_tree": {
        "one level too deep": ("depth > 0", "depth >= 0"),
        "one level too shallow": ("depth > 0", "depth > 1"),
        "depth never reduced": ("depth - 1", "depth"),
        "row on the cut goes right": ("<= cut", "< cut"),
    },
    "cross_validate": {
        "trained on the held-out fold": ("fold != k", "fold == k"),
        "folds not weighted": (
            "extend((y[~inside] - model(X[~inside])) ** 2)",
            "append(np.mean((y[~inside] - model(X[~inside])) ** 2))",
        ),
    },
    "MyBooster": {
        "old learners rescaled": ("rate * h(X_new)", "self.steps[-1][0] * h(X_new)"),
        "new rate ignored": (
            "F = self.predict(X)",
            "F, rate = self.predict(X), self.learning_rate",
        ),
        "new rate missing in prediction": ("rate * h(X_new)", "self.learning_rate * h(X_new)"),
        "start moved": ("F = self.predict(X)", "self.start = y.mean(); F = self.predict(X)"),
        "old learners ignored": ("self.predict(X)", "self.start"),
        "starts from zero": ("y.mean()", "0.0"),
        "fitted to y": ("y - F", "y"),
        "flipped sign": ("y - F", "F - y"),
        "fit does not return self": ("return self.fit_more", "self.fit_more"),
        "second fit builds on the first": ("= []", '= getattr(self, "steps", [])'),
        "settings changed": (
            "F = self.predict(X)",
            "F, self.learning_rate = self.predict(X), rate",
        ),
    },
}
