"""Checks for homework 04."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from gbcourse.checks import Dice, Function, Mistake, Pencil, record_step, samples, slip
from gbcourse.checks.drawing import DATA, EXPECTED, YOURS, Result, chosen_round
from gbcourse.checks.learners import Constant, Fit, Model, WeightedSum, fit_stump
from gbcourse.checks.running import model_predictions

if TYPE_CHECKING:
    from matplotlib.axes import Axes

TITLE = "Early stopping"


def watch(
    errors: Iterable[float],
    patience: int,
    tol: float = 0,
    *,
    resets: bool = True,
    best: float = np.inf,
    bar: Callable[[float, float], float] = lambda best, latest: best,
) -> tuple[int, int]:
    """The round at which training halts, and the last round that counted as an improvement.

    Typical slips can be switched on: a count that is never reset, a `best` for round 1 to
    beat, and a `bar` to beat that is moved by a round which was no improvement.
    """
    kept, waited = 0, 0
    for m, error in enumerate(errors, start=1):
        if error < best - tol:
            best, kept, waited = error, m, 0 if resets else waited
        else:
            best, waited = bar(best, error), waited + 1
        record_step(
            f"Round {m}",
            {"error": error, "error at the last improvement": best, "rounds since": waited},
        )
        if waited == patience:
            break
    return m, kept


def previous_round(best: float, latest: float) -> float:
    return latest


def deal_curve(dice: Dice) -> dict[str, Any] | None:
    errors = dice.integer(60, 95) + np.cumsum(dice.integers(-6, 4, 14))
    patience = dice.integer(2, 3)
    halted, _ = watch(errors, patience)
    # No ties, and the best round of all comes too late to be seen.
    if (
        len(set(errors[:halted])) < halted
        or errors[halted:].min(initial=99) >= errors[:halted].min()
    ):
        return None
    return {"round": np.arange(1, 15), "error": errors, "patience": patience}


def patience_by_hand(
    round: np.ndarray, error: np.ndarray, patience: int, **slips: Any
) -> dict[str, Any]:
    halted, kept = watch(error, patience, **slips)
    return {"halts after": halted, "keeps": kept, "error missed": error[kept - 1] - error.min()}


PATIENCE_BY_HAND = Pencil(
    name="patience_by_hand",
    deal=deal_curve,
    reference=patience_by_hand,
    mistakes=[
        Mistake(
            "count never reset",
            "You counted every round without an improvement so far. Each improvement resets the "
            "count to zero.",
            partial(patience_by_hand, resets=False),
        ),
        Mistake(
            "compared with the previous round",
            "You compare each round with the round before it. An improvement has to beat the best "
            "error so far.",
            partial(patience_by_hand, bar=previous_round),
        ),
        Mistake(
            "waits one round too long",
            "Training halts as soon as the count reaches the patience, not when it passes it.",
            lambda round, error, patience: (
                patience_by_hand(round, error, patience)
                | {"halts after": watch(error, patience)[0] + 1}
            ),
        ),
        Mistake(
            "last round instead of best",
            "You keep the round at which training halts. The rule rolls back to the best round "
            "seen.",
            slip(patience_by_hand, "keeps", lambda **n: patience_by_hand(**n)["halts after"]),
        ),
        Mistake(
            "keeps a round never run",
            "That round has the lowest error in the list, but training halts before it gets there.",
            slip(patience_by_hand, "keeps", lambda error, **n: np.argmin(error) + 1),
        ),
    ],
    further_mistakes=[
        Mistake(
            "lowest error for the gap",
            "That is the lowest error itself. Subtract it from the error of the kept round.",
            slip(patience_by_hand, "error missed", lambda error, **n: error.min()),
        ),
        Mistake(
            "rounds counted from 0",
            "Your rounds are one too low. They are counted from 1.",
            lambda **n: {
                part: value - (part != "error missed")
                for part, value in patience_by_hand(**n).items()
            },
        ),
        Mistake(
            "gap from the last round",
            "You use the error of the round at which training halts. Use the error of the round "
            "that is kept.",
            slip(
                patience_by_hand,
                "error missed",
                lambda round, error, patience: error[watch(error, patience)[0] - 1] - error.min(),
            ),
        ),
    ],
)


def waits(errors: np.ndarray) -> np.ndarray:
    """The number of rounds from each new best to the next."""
    records = np.flatnonzero(errors < np.minimum.accumulate([np.inf, *errors[:-1]]))
    record_step("Better than every earlier round", {"rounds": records + 1})
    gaps = np.diff(records)
    record_step(
        "From each of these to the next",
        {"rounds with no improvement": gaps - 1, "least patience that gets there": gaps},
    )
    return gaps


def patience_needed(errors: np.ndarray) -> int:
    return waits(errors).max(initial=1)


def bumpy_curve(rng: np.random.Generator, size: int) -> np.ndarray:
    """Shuffled now and then, so that the first or the last round can decide the answer."""
    errors = samples.validation_curve(rng, size + 4)
    return rng.permutation(errors) if size > 4 and rng.random() < 0.5 else errors


PATIENCE_NEEDED = Function(
    name="patience_needed",
    reference=patience_needed,
    inputs=lambda rng, size: {"errors": bumpy_curve(rng, size)},
    mistakes=[
        Mistake(
            "one too few",
            "Your answer is too small by 1. With that patience, training halts just before the "
            "round that would improve.",
            lambda errors: patience_needed(errors) - 1,
        ),
        Mistake(
            "waits after the best counted",
            "You also count the rounds after the lowest error. Those do not matter, because the "
            "best round has already been found.",
            lambda errors: patience_needed(np.append(errors, -np.inf)),
        ),
        Mistake(
            "count never reset",
            "You add up all the rounds without an improvement. Each improvement resets the count, "
            "so only the longest wait matters.",
            lambda errors: np.sum(waits(errors) - 1) + 1,
        ),
        Mistake(
            "last round left out",
            "Your answer is wrong only when the last round has the lowest error. Check that your "
            "loop reaches that round.",
            lambda errors: patience_needed(errors[:-1]),
        ),
        Mistake(
            "only the last wait counted",
            "You look only at the wait just before the lowest error. An earlier one may be longer.",
            lambda errors: [1, *waits(errors)][-1],
        ),
    ],
)


def patience_inputs(rng: np.random.Generator, size: int) -> dict[str, Any] | None:
    X, X_val = samples.rows(rng, size), samples.new_rows(rng, size)
    y, y_val = (2 * rows[:, 0] + rng.integers(1, 30, len(rows)) for rows in (X, X_val))
    rate, max_rounds = rng.choice([0.5, 0.8]), int(rng.integers(4, 12))
    # Rounding would decide between two rounds with the same error, unless nothing is rounded.
    errors = [error for error, _ in rounds(X, y, X_val, y_val, fit_stump, rate, max_rounds)]
    if size == 8 and rng.random() < 0.25:  # round 1 fits exactly, and the later ones all tie
        y, rate = np.where(X[:, 0] <= X[3, 0], y[0], y[0] + 8), 1.0
    elif np.diff(np.sort(errors)).min() < 1e-6:
        return None
    return {
        **{"X": X, "y": y, "X_val": X_val, "y_val": y_val, "fit_learner": fit_stump, "rate": rate},
        **{"patience": int(rng.integers(2, 4)), "max_rounds": max_rounds},
        "X_new": samples.new_rows(rng, size)[1:-1],
    }


def rounds(
    X: np.ndarray,
    y: np.ndarray,
    X_val: np.ndarray,
    y_val: np.ndarray,
    fit_learner: Fit,
    rate: float,
    max_rounds: int,
) -> Iterator[tuple[float, Model]]:
    """The validation error and the new learner, fitted only when the next round is asked for."""
    F, F_val = Constant(y.mean())(X), Constant(y.mean())(X_val)
    record_step("Start", {"F": y.mean()})
    for m in range(1, max_rounds + 1):
        h = fit_learner(X, y - F)
        F, F_val = F + rate * h(X), F_val + rate * h(X_val)
        record_step(f"Learner {m} is added", {"F on X_val": F_val})
        yield np.mean((y_val - F_val) ** 2), h


def boost_with_patience(
    X: np.ndarray,
    y: np.ndarray,
    X_val: np.ndarray,
    y_val: np.ndarray,
    fit_learner: Fit,
    rate: float,
    patience: int,
    max_rounds: int,
    *,
    count: Callable[[int, int], int] = lambda halted, kept: kept,
    **slips: Any,
) -> Model:
    learners = []

    def errors() -> Iterator[float]:
        for error, h in rounds(X, y, X_val, y_val, fit_learner, rate, max_rounds):
            learners.append(h)
            yield error

    halted, kept = watch(errors(), patience, **slips)
    n_kept = count(halted, kept)
    record_step("End", {"rounds run": halted, "learners kept for new rows": n_kept})
    return WeightedSum(y.mean(), learners[:n_kept], [rate] * n_kept)


def with_patience(change: Callable[[int], int]) -> Callable[..., Model]:
    return lambda X, y, X_val, y_val, fit, rate, patience, max_rounds: boost_with_patience(
        X, y, X_val, y_val, fit, rate, change(patience), max_rounds
    )


def fits_and_predictions(function: Callable[..., Any], /, **inputs: Any) -> dict[str, Any]:
    """A probe that also counts the rounds: early stopping has to stop."""
    fit_learner, fitted = inputs["fit_learner"], []

    def counted(X: np.ndarray, y: np.ndarray) -> Model:
        fitted.append(X)
        return fit_learner(X, y)

    inputs["fit_learner"] = counted
    predictions = model_predictions(function, **inputs)
    return predictions | {"rounds run": len(fitted)}


def draw_kept_error(axes: "Axes", inputs: dict[str, Any], expected: Result, got: Result) -> None:
    X, y, X_val, y_val, fit_learner, rate, _, max_rounds, _ = inputs.values()
    errors = [error for error, _ in rounds(X, y, X_val, y_val, fit_learner, rate, max_rounds)]
    axes.plot(range(1, max_rounds + 1), errors, marker="o", label="if never halted", **DATA)
    for model, style in ((expected, EXPECTED), (got, YOURS)):
        axes.axhline(np.mean((y_val - model(X_new=X_val)) ** 2), **style)
    axes.locator_params(axis="x", integer=True)
    axes.set(xlabel="round", ylabel="validation error")


BOOST_WITH_PATIENCE = Function(
    name="boost_with_patience",
    reference=boost_with_patience,
    inputs=patience_inputs,
    probe=fits_and_predictions,
    drawing=draw_kept_error,
    points=3,
    mistakes=[
        Mistake(
            "last round instead of best",
            "You halt at the right time, but your model keeps all the learners. Drop those after "
            "the best round.",
            partial(boost_with_patience, count=lambda halted, kept: halted),
        ),
        Mistake(
            "no roll-back at max_rounds",
            "You roll back when the patience runs out. You must also roll back when `max_rounds` "
            "ends the training.",
            lambda *given: boost_with_patience(
                *given, count=lambda halted, kept: kept if halted - kept == given[6] else halted
            ),
        ),
        Mistake(
            "argmin without + 1",
            "You roll back one learner too far. The best round's own learner belongs in the model.",
            partial(boost_with_patience, count=lambda halted, kept: kept - 1),
        ),
        Mistake(
            "training error watched",
            "You watch the training error, which falls in every round. Watch the error on `X_val` "
            "and `y_val`.",
            lambda X, y, X_val, y_val, *rest: boost_with_patience(X, y, X, y, *rest),
        ),
        Mistake(
            "waits one round too long",
            "Halt as soon as the count reaches `patience`, not when it passes it.",
            with_patience(lambda patience: patience + 1),
        ),
        Mistake(
            "never halts",
            "You always run all `max_rounds` rounds. Leave the loop as soon as the patience runs "
            "out.",
            with_patience(lambda patience: 1_000),
        ),
        Mistake(
            "count never reset",
            "You count every round without an improvement so far. Each improvement must reset the "
            "count to zero.",
            partial(boost_with_patience, resets=False),
        ),
        Mistake(
            "compared with the previous round",
            "You compare each round with the round before it. An improvement has to beat the best "
            "error so far.",
            partial(boost_with_patience, bar=previous_round),
        ),
        Mistake(
            "tie taken for an improvement",
            "A round that only equals the best error is not an improvement, so it counts towards "
            "halting.",
            partial(boost_with_patience, tol=-1e-9),
        ),
        Mistake(
            "round 1 not always an improvement",
            "You compare round 1 with the starting constant. By our rule, round 1 always counts "
            "as an improvement.",
            lambda X, y, X_val, y_val, *rest: boost_with_patience(
                X, y, X_val, y_val, *rest, best=np.mean((y_val - y.mean()) ** 2)
            ),
        ),
        Mistake(
            "patience always subtracted",
            "You always drop the last `patience` learners. If `max_rounds` ends the training, the "
            "best round can be later than that. Record the best round, and keep the learners up "
            "to it.",
            lambda *given: boost_with_patience(
                *given, count=lambda halted, kept: halted - given[6]
            ),
        ),
    ],
)


def tolerance_inputs(rng: np.random.Generator, size: int) -> dict[str, Any]:
    # The errors are whole, so a decrease can be exactly as large as `tol` with no rounding.
    errors = 80.0 + np.cumsum(rng.integers(-3, 2, size + 6))
    return {"errors": errors, "patience": int(rng.integers(2, 5)), "tol": rng.choice([1.5, 2.0])}


def stopping_round(errors: np.ndarray, patience: int, tol: float, **slips: Any) -> int:
    return watch(errors, patience, tol, **slips)[0]


STOPPING_ROUND = Function(
    name="stopping_round",
    reference=stopping_round,
    inputs=tolerance_inputs,
    planted=partial(stopping_round, resets=False, bar=min),
    drawing=chosen_round,
    mistakes=[
        Mistake(
            "count never reset",
            "You have fixed one bug. `waited` still never goes back to zero. It should do so "
            "after each improvement.",
            partial(stopping_round, resets=False),
        ),
        Mistake(
            "small decreases update the best",
            "You have fixed one bug. `best` still moves after a decrease that is too small to "
            "count. Update it only after an improvement, so that small decreases can add up to "
            "more than `tol`.",
            partial(stopping_round, bar=min),
        ),
        Mistake(
            "tol ignored",
            "Any decrease now counts as an improvement. The decrease has to be larger than `tol`.",
            lambda errors, patience, tol: stopping_round(errors, patience, 0),
        ),
        Mistake(
            "exactly tol taken for an improvement",
            "A decrease of exactly `tol` is not an improvement. The decrease has to be larger.",
            lambda errors, patience, tol: stopping_round(errors, patience, tol - 1e-9),
        ),
        Mistake(
            "no round improves",
            "In your function, no round after the first ever counts as an improvement. `tol` is "
            "an amount of error, and not a fraction: subtract it from the best error.",
            lambda errors, patience, tol: patience + 1,
        ),
    ],
)

EXERCISES = [PATIENCE_BY_HAND, PATIENCE_NEEDED, BOOST_WITH_PATIENCE, STOPPING_ROUND]
