RIGHT = {
    "fair_shares": """
counts, rent = check.numbers("fair_shares").values()
table = [kind for kind, count in enumerate(counts) for _ in range(count)]
value = [sum(rent[kind | known] for kind in table) / 10 for known in range(4)]
lift = (value[1] - value[0] + value[3] - value[2]) / 2
fair_shares = {"baseline": value[0], "lift": lift, "view": rent[3] - value[0] - lift}
""",
    "interaction_share": """
def interaction_share(model, X, a, b):
    n = len(X)
    def curve(*held):
        pairs = np.tile(X, (n, 1))
        for j in held:
            pairs[:, j] = np.repeat(X[:, j], n)
        return model(pairs).reshape(n, n).mean(axis=1)
    return np.var(curve(a, b) - curve(a) - curve(b)) / np.var(curve(a, b))
""",
    "path_shares": """
def path_shares(tree, X, row):
    if not isinstance(tree, Split):
        return [0] * len(row)
    side = row[tree.feature] > tree.cut
    alike = np.array([x for x in X if (x[tree.feature] > tree.cut) == side])
    shares = path_shares(tree.right if side else tree.left, alike, row)
    shares[tree.feature] += np.mean(tree(alike)) - np.mean(tree(X))
    return shares
""",
    "group_importance": """
def group_importance(model, X, y, groups, shuffle):
    def mse(group):
        columns = [x[shuffle] if j in group else x for j, x in enumerate(X.T)]
        return np.square(model(np.column_stack(columns)) - y).mean()
    return np.array([mse(group) for group in groups]) - mse([])
""",
}

WRONG = {
    "fair_shares": {
        "kinds not weighted": ("nothing, both =", "flats = np.ones(4)\nnothing, both ="),
        "only matching rows averaged": (
            "fair_shares = {",
            "lift, view = (np.average(rent[k], weights=flats[k]) for k in ([1, 3], [2, 3]))\n"
            "fair_shares = {",
        ),
        "each feature joins first": (
            ', both - view]),\n    "view": np.mean([view - nothing, both - lift',
            ']),\n    "view": np.mean([view - nothing',
        ),
        "each feature joins last": ("lift - nothing, ", ""),
        "one order only": (
            ', both - view]),\n    "view": np.mean([view - nothing, ',
            ']),\n    "view": np.mean([',
        ),
    },
    "interaction_share": {
        "not centred": (" - np.mean(values)", ""),
        "average row for average prediction": ("X.copy()", "X.mean(axis=0)[None]"),
        "prediction for joint dependence": ("dependence([a, b])", "model(X) - model(X).mean()"),
        "root taken": (
            "np.sum(left_over**2) / np.sum(joint**2)",
            "left_over.std() / joint.std()",
        ),
        "centred on the mean prediction": ("np.mean(values)", "model(X).mean()"),
        "changes its input": ("X.copy()", "X"),
    },
    "path_shares": {
        "rows not narrowed": (
            "left = X[:, j] <= node.cut",
            "left = np.full(len(X), row[j] <= node.cut)",
        ),
        "children not weighted": """
def path_shares(node, X, row):
    def value(node):
        return (value(node.left) + value(node.right)) / 2 if isinstance(node, Split) else node.value
    shares = np.zeros(len(row))
    while isinstance(node, Split):
        child = node.left if row[node.feature] <= node.cut else node.right
        shares[node.feature] += value(child) - value(node)
        node = child
    return shares
""",
        "measured from the root": ("before = after", ""),
        "share overwritten": ("+=", "="),
        "on the cut goes right": ("row[j] <=", "row[j] <"),
    },
    "group_importance": {
        "shuffles pile up": (
            "for group in groups:\n        table = X.copy()",
            "table = X.copy()\n    for group in groups:",
        ),
        "targets shuffled too": ("y - model(table)", "y[shuffle] - model(table)"),
        "last column only": ("in group:", "in group:\n            table = X.copy()"),
        "columns shuffled one at a time": """
def group_importance(model, X, y, groups, shuffle):
    def rise(j):
        table = X.copy()
        table[:, j] = X[shuffle, j]
        return np.mean((y - model(table)) ** 2 - (y - model(X)) ** 2)
    return [sum(map(rise, group)) for group in groups]
""",
    },
}
