RIGHT = {
    "two_stumps": """
x, y, cut = check.numbers("two_stumps").values()
F_1 = np.repeat([y[:2].mean(), y[2:].mean()], 2)
n = int(cut)
h_2 = [round((y - F_1)[:n].mean(), 2), round((y - F_1)[n:].mean(), 2)]
two_stumps = {"h_1": F_1[1:3] - y.mean(), "h_2": h_2, "F_2": F_1 + np.repeat(h_2, [n, 4 - n])}
""",
    "improve": """
def improve(model, X, y, fit_learner, n_rounds):
    if n_rounds == 0:
        return model
    h = fit_learner(X, y - model(X))
    return improve(lambda rows: model(rows) + h(rows), X, y, fit_learner, n_rounds - 1)
""",
    "staircase": """
def staircase(start, stumps):
    cuts, lefts, rights = np.transpose(stumps)
    edges, which = np.unique(cuts, return_inverse=True)
    jumps = np.bincount(which, rights - lefts)
    return [edges, start + lefts.sum() + np.cumsum([0, *jumps])]
""",
    "training_curve": """
def training_curve(X, y, fit_learner, n_rounds):
    r = y - y.mean()
    for _ in range(n_rounds):
        r -= fit_learner(X, r)(X)
        yield r @ r / len(r)
""",
}

WRONG = {
    "two_stumps": {
        "fitted to y": ("r = y - F", "r = y"),
        "flipped sign": ("r = y - F", "r = F - y"),
        "residuals never updated": ("r = y - F", "r = y - y.mean()"),
        "residual of the last learner": ("r = y - F", 'r = y - F + (name == "h_2") * y.mean()'),
        "learners averaged": ('["F_2"] = F', '["F_2"] = y.mean() + (F - y.mean()) / 2'),
        "start left out": ('["F_2"] = F', '["F_2"] = F - y.mean()'),
    },
    "improve": {
        "fitted to y": ("y - F", "y"),
        "flipped sign": ("y - F", "F - y"),
        "residuals never updated": ("y - F", "y - model(X)"),
        "old model left out": ("model(X_new) + ", ""),
        "old model ignored": (
            "F = model(X)",
            "model = lambda rows: np.full(len(rows), y.mean())\n    F = model(X)",
        ),
        "learners averaged": ("in learners)", "in learners) / n_rounds"),
        "one round too few": ("range(n_rounds)", "range(1, n_rounds)"),
        "only the last learner kept": ("in learners)", "in learners[-1:])"),
    },
    "staircase": {
        "start left out": ("start + ", ""),
        "repeated edge": ("{cut for cut, left, right in stumps}", "stump[0] for stump in stumps"),
        "last step missing": (" + [np.inf]", ""),
        "learners averaged": ("sum(answers)", "np.mean(answers)"),
        "wrong order": ("sorted(", "list("),
        "wrong form": ("edges, heights", "np.array(heights)"),
    },
    "training_curve": {
        "residual of the last learner": ("r = y - F", "r = y - h(X)"),
        "errors one round late": ("(y - F) ** 2", "r**2"),
    },
}
