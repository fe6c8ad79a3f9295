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
            "You used the lesson's formula, in which a true alarm costs nothing. Here every alarm "
            "costs the fee. Compare that with the expected cost of raising no alarm.",
            partial(alarms_by_hand, threshold=lambda fee, loss: fee / (fee + loss)),
        ),
        Mistake(
            "threshold of one half",
            "A threshold of one half ignores the costs. Find the p at which an alarm and no alarm "
            "have the same expected cost.",
            partial(alarms_by_hand, threshold=lambda fee, loss: 0.5),
        ),
        Mistake(
            "threshold from the wrong end",
            "Your threshold is 1 minus the right one. The more a missed fraud costs, the lower "
            "the threshold should be.",
            partial(alarms_by_hand, threshold=lambda fee, loss: 1 - fee / loss),
        ),
        Mistake(
            "precision and recall swapped",
            "You have swapped precision and recall. Precision is a share of the alarms, and "
            "recall is a share of the frauds.",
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
            "That is the expected cost, computed from p. Use y to compute the cost of what really "
            "happened.",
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


def ties_separated(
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


TIES_SEPARATED = "You separate payments that have the same p, which no threshold can do"

MONEY_CAUGHT = Function(
    name="money_caught",
    reference=money_caught,
    inputs=scored_payments,
    mistakes=[
        Mistake(
            "stops at the first dip",
            "You stop at the first threshold whose precision is too low. But precision can rise "
            "again at a lower threshold, so try them all.",
            partial(money_caught, gives_up=True),
        ),
        Mistake(
            "ties separated, first row on top",
            f"{TIES_SEPARATED}. You favour whichever comes first in the table.",
            partial(ties_separated, first_on_top=True),
        ),
        Mistake(
            "ties separated, last row on top",
            f"{TIES_SEPARATED}. You favour whichever comes last in the table.",
            partial(ties_separated, first_on_top=False),
        ),
        Mistake(
            "exactly enough refused",
            "You reject a threshold whose precision is exactly `least`. That precision is good "
            "enough.",
            partial(money_caught, enough=np.greater),
        ),
        Mistake(
            "lowest threshold not tried",
            "You never try a threshold so low that every payment raises the alarm. Try that one "
            "too.",
            partial(money_caught, raises_alarm=np.greater),
        ),
        Mistake(
            "frauds counted, not money",
            "That is the plain recall. A large fraud should count for more than a small one.",
            lambda y, p, amount, least: money_caught(y, p, np.ones(len(y)), least),
        ),
        Mistake(
            "precision in money",
            "Your precision is weighted by the amounts. It should count each alarm once, whatever "
            "its amount.",
            partial(money_caught, precision_in_money=True),
        ),
        Mistake(
            "share of all the money",
            "You have the right alarms, but you divide by the money in all the payments. Divide "
            "by the money in the frauds.",
            lambda y, p, amount, least: (
                money_caught(y, p, amount, least) * (y @ amount) / amount.sum()
            ),
        ),
        Mistake(
            "first threshold that will do",
            "You take the highest threshold that is precise enough. A lower one may also be "
            "precise enough, and catch more money.",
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
        "Reviews", {"what each would save": saving, "loans that save, best first": worth_a_review}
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
            "You give each loan its cheapest action, but that takes more than `capacity` reviews.",
            lambda p, amount, margin, fee, capacity: best_actions(p, amount, margin, fee, len(p)),
        ),
        Mistake(
            "no capacity taken for no limit",
            "Your answer is right unless `capacity` is 0. Note that a slice such as `[-0:]` holds "
            "the whole array.",
            lambda p, amount, margin, fee, capacity: best_actions(
                p, amount, margin, fee, capacity or len(p)
            ),
        ),
        Mistake(
            "riskiest reviewed first",
            "You review the loans with the highest p. But a review saves little on a loan that "
            "you would almost surely refuse. Review the loans on which it saves most.",
            partial(best_actions, urgency=lambda p, **_: p),
        ),
        Mistake(
            "largest reviewed first",
            "You review the largest loans. But a large loan may still be an easy decision. Review "
            "the loans on which a review saves most.",
            partial(best_actions, urgency=lambda amount, **_: amount),
        ),
        Mistake(
            "first come, first reviewed",
            "You review the first loans on which a review saves anything. A later loan may save "
            "more, so sort the loans by their savings.",
            partial(best_actions, urgency=lambda p, **_: np.zeros(len(p))),
        ),
        Mistake(
            "least useful reviewed first",
            "You review the loans on which a review saves least. Sort in the other direction.",
            partial(best_actions, urgency=lambda saving, **_: -saving),
        ),
        Mistake(
            "review compared with approving",
            "You compare a review only with approving the loan. Compare it with the cheaper of "
            "approving and refusing.",
            partial(best_actions, unreviewed=lambda lending, refusing: lending),
        ),
        Mistake(
            "reviews that do not pay",
            "You use up the capacity even when a review costs more than it saves.",
            partial(best_actions, least_saving=-np.inf),
        ),
        Mistake(
            "every refusal charged",
            "You charge the lost interest for every refusal. It is lost only if the loan is good, "
            "which has the probability 1 - p.",
            partial(best_actions, refusal_always_costs=True),
        ),
        Mistake(
            "threshold of one half",
            "Your reviews are right, but you refuse the other loans only when p is above one "
            "half. Compare the expected costs of approving and refusing instead.",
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
            "You have fixed one bug. Copies of one fraud can still land in different folds, so a "
            "held-out row is also trained on. Put every copy in its original row's fold.",
            partial(oversampled_counts, copies_dealt=True),
        ),
        Mistake(
            "held-out copies counted",
            "You have fixed one bug. You still count a held-out fraud once for each of its "
            "copies. Count each held-out row once.",
            partial(oversampled_counts, copies_counted=True),
        ),
        Mistake(
            "oversampling removed",
            "You have removed the oversampling altogether. The training rows should keep their "
            "copies.",
            lambda X, y, fit_learner, copies, n_folds: oversampled_counts(
                X, y, fit_learner, 1, n_folds
            ),
        ),
    ],
)

EXERCISES = [ALARMS_BY_HAND, MONEY_CAUGHT, BEST_ACTIONS, OVERSAMPLED_COUNTS]
