"""`fit`, beside scikit-learn, LightGBM and XGBoost."""

import tracemalloc
from functools import partial
from itertools import product
from typing import Any

import numpy as np
from lightgbm import LGBMClassifier, LGBMRanker, LGBMRegressor
from problems import DISTINCT_VALUES, classes, regression
from sklearn import ensemble
from timing import in_one_cell, print_row, print_summary, race, start_table
from xgboost import XGBClassifier, XGBRegressor

from gbcourse import BoostedClassifier, BoostedRanker, BoostedRegressor

# Long fits get fewer rounds. That counts against us: we sort once per fit, scikit-learn per node.
ROUNDS = {100: 100, 1_000: 100, 20_000: 10, 200_000: 3}
FEATURES = (1, 8, 30)
DEPTHS = (1, 2, 3, 4, 5, 6)


def fit_times(models: list[Any], *data: Any) -> list[float]:
    return race(*(partial(model.fit, *data) for model in models))


def speed_up(X: Any, y: Any, **settings: Any) -> float:
    """How many times as fast as `GradientBoosting*` we fit, with the same settings."""
    pair = (BoostedRegressor, ensemble.GradientBoostingRegressor)
    if y.dtype.kind == "i":
        pair = (BoostedClassifier, ensemble.GradientBoostingClassifier)
    ours, theirs = fit_times([kind(n_estimators=ROUNDS[len(y)], **settings) for kind in pair], X, y)
    return theirs / ours


def exact(seed: int) -> None:
    headings = [f"Depth {depth}" for depth in DEPTHS]
    start_table("Exact fit: times as fast, at 1 / 8 / 30 features", "Columns", "Rows", *headings)
    ratios: dict[str, list[float]] = {columns: [] for columns in DISTINCT_VALUES}
    for columns, rows in product(DISTINCT_VALUES, ROUNDS):
        tables = [regression(rows, features, seed, columns) for features in FEATURES]
        cells = []
        for depth in DEPTHS:
            found = [speed_up(X, y, max_depth=depth) for X, y in tables]
            ratios[columns] += found
            cells.append(in_one_cell(found))
        print_row([columns, rows, *cells])
    print_summary(ratios | {"all": sum(ratios.values(), [])})


def losses(seed: int) -> None:
    sizes = list(ROUNDS)[:3]
    headings = [f"{rows:,} rows" for rows in sizes]
    start_table("Each loss, 8 features: times as fast, at depth 1 / 3 / 6", "Loss", *headings)
    tasks = [(loss, 0) for loss in ("squared_error", "absolute_error", "huber", "quantile")]
    every: dict[str, list[float]] = {"all": []}
    for loss, n_classes in [*tasks, ("log_loss", 2), ("exponential", 2), ("log_loss", 4)]:
        cells = []
        for rows in sizes:
            X, y = regression(rows, 8, seed)
            target = classes(y, n_classes) if n_classes else y
            ratios = [speed_up(X, target, loss=loss, max_depth=depth) for depth in (1, 3, 6)]
            every["all"] += ratios
            cells.append(in_one_cell(ratios))
        print_row([f"{loss}, {n_classes} classes" if n_classes else loss, *cells])
    print_summary(every)


def max_features(seed: int) -> None:
    title = "`max_features=0.2` of 30 features: times as fast as all of them, at depth 1 / 3 / 6"
    start_table(title, "Splits", "1,000 rows", "20,000 rows")
    for bins in None, 255:
        cells = []
        for rows in 1_000, 20_000:
            kind = partial(BoostedRegressor, max_bins=bins, random_state=0)
            pairs = ([kind(max_depth=d, max_features=s) for s in (0.2, None)] for d in (1, 3, 6))
            times = [fit_times(pair, *regression(rows, 30, seed)) for pair in pairs]
            cells.append(in_one_cell(every / some for some, every in times))
        print_row([f"{bins} bins" if bins else "exact", *cells])


def validation(seed: int) -> None:
    title = "Fit while scoring a tenth of the rows, 8 features: times as fast, at depth 1 / 3 / 6"
    start_table(title, "Rows", "Beside `GradientBoostingRegressor`")
    for rows in list(ROUNDS)[:3]:
        X, y = regression(rows, 8, seed)
        patient = {"n_iter_no_change": ROUNDS[rows], "random_state": 0}  # so neither stops
        ratios = [speed_up(X, y, max_depth=depth, **patient) for depth in (1, 3, 6)]
        print_row([rows, in_one_cell(ratios)])


