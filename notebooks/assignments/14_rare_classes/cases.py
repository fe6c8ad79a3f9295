RIGHT = {
    "alarms_by_hand": """
p, y, fee, loss = check.numbers("alarms_by_hand").values()
checked = [fraud for chance, fraud in zip(p, y) if chance * loss > fee]
alarms_by_hand = {
    "threshold": round(fee / loss, 2),
    "precision": round(np.mean(checked), 2),
    "recall": round(sum(checked) / sum(y), 2),
    "cost": loss * sum(y) + sum(fee - loss * fraud for fraud in checked),
}
""",
    "money_caught": """
def money_caught(y, p, amount, least):
    level = np.unique(-p, return_inverse=True)[1]
    alarms, caught, money = (np.bincount(level, w).cumsum() for w in (None, y, y * amount))
    return np.max(money[caught >= least * alarms], initial=0) / money[-1]
""",
    "best_actions": """
from scipy.optimize import linear_sum_assignment
def best_actions(p, amount, margin, fee, capacity):
    slots = np.repeat([0, 1, 2], [len(p), capacity, len(p)])
    costs = np.column_stack([p * amount, np.full(len(p), fee), margin * (amount - p * amount)])
    return slots[linear_sum_assignment(costs[:, slots])[1]].tolist()
""",
    "oversampled_counts": """
def oversampled_counts(X, y, fit_learner, copies, n_folds):
    alarm = np.zeros(len(y), dtype=bool)
    for k in range(n_folds):
        train = [i for i in range(len(y)) if i % n_folds != k]
        train += [i for i in train if y[i]] * (copies - 1)
        alarm[k::n_folds] = fit_learner(X[train], y[train])(X[k::n_folds]) > 0.5
    return [y[alarm].sum(), (1 - y[alarm]).sum()]
""",
}

THRESHOLDS = "for threshold in np.unique(p):"
QUEUE = "np.argsort(-saving)"

WRONG = {
    "alarms_by_hand": {
        "the lesson's formula": ("fee / loss", "fee / (fee + loss)"),
        "threshold of one half": ("fee / loss", "0.5"),
        "threshold from the wrong end": ("fee / loss", "(loss - fee) / loss"),
        "precision and recall swapped": (
            'max(alarm.sum(), 1),\n    "recall": caught / y.sum()',
            'y.sum(),\n    "recall": caught / alarm.sum()',
        ),
        "accuracy for precision": ("caught / max(alarm.sum(), 1)", "np.mean(alarm == y)"),
        "true alarms not charged": ("fee * alarm.sum()", "fee * np.sum(alarm & (y == 0))"),
        "expected cost": ("loss * missed", "loss * p[~alarm].sum()"),
    },
    "money_caught": {
        "stops at the first dip": (
            THRESHOLDS,
            "for threshold in np.unique(p)[::-1]:\n"
            "        if y[p >= threshold].mean() < least: break",
        ),
        "ties separated, first row on top": (
            THRESHOLDS,
            f'p = -np.argsort(np.argsort(-p, kind="stable"))\n    {THRESHOLDS}',
        ),
        "ties separated, last row on top": (
            THRESHOLDS,
            f'p = np.argsort(np.argsort(p, kind="stable"))\n    {THRESHOLDS}',
        ),
        "exactly enough refused": (">= least", "> least"),
        "lowest threshold not tried": (">= threshold", "> threshold"),
        "frauds counted, not money": ("y * amount", "y"),
        "precision in money": ("y[alarm].mean()", "stolen[alarm].sum() / amount[alarm].sum()"),
        "share of all the money": ("stolen.sum()", "amount.sum()"),
        "first threshold that will do": ("max(best, stolen[alarm].sum())", "stolen[alarm].sum()"),
    },
    "best_actions": {
        "capacity ignored": ("[:capacity]", ""),
        "no capacity taken for no limit": (f"{QUEUE}[:capacity]", "np.argsort(saving)[-capacity:]"),
        "riskiest reviewed first": (QUEUE, "np.argsort(-p * (saving > 0))"),
        "largest reviewed first": (QUEUE, "np.argsort(-amount * (saving > 0))"),
        "first come, first reviewed": (QUEUE, "np.flatnonzero(saving > 0)"),
        "least useful reviewed first": (QUEUE, "[i for i in np.argsort(saving) if saving[i] > 0]"),
        "review compared with approving": ("np.minimum(approving, refusing)", "approving"),
        "reviews that do not pay": ("saving[loan] > 0", "True"),
        "every refusal charged": ("(1 - p) * ", ""),
        "threshold of one half": ("refusing < approving", "p > 0.5"),
    },
    "oversampled_counts": {
        "copies in several folds": ("rows % n_folds", "np.arange(len(rows)) % n_folds"),
        "held-out copies counted": ("np.unique(rows[fold == k])", "rows[fold == k]"),
        "oversampling removed": ("rows[fold != k]", "np.unique(rows[fold != k])"),
    },
}
