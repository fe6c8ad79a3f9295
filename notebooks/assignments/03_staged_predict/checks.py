"""Checks for homework 03."""

from collections.abc import Callable
from typing import Any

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
from gbcourse.checks.drawing import chosen_round
from gbcourse.checks.learners import Constant, Model, Split
from gbcourse.checks.running import returned_value

TITLE = "Staged predictions"


def deal_stages(dice: Dice) -> dict[str, Any] | None:
    F_0 = dice.integer(10, 30)
    numbers: dict[str, Any] = {
        "F_0": F_0,
        "rate": 0.5,
        "y": F_0 + np.array([dice.integer(3, 8), -dice.integer(3, 8)]),
        **{f"h_{m}": 2 * np.array([dice.integer(-1, 4), dice.integer(-4, 1)]) for m in range(1, 5)},
    }
    errors = stages_by_hand(**numbers)["errors"]
    return numbers if len(set(errors)) == 4 and np.argmin(errors) in (1, 2) else None


def stages_by_hand(F_0: float, rate: float, y: np.ndarray, **trees: np.ndarray) -> dict[str, Any]:
    return score_stages(y, F_0 + rate * np.cumsum(list(trees.values()), axis=0))


def score_stages(y: np.ndarray, stages: np.ndarray) -> dict[str, Any]:
    errors = np.mean((y - stages) ** 2, axis=1)
    best = np.argmin(errors)
    return {"errors": errors, "best count": best + 1, "its predictions": stages[best]}


STAGES_BY_HAND = Pencil(
    name="stages_by_hand",
    deal=deal_stages,
    reference=stages_by_hand,
    mistakes=[
        Mistake(
            "rate forgotten",
            "You added the trees' answers in full. Multiply each of them by the rate.",
            lambda rate, **numbers: stages_by_hand(rate=1, **numbers),
        ),
        Mistake(
            "earlier trees dropped",
            "Each of your stages includes only its latest tree. Add each tree to the stage before "
            "it.",
            lambda F_0, rate, y, **trees: score_stages(y, F_0 + rate * np.stack([*trees.values()])),
        ),
        Mistake(
            "sum for mean",
            "Those are summed squared errors. Divide by the number of rows.",
            slip(stages_by_hand, "errors", lambda **n: 2 * stages_by_hand(**n)["errors"]),
        ),
        Mistake(
            "argmin without + 1",
            "You gave a position in the list, counted from 0. The model at position 0 has one "
            "tree, so add 1.",
            slip(stages_by_hand, "best count", lambda **n: stages_by_hand(**n)["best count"] - 1),
        ),
        Mistake(
            "last round instead of best",
            "More trees are not always better. Where is your own list of errors lowest?",
            slip(stages_by_hand, "best count", lambda **n: 4),
        ),
    ],
    further_mistakes=[
        Mistake(
            "start left out",
            "Your stages add up only the trees. Each stage must include F_0 too.",
            lambda F_0, **numbers: stages_by_hand(0, **numbers),
        ),
        Mistake(
            "stages one round late",
            "Your first error is that of F_0 alone. The first stage has one tree in it.",
            lambda F_0, rate, y, h_1, h_2, h_3, h_4: score_stages(
                y, F_0 + rate * np.cumsum([0 * h_1, h_1, h_2, h_3], axis=0)
            ),
        ),
    ],
)


def slack_inputs(rng: np.random.Generator, size: int) -> dict[str, Any] | None:
    errors, slack = samples.validation_curve(rng, size + 3) / 10, rng.choice([0, 0.05, 0.15, 0.25])
    # Rounding would decide an error that lies exactly on the limit.
    on_limit = slack > 0 and np.isclose(errors, (1 + slack) * errors.min()).any()
    return None if on_limit else {"errors": errors, "slack": slack}


def fewest_trees(errors: np.ndarray, slack: float) -> int:
    limit = (1 + slack) * errors.min()
    good_enough = np.flatnonzero(errors <= limit) + 1
    record_step("Errors", {"lowest": errors.min(), "highest allowed": limit})
    record_step("Within that limit", {"numbers of trees": good_enough})
    return int(good_enough[0])


def walked_back(errors: np.ndarray, slack: float) -> int:
    too_high = np.flatnonzero(errors[: errors.argmin()] > (1 + slack) * errors.min())
    return too_high.max(initial=-1) + 2


FEWEST_TREES = Function(
    name="fewest_trees",
    reference=fewest_trees,
    inputs=slack_inputs,
    drawing=chosen_round,
    mistakes=[
        Mistake(
            "argmin without + 1",
            "You return a position in the array. The model at position 0 has one tree, so add 1.",
            lambda errors, slack: fewest_trees(errors, slack) - 1,
        ),
        Mistake(
            "slack ignored",
            "You return the model with the lowest error. Return the smallest model whose error is "
            "within `slack` of that.",
            lambda errors, slack: fewest_trees(errors, 0),
        ),
        Mistake(
            "slack added, not multiplied",
            "`slack` is a fraction of the lowest error, not an amount of error.",
            lambda errors, slack: fewest_trees(errors, slack / errors.min()),
        ),
        Mistake(
            "largest good model",
            "You return the largest model that is good enough. We want the smallest.",
            lambda errors, slack: len(errors) + 1 - fewest_trees(errors[::-1], slack),
        ),
        Mistake(
            "earlier dip missed",
            "You walk back from the best model, and stop at the first that is too poor. A still "
            "smaller one may be good enough.",
            walked_back,
        ),
    ],
)


