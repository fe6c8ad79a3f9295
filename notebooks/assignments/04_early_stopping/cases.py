RIGHT = {
    "patience_by_hand": """
rounds, error, patience = check.numbers("patience_by_hand").values()
halt = next(m for m in rounds if m - (error[:m].argmin() + 1) == patience)
patience_by_hand = {
    "halts after": halt,
    "keeps": halt - patience,
    "error missed": min(error[:halt]) - min(error),
}
""",
    "patience_needed": """
def patience_needed(errors):
    for patience in range(1, len(errors) + 1):
        rounds = range(1, errors.argmin() + 2)
        if all(m - (errors[:m].argmin() + 1) < patience for m in rounds):
            return patience
""",
    "boost_with_patience": """
def boost_with_patience(X, y, X_val, y_val, fit_learner, rate, patience, max_rounds):
    learners, errors = [], []
    def stage(rows, count):
        return y.mean() + sum(rate * h(rows) for h in learners[:count])
    while len(errors) < max_rounds and (not errors or min(errors) not in errors[:-patience]):
        learners.append(fit_learner(X, y - stage(X, None)))
        errors.append(sum((y_val - stage(X_val, None)) ** 2))
    return lambda rows: stage(rows, np.argmin(errors) + 1)
""",
    "stopping_round": """
def stopping_round(errors, patience, tol):
    gain = m = 0
    while m + 1 < len(errors) and m - gain < patience:
        m += 1
        if errors[gain] - errors[m] > tol:
            gain = m
    return m + 1
""",
}

WRONG = {
    "patience_by_hand": {
        "count never reset": ("m, 0", "m, waited"),
        "compared with the previous round": (
            "waited += 1",
            "best, waited = error[m - 1], waited + 1",
        ),
        "waits one round too long": ('"halts after": m', '"halts after": m + 1'),
        "last round instead of best": ('"keeps": kept', '"keeps": m'),
        "keeps a round never run": ('"keeps": kept', '"keeps": error.argmin() + 1'),
    },
    "patience_needed": {
        "one too few": ("return needed", "return needed - 1"),
        "waits after the best counted": ("return needed", "return max(needed, waited + 1)"),
        "count never reset": ("error, 0", "error, waited"),
        "last round left out": ("in errors:", "in errors[:-1]:"),
        "only the last wait counted": ("max(needed, waited + 1)", "waited + 1"),
    },
    "boost_with_patience": {
        "last round instead of best": ("[:kept]", ""),
        "no roll-back at max_rounds": ("break\n", "break\n    else:\n        kept = m\n"),
        "argmin without + 1": ("[:kept]", "[: kept - 1]"),
        "training error watched": ("y_val - F_val", "y - F"),
        "waits one round too long": ("== patience", "> patience"),
        "never halts": ("break", "pass"),
        "count never reset": ("if m - kept ==", "elif (patience := patience - 1) == 0 *"),
        "compared with the previous round": (
            "        if m -",
            "        best = error\n        if m -",
        ),
        "tie taken for an improvement": ("error < best", "error <= best"),
        "round 1 not always an improvement": ("np.inf", "np.mean((y_val - start) ** 2)"),
        "patience always subtracted": ("[:kept]", "[:-patience]"),
    },
    "stopping_round": {
        "count never reset": ("best, waited = error, 0", "best = error"),
        "small decreases update the best": (
            "waited += 1",
            "best, waited = min(best, error), waited + 1",
        ),
        "tol ignored": (" - tol", ""),
        "exactly tol taken for an improvement": (">= best", "> best"),
        "no round improves": ("error >= best - tol", "m > 1 and error >= best * (1 - tol)"),
    },
}
