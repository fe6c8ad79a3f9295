"""`predict`, `staged_predict` and the warm-start loop, beside `GradientBoosting*`."""

from collections import deque
from functools import partial
from typing import Any

from problems import classes, regression
from sklearn.ensemble import GradientBoostingClassifier, GradientBoostingRegressor
from timing import in_one_cell, print_row, print_summary, race, start_table

from gbcourse import BoostedClassifier, BoostedRegressor

REGRESSORS = (BoostedRegressor, GradientBoostingRegressor)
CLASSIFIERS = (BoostedClassifier, GradientBoostingClassifier)


def call(model: Any, method: str, X: Any) -> None:
    result = getattr(model, method)(X)
    if method.startswith("staged"):
        deque(result, maxlen=0)  # run the generator to its end


def predict(seed: int) -> None:
    sizes, depths = (1, 300, 10_000, 200_000), (1, 3, 6)
    title = "Prediction, 8 features, 100 rounds: times as fast, at depth 1 / 3 / 6"
    start_table(title, "Method", *(f"{rows:,} {'row' if rows == 1 else 'rows'}" for rows in sizes))
    X, y = regression(2_000, 8, seed)
    new_rows = regression(max(sizes), 8, seed)[0]
    tasks = [(REGRESSORS, y, "predict"), (CLASSIFIERS, classes(y, 3), "predict_proba")]
    from_300_rows: dict[str, list[float]] = {}
    for kinds, target, plain in tasks:
        pairs = [[kind(max_depth=depth).fit(X, target) for kind in kinds] for depth in depths]
        for method in (plain, f"staged_{plain}"):
            cells = []
            for rows in sizes:
                calls = [
                    [partial(call, m, method, new_rows[:rows]) for m in pair] for pair in pairs
                ]
                ratios = [theirs / ours for ours, theirs in (race(*rivals) for rivals in calls)]
                if rows >= 300:
                    from_300_rows.setdefault(method, []).extend(ratios)
                cells.append(in_one_cell(ratios))
            print_row([f"`{method}`" + (", 3 classes" if kinds is CLASSIFIERS else ""), *cells])
    print_summary(from_300_rows)


def grow_round_by_round(kind: Any, depth: int, rounds: int, X: Any, y: Any, X_val: Any) -> None:
    """The loop of lesson 04."""
    model = kind(warm_start=True, max_depth=depth)
    for m in range(1, rounds + 1):
        model.set_params(n_estimators=m).fit(X, y)
        model.predict(X_val)


def warm_start(seed: int) -> None:
    start_table("Warm-start loop", "Rows", "Features", "Depth", "Rounds", "Times as fast")
    for rows, features, depth, rounds in [
        (100, 1, 1, 60),
        (100, 1, 1, 300),
        (1_000, 8, 3, 100),
        (20_000, 8, 3, 20),
    ]:
        X, y = regression(rows, features, seed)
        X_val = regression(rows, features, seed + 1)[0]
        loops = [partial(grow_round_by_round, k, depth, rounds, X, y, X_val) for k in REGRESSORS]
        ours, theirs = race(*loops)
        print_row([rows, features, depth, rounds, theirs / ours])