def binned_rivals(loss: str, depth: int, rounds: int) -> list[Any]:
    """Ours, scikit-learn's, LightGBM's and XGBoost's, all with 255 bins and Newton splits."""
    kinds = (BoostedRegressor, ensemble.HistGradientBoostingRegressor, LGBMRegressor, XGBRegressor)
    if loss == "log_loss":
        kinds = (
            BoostedClassifier,
            ensemble.HistGradientBoostingClassifier,
            LGBMClassifier,
            XGBClassifier,
        )
    ours, sklearn, lightgbm, xgboost = (
        partial(k, max_depth=depth, learning_rate=0.1) for k in kinds
    )
    theirs = {"n_estimators": rounds, "max_bin": 255, "n_jobs": 1}
    poisson = loss == "poisson"
    return [
        ours(loss=loss, n_estimators=rounds, max_bins=255, min_samples_leaf=20, newton=True),
        sklearn(loss=loss, max_iter=rounds, max_leaf_nodes=None, early_stopping=False),
        lightgbm(objective=loss if poisson else None, num_leaves=2**depth, verbose=-1, **theirs),
        xgboost(**theirs, **({"objective": "count:poisson"} if poisson else {})),
    ]


def binned(seed: int) -> None:
    peers = ["HistGradientBoosting", "LightGBM", "XGBoost"]
    title = "Fit with 255 bins, 100 rounds: times as fast, at depth 3 / 6"
    start_table(title, "Loss", "Rows", "Features", *peers)
    sizes = (2_000, 20_000, 200_000)
    cases = [("squared_error", *size) for size in product(sizes, FEATURES)]
    cases += [(loss, rows, 8) for loss in ("log_loss", "poisson") for rows in sizes]
    over_fastest: dict[str, list[float]] = {loss: [] for loss, _, _ in cases}
    for loss, rows, features in cases:
        X, y = regression(rows, features, seed)
        counts = np.random.default_rng(seed).poisson(np.exp(y / 3))
        y = {"squared_error": y, "log_loss": classes(y, 2), "poisson": counts}[loss]
        times = np.array([fit_times(binned_rivals(loss, depth, 100), X, y) for depth in (3, 6)])
        ratios = times[:, 1:].T / times[:, 0]
        over_fastest[loss] += ratios.min(axis=0).tolist()
        print_row([loss, rows, features, *map(in_one_cell, ratios)])
    print_summary(over_fastest | {"all": sum(over_fastest.values(), [])})


def ranking(seed: int) -> None:
    title = "Ranking, 8 features, 20 rows a query, 50 rounds: times as fast as LightGBM"
    start_table(title, "Rows", "Exact", "255 bins")
    settings: dict[str, Any] = {"n_estimators": 50, "max_depth": 3}
    for rows in (1_000, 20_000, 200_000):
        X, y = regression(rows, 8, seed)
        grades, qid = classes(y, 4), np.arange(rows) // 20
        ours = [
            BoostedRanker(max_bins=bins, min_samples_leaf=20, **settings) for bins in (None, 255)
        ]
        lightgbm = LGBMRanker(n_jobs=1, verbose=-1, **settings)
        *our_times, theirs = race(
            *(partial(ranker.fit, X, grades, qid=qid) for ranker in ours),
            partial(lightgbm.fit, X, grades, group=np.bincount(qid)),
        )
        print_row([rows, *(theirs / seconds for seconds in our_times)])


def peak_memory(model: Any, X: Any, y: Any) -> int:
    tracemalloc.start()
    model.fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def scaling(seed: int) -> None:
    title = "Ten times the rows, 8 features, 30 rounds: times the cost"
    start_table(title, "Splits", "From", "To", "Time", "Peak memory")
    for bins, rows in product((None, 255), (2_000, 20_000)):
        model = BoostedRegressor(n_estimators=30, max_bins=bins)
        tables = [regression(size, 8, seed) for size in (rows, 10 * rows)]
        short, long = race(*(partial(model.fit, *table) for table in tables))
        small, large = (peak_memory(model, *table) for table in tables)
        print_row(
            [f"{bins} bins" if bins else "exact", rows, 10 * rows, long / short, large / small]
        )
