"""Checks for homework 06."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from gbcourse.checks import (
    Dice,
    Function,
    InvalidAnswer,
    Mistake,
    Pencil,
    as_numbers,
    record_step,
    samples,
    slip,
)
from gbcourse.checks.drawing import Result, model_curves
from gbcourse.checks.learners import (
    Fit,
    Model,
    Split,
    WeightedSum,
    find_split,
    fit_tree,
    on_the_cut_goes_right,
)
from gbcourse.checks.running import model_predictions, require_same_refit, returned_value

if TYPE_CHECKING:
    from matplotlib.axes import Axes

TITLE = "A booster of your own"


def deal_people(dice: Dice) -> dict[str, Any] | None:
    gardens = np.array([0, 0, 1, 1, 1])
    age = np.concatenate([dice.distinct(12, 30, 2), dice.distinct(40, 75, 3)])
    if age[:2].sum() % 2 or age[2:].sum() % 3 or age[2:].mean() == np.median(age[2:]):
        return None
    cycles = np.array(dice.choice([[1, 0, 1, 0, 0], [0, 1, 0, 1, 0], [1, 0, 0, 1, 1]]))
    return {"gardens": gardens, "cycles": cycles, "age": age}


def leaf_values(answer: np.ndarray, targets: np.ndarray, leaf: Any = np.mean) -> np.ndarray:
    return np.array([leaf(targets[answer == 0]), leaf(targets[answer == 1])])


def ages_by_hand(
    gardens: np.ndarray, cycles: np.ndarray, age: np.ndarray, leaf: Any = np.mean
) -> dict[str, Any]:
    first = leaf_values(gardens, age, leaf)
    r = age - first[gardens]
    second = leaf_values(cycles, r, leaf)
    return {
        "stump 1": first,
        "MSE": np.mean(r**2),
        "stump 2": second,
        "gardener who cycles": first[1] + second[1],
    }


AGES_BY_HAND = Pencil(
    name="ages_by_hand",
    deal=deal_people,
    reference=ages_by_hand,
    mistakes=[
        Mistake(
            "leaf MSEs added",
            "You added the two leaves' MSEs. Take their average instead, weighted by the number "
            "of people in each leaf.",
            slip(
                ages_by_hand,
                "MSE",
                lambda gardens, cycles, age: leaf_values(gardens, age, np.var).sum(),
            ),
        ),
        Mistake(
            "leaf MSEs not weighted",
            "You gave the two leaves equal weight, but one holds more people than the other.",
            slip(
                ages_by_hand,
                "MSE",
                lambda gardens, cycles, age: leaf_values(gardens, age, np.var).mean(),
            ),
        ),
        Mistake(
            "median for mean",
            "Your leaves predict the median. Under squared error, a leaf predicts the mean.",
            partial(ages_by_hand, leaf=np.median),
        ),
        Mistake(
            "fitted to y",
            "Your second stump predicts ages. It should predict the residuals of the first stump.",
            slip(ages_by_hand, "stump 2", lambda gardens, cycles, age: leaf_values(cycles, age)),
        ),
        Mistake(
            "flipped sign",
            "Your second stump has the wrong sign. A residual is the age minus the prediction.",
            slip(ages_by_hand, "stump 2", lambda **numbers: -ages_by_hand(**numbers)["stump 2"]),
        ),
    ],
    further_mistakes=[
        Mistake(
            "residuals from the mean",
            "Your second stump corrects the overall mean. It should correct stump 1.",
            slip(
                ages_by_hand,
                "stump 2",
                lambda gardens, cycles, age: leaf_values(cycles, age - age.mean()),
            ),
        ),
        Mistake(
            "wrong leaf of stump 2",
            "A gardener who cycles gets the yes leaf of both stumps.",
            slip(
                ages_by_hand,
                "gardener who cycles",
                lambda **n: ages_by_hand(**n)["stump 1"][1] + ages_by_hand(**n)["stump 2"][0],
            ),
        ),
    ],
)


def tree_inputs(rng: np.random.Generator, size: int) -> dict[str, Any]:
    return {
        "X": samples.rows(rng, size + 2),
        "y": samples.targets(rng, size + 2),
        "depth": {5: 1, 6: 3, 12: 0, 40: 4}.get(size, 2),
        "find_split": find_split,
        "X_new": samples.new_rows(rng, size + 2),
    }


def grow_tree(X: np.ndarray, y: np.ndarray, depth: int, find_split: Any) -> Model:
    tree = fit_tree(X, y, depth)
    record_nodes(tree, X, y, depth, ["Root"])
    return tree


def record_nodes(node: Model, X: np.ndarray, y: np.ndarray, depth: int, path: list[str]) -> None:
    heading, values = ", ".join(path), {"depth left": depth, "y": y}
    if not isinstance(node, Split):
        record_step(heading, values | {"leaf value": node})
        return
    record_step(heading, values | {"feature": node.feature, "cut": node.cut})
    left = X[:, node.feature] <= node.cut
    record_nodes(node.left, X[left], y[left], depth - 1, [*path, "left"])
    record_nodes(node.right, X[~left], y[~left], depth - 1, [*path, "right"])


GROW_TREE = Function(
    name="grow_tree",
    reference=grow_tree,
    inputs=tree_inputs,
    probe=model_predictions,
    drawing=model_curves,
    points=3,
    mistakes=[
        Mistake(
            "one level too deep",
            "Your tree asks one question too many. At depth 0 it should ask none.",
            lambda X, y, depth, find_split: fit_tree(X, y, depth + 1),
        ),
        Mistake(
            "one level too shallow",
            "Your tree asks one question too few. At depth 1 it should be a stump.",
            lambda X, y, depth, find_split: fit_tree(X, y, max(depth - 1, 0)),
        ),
        Mistake(
            "depth never reduced",
            "Your tree grows until nothing can be split. Give each child a depth that is smaller "
            "by 1.",
            lambda X, y, depth, find_split: fit_tree(X, y, depth and len(y)),
        ),
        Mistake(
            "row on the cut goes right",
            "Your tree is wrong only for rows that lie exactly on a cut. Those rows should go "
            "left.",
            lambda X, y, depth, find_split: on_the_cut_goes_right(fit_tree(X, y, depth)),
        ),
    ],
)


def cross_validate(
    X: np.ndarray,
    y: np.ndarray,
    fit_learner: Fit,
    fold: np.ndarray,
    swapped: bool = False,
    weighted: bool = True,
) -> float:
    """`swapped` and `weighted=False` switch on the two planted bugs."""
    squares = []
    for k in np.unique(fold):
        test = (fold == k) != swapped
        predictions = fit_learner(X[~test], y[~test])(X[test])
        squares.append((y[test] - predictions) ** 2)
        record_step(
            f"Fold {k}",
            {
                "rows that the model learns from": np.flatnonzero(~test),
                "rows that it predicts": np.flatnonzero(test),
                "predictions": predictions,
                "squared errors": squares[-1],
            },
        )
    record_step("Every row once", {"squared errors": np.concatenate(squares)})
    return np.mean(np.concatenate(squares) if weighted else [s.mean() for s in squares])


CROSS_VALIDATE = Function(
    name="cross_validate",
    reference=cross_validate,
    inputs=lambda rng, size: (
        samples.boosting_problem(rng, size)
        | {"fold": rng.permutation(size) % (3 if size < 8 else 5) + (size == 6)}
    ),
    planted=partial(cross_validate, swapped=True, weighted=False),
    mistakes=[
        Mistake(
            "trained on the held-out fold",
            "You have fixed one bug. Each model is still fitted to one fold, and predicts the "
            "others. It should be fitted to the other folds, and predict that one.",
            partial(cross_validate, swapped=True),
        ),
        Mistake(
            "folds not weighted",
            "You have fixed one bug. You still average the folds' errors, so a row in a small "
            "fold counts for more than a row in a large one. Average over all the rows instead.",
            partial(cross_validate, weighted=False),
        ),
    ],
)


@dataclass
class MyBooster:
    fit_learner: Fit
    n_estimators: int
    learning_rate: float
    target: Callable[[np.ndarray, np.ndarray], np.ndarray] = np.subtract

    def fit(self, X: np.ndarray, y: np.ndarray) -> "MyBooster":
        self.model = WeightedSum(y.mean(), [], [])
        record_step("fit", {"start": y.mean()})
        return self.boost_on(X, y, self.n_estimators, self.learning_rate)

    def fit_more(self, X: np.ndarray, y: np.ndarray, n_more: int, rate: float) -> "MyBooster":
        return self.boost_on(X, y, n_more, rate)

    def boost_on(self, X: np.ndarray, y: np.ndarray, n_rounds: int, rate: float) -> "MyBooster":
        so_far, added = self.model(X), np.zeros(len(y))
        if done := len(self.model.rates):
            record_step(f"fit_more after round {done}", {"y": y, "F so far": so_far})
        for _ in range(n_rounds):
            targets = self.target(y, so_far + added)
            h = self.fit_learner(X, targets)
            added = added + rate * h(X)
            old = self.model
            self.model = WeightedSum(old.start, [*old.learners, h], [*old.rates, rate])
            record_step(
                f"Round {len(self.model.rates)}", {"rate": rate, "learner's targets": targets}
            )
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.model(X)


class StartsFromZero(MyBooster):
    def fit(self, X: np.ndarray, y: np.ndarray) -> MyBooster:
        self.model = WeightedSum(0, [], [])
        return self.boost_on(X, y, self.n_estimators, self.learning_rate)


class OldRateKept(MyBooster):
    def fit_more(self, X: np.ndarray, y: np.ndarray, n_more: int, rate: float) -> MyBooster:
        return super().fit_more(X, y, n_more, self.learning_rate)


class OldLearnersRescaled(MyBooster):
    def fit_more(self, X: np.ndarray, y: np.ndarray, n_more: int, rate: float) -> MyBooster:
        super().fit_more(X, y, n_more, rate)
        self.model = replace(self.model, rates=[rate] * len(self.model.rates))
        return self


class NewRateNotKept(MyBooster):
    def fit_more(self, X: np.ndarray, y: np.ndarray, n_more: int, rate: float) -> MyBooster:
        super().fit_more(X, y, n_more, rate)
        self.model = replace(self.model, rates=[self.learning_rate] * len(self.model.rates))
        return self


class StartMoved(MyBooster):
    def fit_more(self, X: np.ndarray, y: np.ndarray, n_more: int, rate: float) -> MyBooster:
        self.model = replace(self.model, start=y.mean())
        return super().fit_more(X, y, n_more, rate)


class OldLearnersIgnored(MyBooster):
    def fit_more(self, X: np.ndarray, y: np.ndarray, n_more: int, rate: float) -> MyBooster:
        return super().fit_more(X, y + self.model(X) - self.model.start, n_more, rate)


def booster_inputs(rng: np.random.Generator, size: int) -> dict[str, Any]:
    rate, later_rate = rng.choice([0.1, 0.2, 0.5], 2, replace=False)
    return samples.boosting_problem(rng, size) | {
        "n_estimators": size // 2,
        "learning_rate": rate,
        "X_more": samples.rows(rng, size - 1),
        "y_more": samples.targets(rng, size - 1),
        "n_more": int(rng.integers(2, 4)),
        "rate": later_rate,
        "X_new": samples.new_rows(rng, size),
    }


def fitted_predictions(booster: Callable[..., Any], /, **inputs: Any) -> dict[str, Any]:
    """A probe that fits, carries on, and fits again, as a grid search would reuse a model."""
    X, y, fit_learner, n_estimators, learning_rate, *more, X_new = inputs.values()
    model = booster(fit_learner, n_estimators, learning_rate)

    def predictions() -> np.ndarray:
        return as_numbers(returned_value(model.predict, X=X_new))

    if model.fit(X, y) is not model:
        raise InvalidAnswer("fit does not return self", "End `fit` with `return self`.")
    first = predictions()
    model.fit_more(*more)
    carried_on = predictions()
    settings = {"n_estimators": n_estimators, "learning_rate": learning_rate}
    for name, value in settings.items():
        if getattr(model, name, value) != value:
            hint = f"You change `self.{name}`. The settings in `__init__` must stay as they are."
            raise InvalidAnswer("settings changed", hint)
    model.fit_more(X, y, 1, learning_rate)
    carried_on_twice = predictions()
    model.fit(X, y)
    require_same_refit(first, predictions())
    model.fit_more(X, y, 1, 1.0)  # at a rate that no earlier round had
    return {
        "for X_new, after fit_more": carried_on,
        "for X_new, after fit alone": first,
        "after one more round on X, at learning_rate": carried_on_twice,
        "after a new fit, and one round on X at rate 1": predictions(),
    }


def draw_carried_on(axes: "Axes", inputs: dict[str, Any], expected: Result, got: Result) -> None:
    model_curves(axes, inputs | {"X": inputs["X_more"], "y": inputs["y_more"]}, expected, got)
    axes.set(ylabel="y, after fit_more")


MY_BOOSTER = Function(
    name="MyBooster",
    reference=MyBooster,
    inputs=booster_inputs,
    probe=fitted_predictions,
    drawing=draw_carried_on,
    points=3,
    mistakes=[
        Mistake(
            "old learners rescaled",
            "`fit` is right. But after `fit_more`, the earlier learners are multiplied by the new "
            "rate too. Each learner must keep the rate that it was added with.",
            OldLearnersRescaled,
        ),
        Mistake(
            "new rate ignored",
            "`fit` is right, but `fit_more` uses the old learning rate. It should use its own "
            "argument `rate`.",
            OldRateKept,
        ),
        Mistake(
            "new rate missing in prediction",
            "`fit_more` trains at the new rate, but `predict` gives every learner the old rate. "
            "Store each learner's rate with it.",
            NewRateNotKept,
        ),
        Mistake(
            "start moved",
            "`fit_more` replaces the starting constant with the mean of the new targets. Keep the "
            "old constant, because the earlier learners are corrections to it.",
            StartMoved,
        ),
        Mistake(
            "old learners ignored",
            "`fit_more` computes its residuals from the starting constant alone. Compute them "
            "from the whole model's predictions for the new rows.",
            OldLearnersIgnored,
        ),
        Mistake(
            "starts from zero",
            "You start from zero. scikit-learn starts from the mean of y, which gives another "
            "model at any rate below 1.",
            StartsFromZero,
        ),
        Mistake(
            "fitted to y",
            "Each of your learners is fitted to y itself. Fit it to the residuals, y - F.",
            partial(MyBooster, target=lambda y, F: y),
        ),
        Mistake(
            "flipped sign",
            "Each round moves your predictions away from the targets. A residual is y - F, and "
            "not F - y.",
            partial(MyBooster, target=lambda y, F: F - y),
        ),
    ],
)

EXERCISES = [AGES_BY_HAND, GROW_TREE, CROSS_VALIDATE, MY_BOOSTER]
