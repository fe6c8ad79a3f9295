RIGHT = {
    "shap_by_hand": """
(a, b, c, d), (n_a, n_b, n_c, n_d) = check.numbers("shap_by_hand").values()
large = (n_c + n_d) / 100
if_small, if_large = (a * n_a + b * n_b) / (n_a + n_b), (c * n_c + d * n_d) / (n_c + n_d)
nothing, few = if_small + large * (if_large - if_small), a + large * (c - a)
shap_by_hand = {
    "knowing nothing": round(nothing, 2),
    "knowing area": round(if_large, 2),
    "knowing bedrooms": round(few, 2),
    "SHAP values": [(if_large - nothing + c - few) / 2, (few - nothing + c - if_large) / 2],
}
""",
    "predict_from_dump": """
def predict_from_dump(trees, base_score, best_iteration, X):
    def values(node):
        if "children" not in node:
            return np.full(len(X), node["leaf"])
        x = X[:, int(node["split"].removeprefix("f"))]
        yes = (x < node["split_condition"]) | ((x != x) & (node["missing"] == node["yes"]))
        return np.where(yes, *map(values, node["children"]))
    return base_score + np.cumsum([values(tree) for tree in trees], axis=0)[best_iteration]
""",
    "rising_split": """
def rising_split(G, H, l2, low, high):
    options = []
    for cut in range(len(G)):
        side = (np.arange(len(G)) >= cut) * min(cut, 1)
        g, h = np.bincount(side, G), np.bincount(side, H) + l2
        value = np.maximum(low, np.minimum(high, -g / h))
        if value[0] <= value[-1]:
            options.append((2 * g @ value + h @ value**2, value[side].tolist()))
    return min(options)[1]
""",
    "weighted_objective": """
def weighted_objective(y, F, weight):
    w, t = weight**y, np.tanh(F / 2)
    return [w * ((1 + t) / 2 - y), w * (1 - t**2) / 4]
""",
}

BOTH_ORDERS = "((area - nothing) + (both - bedrooms)) / 2"
ROW_WEIGHTS = "np.where(y == 1, weight, 1)"

WRONG = {
    "shap_by_hand": {
        "covers ignored": ("nothing, both =", "covers = np.ones(4)\nnothing, both ="),
        "interventional": ("weights=covers[2:]", "weights=covers[:2] + covers[2:]"),
        "root shared by two leaves' covers": (
            "[covers[:2].sum(), covers[2:].sum()]",
            "covers[[0, 2]]",
        ),
        "area always first": (BOTH_ORDERS, "area - nothing"),
        "bedrooms always first": (BOTH_ORDERS, "both - bedrooms"),
    },
    "predict_from_dump": {
        "on the cut says yes": ("x < node", "x <= node"),
        "branches swapped": ("x < node", "x >= node"),
        "missing values always say no": ("np.isnan(x)", "x == np.nan"),
        "missing values always say yes": ('"missing" if', '"yes" if'),
        "every tree used": ("[: best_iteration + 1]", ""),
        "one tree too few": ("best_iteration + 1", "best_iteration"),
        "base score left out": ("base_score + ", ""),
        "base score in every tree": ("base_score + sum(", "sum(base_score + "),
        "one digit of the column read": ("[1:]", "[1]"),
    },
    "rising_split": {
        "rule ignored": ("left < right and ", ""),
        "rule reversed": ("left < right", "left > right"),
        "gives up on a forbidden cut": (
            "left < right and on_left + on_right < least:",
            "on_left + on_right < least:\n            if left > right: left = right = whole",
        ),
        "bounds ignored": ("low, high)", "-np.inf, np.inf)"),
        "judged without the bounds": (
            "g.sum() * value + (h.sum() + l2) * value**2 / 2",
            "-g.sum() ** 2 / (h.sum() + l2)",
        ),
        "split forced": ("leaf(G, H)", "leaf(G, H)[0], np.inf"),
        "whole node not bounded": ("len(G), whole", "len(G), -G.sum() / (H.sum() + l2)"),
        "penalty ignored": ("whole, least =", "l2 = 0\n    whole, least ="),
    },
    "weighted_objective": {
        "pseudo-residual for gradient": ("return g, h", "return -g, h"),
        "Hessian not weighted": (f"{ROW_WEIGHTS} * ", ""),
        "every Hessian weighted": (ROW_WEIGHTS, "weight"),
        "negative Hessian": ("return g, h", "return g, -h"),
        "label weighted": ("(1 - y) * p - weight * y * (1 - p)", "p - weight * y"),
    },
}
