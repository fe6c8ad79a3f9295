NUMBERS = "e646dd3d"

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
    "boost_with_rates": """
def boost_with_rates(data, target, fit, schedule):
    if not schedule:
        return lambda rows: [sum(target) / len(target)] * len(rows)
    before = boost_with_rates(data, target, fit, schedule[:-1])
    h = fit(data, target - before(data))
    return lambda rows: before(rows) + schedule[-1] * h(rows)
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

WRONG = {
    "small_step": {
        "rate forgotten": ('given["rate"] * ', ""),
        "median for mean": ('given["price"].mean()', 'given["price"][1]'),
        "learner taken for the residual": ('given["h_1"]', '(given["price"] - F_0)'),
        "flipped sign": ('given["price"] - F_1', 'F_1 - given["price"]'),
        "residual of the unscaled learner": ("- F_1", '- F_0 - given["h_1"]'),
    },
    "boost_with_rates": {
        "rate forgotten": ("learners = []", "learners, rates = [], [1] * len(rates)"),
        "rate missing in prediction": ("rate * h(X_new)", "h(X_new)"),
        "rate missing in training": ("rate * h(X)", "h(X)"),
        "last rate used for all": ("rate, h in zip(rates, learners, strict=True)", "h in learners"),
        "fitted to y": ("y - F", "y"),
        "residuals never updated": ("F = F + rate * h(X)", ""),
        "flipped sign": ("y - F", "F - y"),
        "starts from zero": ("y.mean()", "0.0"),
        "start left out": ("np.full(len(X_new), start)", "0"),
    },
    "rounds_needed": {
        "residual for squared error": ("(1 - rate) ** 2", "abs(1 - rate)"),
        "rounded down": ("return rounds", "return rounds - (rate != 1)"),
        "not a whole number": (
            "return rounds",
            "return np.log(fraction) / np.log(factor) if factor else 1",
        ),
        "overshoot taken for divergence": ("factor >= 1", "rate > 1"),
    },
    "add_up_leaves": {
        "first tree unscaled": (
            "start\n    for h in leaves",
            "start + leaves[0]\n    for h in leaves[1:]",
        ),
        "ensemble shrunk": ("F = F +", "F = (1 - rate) * F +"),
        "first tree dropped": ("in leaves", "in leaves[1:]"),
        "rate forgotten": ("rate * h", "h"),
    },
}
