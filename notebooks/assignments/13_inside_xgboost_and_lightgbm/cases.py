RIGHT = {
    "two_penalties": """
G, H, l2, l1 = check.numbers("two_penalties").values()
w = np.linspace(-10, 10, 20_001)
left, right, whole = (
    g * w + (h + l2) * w**2 / 2 + l1 * abs(w) for g, h in [*zip(G, H), (sum(G), sum(H))]
)
two_penalties = {
    "leaves": [w[left.argmin()], w[right.argmin()]],
    "gain": 2 * (whole.min() - left.min() - right.min()),
}
""",
    "category_gain": """
import itertools
def category_gain(G, H, l2):
    left = np.array(list(itertools.product([0, 1], repeat=len(G))))[1:-1]
    def term(members):
        return (members @ G) ** 2 / (members @ H + l2)
    return max(term(left) + term(1 - left)) - term(np.ones(len(G)))
""",
    "leaf_by_leaf": """
def leaf_by_leaf(G, H, l2, max_leaves):
    def values(cuts):
        leaf = np.searchsorted(sorted(cuts), range(len(G)), side="right")
        return -(np.bincount(leaf, G) / (np.bincount(leaf, H) + l2))[leaf]
    cuts = set()
    for _ in range(max_leaves - 1):
        options = [cuts] + [cuts | {cut} for cut in range(1, len(G))]
        cuts = min(options, key=lambda cuts: G @ values(cuts))
    return values(cuts).tolist()
""",
    "gradient_histogram": """
def gradient_histogram(x, g, cuts):
    edges = [-np.inf, *cuts, np.inf]
    return [g[(a < x) & (x <= b)].sum() for a, b in zip(edges, edges[1:])] + [g[x != x].sum()]
""",
}

WRONG = {
    "two_penalties": {
        "L1 penalty ignored": ("np.abs(G) - l1", "np.abs(G)"),
        "leaf pushed past zero": ("np.maximum(np.abs(G) - l1, 0)", "(np.abs(G) - l1)"),
        "flipped sign": ("-shrunk", "shrunk"),
        "penalty always added": ("np.sign(G) * np.maximum(np.abs(G) - l1, 0)", "G + l1"),
        "parent not penalised": ("- whole", "- G[2] ** 2 / (H[2] + l2)"),
        "L2 penalty ignored": ("shrunk =", "l2 = 0\nshrunk ="),
        "gain halved": ("left + right - whole", "(left + right - whole) / 2"),
        "parent not subtracted": (" - whole", ""),
        "gain without the L1 penalty": ("shrunk**2", "G**2"),
    },
    "category_gain": {
        "codes taken as ordered": ("np.argsort(G / H)", "np.arange(len(G))"),
        "one against the rest": ("np.cumsum(G[order])[:-1], np.cumsum(H[order])[:-1]", "G, H"),
        "sorted by G": ("G / H", "G"),
        "parent not subtracted": (" - G.sum() ** 2 / (H.sum() + l2)", ""),
        "lowest category never alone": ("children.max()", "children[1:].max()"),
        "highest category never alone": ("children.max()", "children[:-1].max()"),
        "gain halved": ("return ", "children, G = children / 2, G / 2**0.5\n    return "),
        "penalty ignored": ("order =", "l2 = 0\n    order ="),
        "penalty in the sorting key": ("G / H", "G / (H + l2)"),
    },
    "leaf_by_leaf": {
        "grown level by level": (
            "_, low, cut, high = max(offers)",
            "oldest = next(low for gain, low, _, _ in offers if gain > 0)\n"
            "        _, low, cut, high = max(offer for offer in offers if offer[1] == oldest)",
        ),
        "negative gain accepted": (" or max(offers)[0] <= 0", ""),
        "parent not subtracted": (" - term(low, high)", ""),
        "first split forced": ("[0] <= 0", "[0] <= 0 and len(leaves) > 1"),
        "one leaf too many": ("< max_leaves", "<= max_leaves"),
        "flipped sign": ("= -G", "= G"),
        "penalty missing in the leaves": (" + l2", ""),
    },
    "gradient_histogram": {
        "missing values in the top bin": ("len(cuts) + 1", "len(cuts)"),
        "one row a bin": ("np.add.at(G, bins, g)", "G[bins] += g"),
        "on the cut goes right": ("cuts, x)", 'cuts, x, side="right")'),
        "missing values dropped": ("bins, g)", "bins[x == x], g[x == x])"),
    },
}
