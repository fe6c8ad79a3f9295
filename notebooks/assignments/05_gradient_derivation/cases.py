# By finite differences and numerical search, so that the calculus in the checks is tested too.
RIGHT = {
    "four_gradients": """
y, F, k = check.numbers("four_gradients").values()
losses = {
    "A": lambda F: np.sum((y - F) ** 2) / 2,
    "B": lambda F: np.mean((y - F) ** 2),
    "C": lambda F: np.sum(abs(y - F)),
    "D": lambda F: np.sum(np.where(F < y, k, 1) * (y - F) ** 2) / 2,
}
four_gradients = {
    name: [round((L(F - e) - L(F + e)) / 2e-4, 2) for e in 1e-4 * np.eye(4)]
    for name, L in losses.items()
}
""",
    "smooth_residuals": """
def smooth_residuals(y, F, delta):
    def loss(F):
        return delta**2 * (np.sqrt(1 + ((y - F) / delta) ** 2) - 1)
    return (loss(F - 1e-5) - loss(F + 1e-5)) / 2e-5
""",
    "best_step": """
from scipy.optimize import minimize_scalar
def best_step(y, F, h):
    return minimize_scalar(lambda step: np.sum((y - F - step * h) ** 2)).x if any(h) else 0
""",
    "descend": """
def descend(X, y, fit_learner, gradient, start, rate, n_rounds):
    F = np.full(len(y), start)
    for _ in range(n_rounds):
        F -= rate * fit_learner(X, gradient(y, F))(X)
    return F
""",
}

WRONG = {
    "four_gradients": {
        "flipped sign": ('given["y"] - given["F"]', 'given["F"] - given["y"]'),
        "factor 2 lost": ("2 * r / 4", "r / 4"),
        "1/n lost": ("2 * r / 4", "2 * r"),
        "residual for gradient": ("np.sign(r)", "r"),
        "wrong side weighted": ("r > 0", "r < 0"),
    },
    "smooth_residuals": {
        "flipped sign": ("y - F", "F - y"),
        "residual for gradient": ("return residual /", "return residual  # /"),
        "factor 2 left in": ("return ", "return 2 * "),
        "chain rule cut short": ("return ", "return delta * "),
        "loss for gradient": ("return ", "return delta * (np.hypot(delta, residual) - delta)  # "),
    },
    "best_step": {
        "step always 1": "def best_step(y, F, h):\n    return 1",
        "flipped sign": ("y - F", "F - y"),
        "fitted to y": ("(y - F)", "y"),
        "zero learner not handled": ("return 0.0", "pass"),
        "zero sum taken for zero": (
            "def best_step(y, F, h):\n    return 0 if h.sum() == 0 else (y - F) @ h / (h @ h)"
        ),
        "steps of the rows averaged": (
            "np.sum((y - F) * h) / np.sum(h**2)",
            "np.mean((y - F)[h != 0] / h[h != 0])",
        ),
    },
    "descend": {
        "flipped sign": ("F + rate", "F - rate"),
        "gradient never updated": ("gradient(y, F)", "gradient(y, np.full(len(y), start))"),
        "residual for gradient": ("-gradient(y, F)", "y - F"),
        "arguments swapped": ("-gradient(y, F)", "gradient(F, y)"),
    },
}
