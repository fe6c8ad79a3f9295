"""Small learners for the homework to boost, so that each notebook stands alone.

In the homework a model is a function from rows to predictions, and a `fit_...` function takes
`X` and `y` and returns a model. These are also the references for homework 00 and 06.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from gbteach.checks.values import show
from gbteach.hints.working import record_step

Model = Callable[[np.ndarray], np.ndarray]
Fit = Callable[[np.ndarray, np.ndarray], Model]


@dataclass(frozen=True)
class Constant:
    value: float

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return np.full(len(X), self.value, dtype=float)

    def __repr__(self) -> str:
        return show(self.value)


@dataclass(frozen=True)
class Split:
    """Sends each row to one of two models."""

    feature: int
    cut: float
    left: Model
    right: Model

    def __call__(self, X: np.ndarray) -> np.ndarray:
        X = _table(X)
        return np.where(X[:, self.feature] <= self.cut, self.left(X), self.right(X))

    def __repr__(self) -> str:
        return f"({self.left} if x{self.feature} <= {show(self.cut)} else {self.right})"


@dataclass(frozen=True)
class WeightedSum:
    """A starting constant plus each learner times its rate."""

    start: float
    learners: Sequence[Model]
    rates: Sequence[float] | np.ndarray

    def __call__(self, X: np.ndarray) -> np.ndarray:
        steps = (rate * h(X) for rate, h in zip(self.rates, self.learners, strict=True))
        return sum(steps, Constant(self.start)(X))


def squared_error(y: np.ndarray) -> float:
    """The summed squared error of a leaf that predicts the mean of `y`."""
    return float(np.sum((y - y.mean()) ** 2))


def candidate_cuts(x: np.ndarray) -> np.ndarray:
    values = np.unique(x)
    return (values[:-1] + values[1:]) / 2


def find_split(X: np.ndarray, y: np.ndarray) -> tuple[int, float] | None:
    """The feature and cut with the least squared error, or None if no cut separates the rows."""
    X, centred = _table(X), y - np.mean(y)
    # Near-ties go to the first candidate, so that rounding in `y` cannot change the choice.
    margin = 1e-9 * (centred @ centred)
    best, best_gain = None, -np.inf
    for feature, x in enumerate(X.T):
        cuts = candidate_cuts(x)
        if len(cuts) == 0:
            continue
        order = np.argsort(x)
        n_left = np.searchsorted(x[order], cuts, side="right")
        gains = np.cumsum(centred[order])[n_left - 1] ** 2 * len(x) / (n_left * (len(x) - n_left))
        if gains.max() > best_gain + margin:
            best_gain = gains.max()
            best = feature, float(cuts[np.argmax(gains >= best_gain - margin)])
    return best


def find_cut(x: np.ndarray, y: np.ndarray) -> float | None:
    """The best cut of one feature, or None if it has only one value."""
    if np.ndim(x) != 1:
        raise ValueError(f"find_cut takes one column, got shape {np.shape(x)}")
    split = find_split(np.reshape(x, (-1, 1)), y)
    return None if split is None else split[1]


def fit_tree(X: np.ndarray, y: np.ndarray, depth: int) -> Model:
    """A regression tree that asks at most `depth` questions of a row."""
    if depth == 0:
        return _fit_constant(*_rows(X, y))
    return _fit_split(*_rows(X, y), lambda X, y: fit_tree(X, y, depth - 1))


def fit_stump(X: np.ndarray, y: np.ndarray) -> Model:
    # Do not call `fit_tree`: it answers an exercise, and would be sent to a submission too.
    return _fit_split(*_rows(X, y), _fit_constant)


def fit_line(X: np.ndarray, y: np.ndarray) -> Model:
    """Least squares. Checks pass it now and then, to see that any learner can be boosted."""

    def with_ones(X: np.ndarray) -> np.ndarray:
        return np.column_stack([np.ones(len(X)), X])

    weights = np.linalg.lstsq(with_ones(X), y)[0]
    return lambda X_new: with_ones(X_new) @ weights


def record_round(heading: str, targets: np.ndarray, answers: np.ndarray, F: np.ndarray) -> None:
    """The working of one round, in the same words in every homework."""
    values = {"learner's targets": targets, "learner's answers": answers, "F after the round": F}
    record_step(heading, values)


def boost(
    X: np.ndarray,
    y: np.ndarray,
    fit_learner: Fit,
    rates: Sequence[float] | np.ndarray,
    *,
    start: float | None = None,
    target: Callable[[np.ndarray, np.ndarray], np.ndarray] = np.subtract,
) -> WeightedSum:
    """One round for each rate, from the mean, fitting `target(y, F)`, which is y - F."""
    start = float(np.mean(y)) if start is None else start
    F = Constant(start)(X)
    record_step("Start", {"F": F})
    learners = []
    for m, rate in enumerate(rates, start=1):
        targets = target(y, F)
        learners.append(fit_learner(X, targets))
        answers = learners[-1](X)
        F = F + rate * answers
        record_round(f"Round {m}", targets, answers, F)
    return WeightedSum(start, learners, rates)


def on_the_cut_goes_right(tree: Model) -> Model:
    """The same tree as a student would have it who wrote `<` for `<=`."""
    if not isinstance(tree, Split):
        return tree
    children = map(on_the_cut_goes_right, (tree.left, tree.right))
    return Split(tree.feature, np.nextafter(tree.cut, -np.inf), *children)


def _fit_constant(X: np.ndarray, y: np.ndarray) -> Model:
    return Constant(float(y.mean()))


def _fit_split(X: np.ndarray, y: np.ndarray, fit_side: Fit) -> Model:
    if (split := find_split(X, y)) is None:
        return _fit_constant(X, y)
    left = X[:, split[0]] <= split[1]
    return Split(*split, *(fit_side(X[side], y[side]) for side in (left, ~left)))


def _rows(X: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    X, y = _table(X), np.asarray(y, dtype=float)
    if y.shape != (len(X),):
        raise ValueError(f"expected one target for each of {len(X)} rows, got shape {y.shape}")
    return X, y


def _table(X: np.ndarray) -> np.ndarray:
    X = np.asarray(X)
    if X.ndim != 2:
        raise ValueError(f"a learner takes a table X of shape (rows, features), got {X.shape}")
    return X
