"""Checks for homework 14."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from gbcourse.checks import Dice, Function, Mistake, Pencil, record_step, samples, slip
from gbcourse.checks.learners import Fit, Model
from gbcourse.checks.running import returned_parts

TITLE = "Rare classes"

APPROVE, REVIEW, REFUSE = 0, 1, 2


def deal_payments(dice: Dice) -> dict[str, Any] | None:
    p = np.sort(dice.distinct(2, 70, 12))[::-1] / 100
    y = (dice.integers(0, 80, 12) < 100 * p).astype(int)
    fee, loss = dice.integer(6, 19), 10 * dice.integer(3, 8)
    alarm = p > fee / loss
    every_outcome_occurs = len(set(zip(alarm, y, strict=True))) == 4
    if not every_outcome_occurs or y.sum() > 5 or np.abs(p - fee / loss).min() < 0.011:
        return None
    return {"p": p, "y": y, "fee": fee, "loss": loss}


def alarms_by_hand(
    p: np.ndarray,
    y: np.ndarray,
    fee: int,
    loss: int,
    threshold: Callable[[int, int], float] = lambda fee, loss: fee / loss,
    true_alarms_free: bool = False,
) -> dict[str, Any]:
    alarm = p > threshold(fee, loss)
    caught = y[alarm].sum()
    return {
        "threshold": threshold(fee, loss),
        "precision": caught / max(alarm.sum(), 1),
        "recall": caught / y.sum(),
        "cost": fee * (alarm.sum() - true_alarms_free * caught) + loss * (y.sum() - caught),
    }


def ratios_swapped(**numbers: Any) -> dict[str, Any]:
    right = alarms_by_hand(**numbers)
    return right | {"precision": right["recall"], "recall": right["precision"]}


ALARMS_BY_HAND = Pencil(
    name="alarms_by_hand",
    deal=deal_payments,
    reference=alarms_by_hand,
    mistakes=[
        Mistake(
            "the lesson's formula",
            "That formula is for alarms that cost nothing when they are right. Write down the "
            "expected cost of each decision afresh.",
            partial(alarms_by_hand, threshold=lambda fee, loss: fee / (fee + loss)),
        ),
        Mistake(
            "threshold of one half",
            "A payment need not be likely to be a fraud to be worth checking. Let the costs say.",
            partial(alarms_by_hand, threshold=lambda fee, loss: 0.5),
        ),
        Mistake(
            "threshold from the wrong end",
            "Your threshold rises as a miss gets dearer. Should you then check fewer payments?",
            partial(alarms_by_hand, threshold=lambda fee, loss: 1 - fee / loss),
        ),
        Mistake(
            "precision and recall swapped",
            "Both count the frauds caught. Which of them is a share of the alarms?",
            ratios_swapped,
        ),
        Mistake(
            "accuracy for precision",
            "You count every right decision. Precision looks only at the alarms.",
            slip(
                alarms_by_hand, "precision", lambda p, y, fee, loss: np.mean((p > fee / loss) == y)
            ),
        ),
        Mistake(
            "true alarms not charged",
            "You pay for the false alarms alone. Someone had to check the other alarms too.",
            partial(alarms_by_hand, true_alarms_free=True),
        ),
        Mistake(
            "expected cost",
            "That is the cost that the model expects. You know how each payment turned out.",
            slip(alarms_by_hand, "cost", lambda p, y, fee, loss: np.minimum(fee, p * loss).sum()),
        ),
    ],
)


def money_caught(
    y: np.ndarray,
    p: np.ndarray,
    amount: np.ndarray,
    least: float,
    enough: Callable[[float, float], bool] = np.greater_equal,
    raises_alarm: Callable[[np.ndarray, float], np.ndarray] = np.greater_equal,
    gives_up: bool = False,
    precision_in_money: bool = False,
    pick: Callable[[list[float]], float] = max,
) -> float:
    weight, shares = amount if precision_in_money else np.ones(len(y)), []
    for threshold in np.unique(p)[::-1]:
        if not (alarm := raises_alarm(p, threshold)).any():
            continue
        precision = np.average(y[alarm], weights=weight[alarm])
        values = {"alarms": alarm.sum(), "precision": precision}
        if enough(precision, least):
            caught = y[alarm] @ amount[alarm]
            shares.append(caught / (y @ amount))
            record_step(f"Alarm if p >= {threshold:g}", values | {"money caught": caught})
        else:
            record_step(f"Alarm if p >= {threshold:g}", values | {"precise enough": "no"})
            if gives_up:
                break
    record_step("All the frauds", {"money": y @ amount})
    return pick(shares) if shares else 0.0


def ties_parted(
    y: np.ndarray, p: np.ndarray, amount: np.ndarray, least: float, first_on_top: bool
) -> float:
    nudge = 1e-9 * np.arange(len(p))
    return money_caught(y, p - nudge if first_on_top else p + nudge, amount, least)


def scored_payments(rng: np.random.Generator, size: int) -> dict[str, Any] | None:
    p = rng.integers(1, 10, size) / 10
    y = (rng.random(size) < 0.2 + p / 2).astype(int)
    amount = 10.0 * rng.integers(1, 10, size)
    # Floats hold these exactly, so rounding cannot decide whether a precision reaches one.
    least = rng.choice([0.25, 0.5, 0.5, 0.625, 0.75, 1.0])
    return {"y": y, "p": p, "amount": amount, "least": least} if 0 < y.sum() < size else None


TIES_PARTED = "You stop between payments that have the same p. No threshold can do that"

MONEY_CAUGHT = Function(
    name="money_caught",
    reference=money_caught,
    inputs=scored_payments,
    mistakes=[
        Mistake(
            "stops at the first dip",
            "You give up once the precision is too low. Does it only ever fall as the threshold "
            "comes down?",
            partial(money_caught, gives_up=True),
        ),
        Mistake(
            "ties parted, first row on top",
            f"{TIES_PARTED}, and it favours whichever comes first in the table.",
            partial(ties_parted, first_on_top=True),
        ),
        Mistake(
            "ties parted, last row on top",
            f"{TIES_PARTED}, and it favours whichever comes last in the table.",
            partial(ties_parted, first_on_top=False),
        ),
        Mistake(
            "exactly enough refused",
            "You pass over a threshold whose precision is exactly `least`. That is good enough.",
            partial(money_caught, enough=np.greater),
        ),
        Mistake(
            "lowest threshold not tried",
            "None of your thresholds raises the alarm for every payment, and that may be allowed.",
            partial(money_caught, raises_alarm=np.greater),
        ),
        Mistake(
            "frauds counted, not money",
            "That is the plain recall. A large fraud should count for more than a small one.",
            lambda y, p, amount, least: money_caught(y, p, np.ones(len(y)), least),
        ),
        Mistake(
            "precision in money",
            "Your precision depends on the amounts. A false alarm wastes the same time whatever "
            "its size.",
            partial(money_caught, precision_in_money=True),
        ),
        Mistake(
            "share of all the money",
            "You have the right alarms. What would your share be if they caught every fraud?",
            lambda y, p, amount, least: (
                money_caught(y, p, amount, least) * (y @ amount) / amount.sum()
            ),
        ),
        Mistake(
            "first threshold that will do",
            "You take the highest threshold that is precise enough. A lower one may be so too.",
            partial(money_caught, pick=min),
        ),
    ],
)


def best_actions(
    p: np.ndarray,
    amount: np.ndarray,
    margin: float,
    fee: float,
    capacity: int,
    urgency: Callable[..., np.ndarray] = lambda saving, **_: saving,
    unreviewed: Callable[[np.ndarray, np.ndarray], np.ndarray] = np.minimum,
    least_saving: float = 0.0,
    refusal_always_costs: bool = False,
    threshold: float | None = None,
) -> np.ndarray:
    lending = p * amount
    refusing = (1 if refusal_always_costs else 1 - p) * margin * amount
    refused = refusing < lending if threshold is None else p > threshold
    actions = np.where(refused, REFUSE, APPROVE)
    saving = unreviewed(lending, refusing) - fee
    queue = np.argsort(-urgency(saving=saving, p=p, amount=amount), kind="stable")
    worth_a_review = queue[saving[queue] > least_saving]
    record_step("Expected cost", {"if approved": lending, "if refused": refusing})
    record_step("With no reviews", {"actions": actions, "costs": np.minimum(lending, refusing)})
    record_step(
        "Reviews", {"what each would save": saving, "loans worth one, best first": worth_a_review}
    )
    actions[worth_a_review[:capacity]] = REVIEW
    return actions


def applications(rng: np.random.Generator, size: int) -> dict[str, Any] | None:
    p = rng.choice(np.arange(1, 80), size, replace=False) / 100
    unit = 1.0 if size in (6, 20) else 100.0  # a saving counts, however small
    amount = unit * rng.choice(np.arange(1, 4 * size), size, replace=False)
    margin, fee = rng.choice([0.2, 0.3, 0.5]), unit * rng.integers(1, size + 1) / 5
    # No two of the costs that an answer might compare may tie.
    costs = np.concatenate([[fee], p * amount, (1 - p) * margin * amount])
    if np.diff(np.sort(costs)).min() < 1e-6 or np.isclose(p, margin).any():
        return None
    capacity = size + 1 if size == 12 else int(rng.integers(size // 2 + 2))
    return {"p": p, "amount": amount, "margin": margin, "fee": fee, "capacity": capacity}


BEST_ACTIONS = Function(
    name="best_actions",
    reference=best_actions,
    inputs=applications,
    points=3,
    mistakes=[
        Mistake(
            "capacity ignored",
            "Each loan has its cheapest action, but the team cannot review so many.",
            lambda p, amount, margin, fee, capacity: best_actions(p, amount, margin, fee, len(p)),
        ),
        Mistake(
            "no capacity taken for no limit",
            "Right unless `capacity` is 0. What does a slice such as `[-0:]` hold?",
            lambda p, amount, margin, fee, capacity: best_actions(
                p, amount, margin, fee, capacity or len(p)
            ),
        ),
        Mistake(
            "riskiest reviewed first",
            "Your reviews go to the highest p. How much does it save to review a loan that you "
            "are all but sure to refuse?",
            partial(best_actions, urgency=lambda p, **_: p),
        ),
        Mistake(
            "largest reviewed first",
            "Your reviews go to the largest loans. A large loan may still be an easy decision.",
            partial(best_actions, urgency=lambda amount, **_: amount),
        ),
        Mistake(
            "first come, first reviewed",
            "Your reviews go to the first loans that are worth one. A later loan may need it more.",
            partial(best_actions, urgency=lambda p, **_: np.zeros(len(p))),
        ),
        Mistake(
            "least useful reviewed first",
            "Your reviews go where they do the least good. Which way does your sort run?",
            partial(best_actions, urgency=lambda saving, **_: -saving),
        ),
        Mistake(
            "review compared with approving",
            "You value a review as if the loan would otherwise be approved. Would it, always?",
            partial(best_actions, unreviewed=lambda lending, refusing: lending),
        ),
        Mistake(
            "reviews that do not pay",
            "You use up the capacity even when a review costs more than it saves.",
            partial(best_actions, least_saving=-np.inf),
        ),
        Mistake(
            "every refusal charged",
            "You charge the lost interest for every refusal. A bad loan would not have paid it.",
            partial(best_actions, refusal_always_costs=True),
        ),
        Mistake(
            "threshold of one half",
            "The reviews are right. Of the rest, you refuse only loans that are more likely bad "
            "than good. Are the two mistakes equally dear?",
            partial(best_actions, threshold=0.5),
        ),
    ],
)


def fit_neighbours(X: np.ndarray, y: np.ndarray) -> Model:
    """The share of positives among the training rows whose first feature is within 2 of a row's.

    The order of the rows makes no difference, so an answer may put its copies anywhere.
    """
    known, labels = np.array(X)[:, 0], np.array(y)

    def model(X_new: np.ndarray) -> np.ndarray:
        near = np.abs(np.asarray(X_new)[:, :1] - known) <= 2
        return near @ labels / np.maximum(near.sum(axis=1), 1)

    return model


def oversampling_inputs(rng: np.random.Generator, size: int) -> dict[str, Any]:
    return {
        "X": rng.permutation(samples.rows(rng, size)),
        "y": (rng.permutation(size) < 2 + size // 8).astype(int),
        "fit_learner": fit_neighbours,
        "copies": int(rng.integers(2, 5)),
        "n_folds": int(rng.integers(2, 4)),
    }


def oversampled_counts(
    X: np.ndarray,
    y: np.ndarray,
    fit_learner: Fit,
    copies: int,
    n_folds: int,
    copies_dealt: bool = False,
    copies_counted: bool = False,
) -> tuple[int, int]:
    """`copies_dealt` and `copies_counted` switch on the two planted bugs."""
    rows = np.repeat(np.arange(len(y)), np.where(y == 1, copies, 1))
    fold = (np.arange(len(rows)) if copies_dealt else rows) % n_folds
    alarms: list[int] = []
    for k in range(n_folds):
        train, held_out = rows[fold != k], rows[fold == k]
        held_out = held_out if copies_counted else np.unique(held_out)
        p = fit_learner(X[train], y[train])(X[held_out])
        alarms.extend(held_out[p > 0.5])
        record_step(
            f"Fold {k}",
            {"training rows": train, "held-out rows": held_out, "their probabilities": p},
        )
    record_step("Alarms", {"rows": alarms, "their y": y[alarms]})
    caught = int(y[alarms].sum())
    return caught, len(alarms) - caught


OVERSAMPLED_COUNTS = Function(
    name="oversampled_counts",
    reference=oversampled_counts,
    inputs=oversampling_inputs,
    probe=returned_parts("caught", "false alarms"),
    planted=partial(oversampled_counts, copies_dealt=True, copies_counted=True),
    mistakes=[
        Mistake(
            "copies in several folds",
            "One bug down. Print `train` and `held_out` for one fold. Is any row in both?",
            partial(oversampled_counts, copies_dealt=True),
        ),
        Mistake(
            "held-out copies counted",
            "One bug down. Nothing leaks now, but can you catch more frauds than there are?",
            partial(oversampled_counts, copies_counted=True),
        ),
        Mistake(
            "oversampling removed",
            "Those are honest counts for another model. Training should keep its copies.",
            lambda X, y, fit_learner, copies, n_folds: oversampled_counts(
                X, y, fit_learner, 1, n_folds
            ),
        ),
    ],
)

EXERCISES = [ALARMS_BY_HAND, MONEY_CAUGHT, BEST_ACTIONS, OVERSAMPLED_COUNTS]
