"""The boosting loop. Every estimator in the course, whatever its loss or learner, runs this one."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Protocol

from gbcourse.arrays import Floats, Weights
from gbcourse.losses import Loss


@dataclass(frozen=True)
class Sample:
    """Some rows, and the loss by which predictions for them are judged."""

    X: Floats
    y: Floats
    weight: Weights
    loss: Loss


class Learner(Protocol):
    """Something that can imitate pseudo-residuals (see `learners.py`)."""

    def fit(self, r: Floats, loss: Loss, F: Floats, m: int) -> tuple[list[Any], Floats]:
        """Fit round m's models (one per column of r) to r, and size their step for the loss.

        Returns the models and what they predict for the training rows.
        """


def boost(
    train: Sample, F: Floats, learner: Learner, rate: float, rounds: range
) -> Iterator[tuple[list[Any], Floats]]:
    """Improve the training scores F, yielding each round's models and the new F."""
    for m in rounds:
        loss = train.loss.for_round(train.y, F, train.weight)
        r = -loss.gradient(train.y, F)  # which way should each row move?
        models, move = learner.fit(r, loss, F, m)  # imitate that, and find how far to go
        F = F + rate * move  # go part of the way
        yield models, F