def ensemble_inputs(rng: np.random.Generator, size: int) -> dict[str, Any]:
    learners = [
        Split(0, rng.integers(2, 11) + 0.5, *map(Constant, rng.integers(-9, 10, 2).astype(float)))
        for _ in range(size - 1)
    ]
    start, rate = float(rng.integers(10, 20)), rng.choice([0.1, 0.2, 0.5])
    return {"start": start, "learners": learners, "rate": rate, "X": samples.rows(rng, size)}


def stages_of(start: float, learners: list[Model], rate: float, X: np.ndarray) -> np.ndarray:
    return start + rate * np.cumsum([h(X) for h in learners], axis=0)


def all_stages(start: float, learners: list[Model], rate: float, X: np.ndarray) -> np.ndarray:
    stages = stages_of(start, learners, rate, X)
    for m, F in enumerate(stages, start=1):
        record_step(f"Stage {m}", {"when it is yielded": F})
    record_step("After the last stage", {"stage 1 is still": stages[0]})
    return stages


def validation_inputs(rng: np.random.Generator, size: int) -> dict[str, Any] | None:
    inputs = ensemble_inputs(rng, size)
    inputs["y"] = samples.targets(rng, size)
    lowest, runner_up = np.sort(stage_errors(**inputs))[:2]
    return inputs if runner_up - lowest > 1e-3 else None


def stage_errors(
    start: float, learners: list[Model], rate: float, X: np.ndarray, y: np.ndarray
) -> np.ndarray:
    """The error with 0, 1, 2, ... learners."""
    stages = stages_of(start, [Constant(0), *learners], rate, X)
    errors = np.mean((y - stages) ** 2, axis=1)
    for m, F in enumerate(stages):
        record_step(f"Stage {m}", {"predictions": F, "mean squared error": errors[m]})
    return errors


def best_stage(*arguments: Any) -> int:
    return int(np.argmin(stage_errors(*arguments)))


def first_dip(*arguments: Any) -> int:
    return int(np.argmax(np.diff(stage_errors(*arguments), append=np.inf) > 0))


def in_one_pass(function: Callable[..., Any], /, **inputs: Any) -> Any:
    """A probe that refuses to let a learner predict twice."""

    def once(h: Model) -> Model:
        calls = []

        def predict(X: np.ndarray) -> np.ndarray:
            calls.append(X)
            if len(calls) > 1:
                hint = (
                    "A learner was asked to predict twice. Carry a running sum from stage to stage."
                )
                raise InvalidAnswer("more than one pass", hint)
            return h(X)

        return predict

    return returned_value(function, **inputs | {"learners": [*map(once, inputs["learners"])]})


BEST_STAGE = Function(
    name="best_stage",
    reference=best_stage,
    inputs=validation_inputs,
    probe=in_one_pass,
    points=3,
    mistakes=[
        Mistake(
            "no learners not considered",
            "Your answer is wrong only when zero learners is best. Score the constant `start` on "
            "its own too.",
            lambda *arguments: np.argmin(stage_errors(*arguments)[1:]) + 1,
        ),
        Mistake(
            "argmin without + 1",
            "Your list of errors begins with one learner, so its positions are one less than the "
            "counts. Begin the list with the error of `start` alone.",
            lambda *arguments: np.argmin(stage_errors(*arguments)[1:]),
        ),
        Mistake(
            "one too many",
            "Your answer is too large by 1. If your list of errors begins with zero learners, a "
            "position in it is already the count.",
            lambda *arguments: best_stage(*arguments) + 1,
        ),
        Mistake(
            "rate forgotten",
            "You add the learners in full. Multiply each learner's answers by `rate`.",
            lambda start, learners, rate, X, y: best_stage(start, learners, 1, X, y),
        ),
        Mistake(
            "stops at the first rise",
            "You stop when the error first rises. But a validation curve can rise and then fall "
            "lower still, so look at every stage.",
            first_dip,
        ),
        Mistake(
            "last round instead of best",
            "You always keep every learner. Which stage had the lowest error?",
            lambda start, learners, rate, X, y: len(learners),
        ),
        Mistake(
            "constant refitted",
            "With zero learners, you predict the mean of the validation targets. That model "
            "should predict `start`.",
            lambda start, learners, rate, X, y: np.argmin(
                [y.var(), *stage_errors(start, learners, rate, X, y)[1:]]
            ),
        ),
    ],
)


def collected_stages(function: Callable[..., Any], /, **inputs: Any) -> dict[str, Any]:
    return {"stages, once collected": as_numbers(returned_value(function, **inputs))}


def last_stage_repeated(*arguments: Any) -> np.ndarray:
    stages = all_stages(*arguments)
    return np.broadcast_to(stages[-1], stages.shape)


ALL_STAGES = Function(
    name="all_stages",
    reference=all_stages,
    inputs=ensemble_inputs,
    probe=collected_stages,
    planted=last_stage_repeated,
    mistakes=[
        Mistake(
            "earlier trees dropped",
            "The stages now differ, but each includes only its latest learner. Each stage must be "
            "the stage before it plus one more learner.",
            lambda start, learners, rate, X: [start + rate * h(X) for h in learners],
        ),
        Mistake(
            "stages one round late",
            "Your first stage has no learner in it, and the full model never appears.",
            lambda start, learners, rate, X: all_stages(
                start, [Constant(0), *learners[:-1]], rate, X
            ),
        ),
    ],
)

EXERCISES = [STAGES_BY_HAND, FEWEST_TREES, BEST_STAGE, ALL_STAGES]
