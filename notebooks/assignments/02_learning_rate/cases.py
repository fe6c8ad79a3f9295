RIGHT = {
    "small_step": """
price, h_1, rate = check.numbers("small_step").values()
mean = sum(price) / 3
small_step = {
    "next targets": tuple(round(p - mean - rate * h, 2) for p, h in zip(price, h_1)),
    "F_1": [round(mean + rate * h, 2) for h in h_1],
    "F_0": int(mean),
}
""",
    "boost_with_cap": """
def boost_with_cap(data, target, fit, nu, most, rounds):
    if not rounds:
        return lambda rows: [sum(target) / len(target)] * len(rows)
    before = boost_with_cap(data, target, fit, nu, most, rounds - 1)
    h = fit(data, target - before(data))
    excess = max(1, *(abs(nu * answer) / most for answer in h(data)))
    return lambda rows: before(rows) + nu * h(rows) / excess
""",
    "rounds_needed": """
import math
def rounds_needed(rate, fraction):
    if rate == 1:
        return 1
    if rate >= 2:
        return float("inf")
    return math.ceil(math.log(fraction) / (2 * math.log(abs(1 - rate))))
""",
    "add_up_leaves": """
def add_up_leaves(start, leaves, rate):
    return [start + rate * sum(column) for column in leaves.T]
""",
}

CAPPED = "min(rate, cap / np.abs(h(X)).max())"

WRONG = {
    "small_step": {
        "rate forgotten": ('given["rate"] * ', ""),
        "median for mean": ('given["price"].mean()', 'given["price"][1]'),
        "learner taken for the residual": ('given["h_1"]', '(given["price"] - F_0)'),
        "flipped sign": ('given["price"] - F_1', 'F_1 - given["price"]'),
        "residual of the unscaled learner": ("- F_1", '- F_0 - given["h_1"]'),
    },
    "boost_with_cap": {
        "rate forgotten": ("min(rate,", "min(1,"),
        "cap ignored": (CAPPED, "rate"),
        "rows clipped one by one": """
def boost_with_cap(X, y, fit_learner, rate, cap, n_rounds):
    learners = []
    def predict(rows):
        return y.mean() + sum(np.clip(rate * h(rows), -cap, cap) for h in learners)
    for _ in range(n_rounds):
        learners.append(fit_learner(X, y - predict(X)))
    return predict
""",
        "downward steps not capped": ("np.abs(h(X))", "h(X)"),
        "learner capped before the rate": ("min(rate,", "rate * min(1,"),
        "cap missing in prediction": ("nu * h(X_new)", "rate * h(X_new)"),
        "last rate used for all": ("for nu, h in", "for _, h in"),
        "rate chosen on the new rows": ("nu * h(X_new)", f"{CAPPED} * h(X)".replace("X", "X_new")),
        "fitted to y": ("y - F", "y"),
        "residuals never updated": ("F = F + nu * h(X)", ""),
        "flipped sign": ("y - F", "F - y"),
        "starts from zero": ("y.mean()", "0.0"),
        "start left out": ("start + ", ""),
    },
    "rounds_needed": {
        "residual for squared error": ("(1 - rate) ** 2", "abs(1 - rate)"),
        "rounded down": ("return rounds", "return rounds - (0 < error < fraction)"),
        "not a whole number": (
            "return rounds",
            "return np.log(fraction) / np.log(factor) if factor else 1",
        ),
        "overshoot taken for divergence": ("factor >= 1", "rate > 1"),
        "no rounds at rate 1": (
            "return rounds",
            "return np.ceil(np.log(fraction) / np.log(factor))",
        ),
        "wrong value": ("error > fraction", "error >= fraction"),
    },
    "add_up_leaves": {
        "first tree unscaled": (
            "start\n    for h in leaves",
            "start + leaves[0]\n    for h in leaves[1:]",
        ),
        "ensemble shrunk": ("F = F +", "F = (1 - rate) * F +"),
        "first tree dropped": ("in leaves", "in leaves[1:]"),
        "rate forgotten": ("rate * h", "h"),
        "first tree scaled, ensemble shrunk": (
            "start\n    for h in leaves:\n        F = F",
            "start + rate * leaves[0]\n    for h in leaves[1:]:\n        F = (1 - rate) * F",
        ),
    },
}
