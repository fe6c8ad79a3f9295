"""When to stop boosting, which round to keep, and which rows to validate on (lesson 04)."""

from dataclasses import dataclass, field
from math import inf

import numpy as np

from gbcourse._numerics.arrays import Mask


@dataclass
class Stopping:
    """Record the scores of each round, and apply the loss threshold and early stopping."""

    loss_threshold: float | None
    patience: int | None
    tol: float
    train_scores: list[float] = field(default_factory=list)
    validation_scores: list[float] = field(default_factory=list)
    latest_train_score: float = inf
    score_to_beat: float = inf
    rounds_since_improvement: int = 0

    def record(self, train_score: float, validation_score: float | None = None) -> None:
        """Note how the latest round did."""
        self.train_scores.append(train_score)
        self.latest_train_score = train_score
        if validation_score is not None:
            self.validation_scores.append(validation_score)
            if validation_score < self.score_to_beat - self.tol:
                self.score_to_beat, self.rounds_since_improvement = validation_score, 0
            else:
                self.rounds_since_improvement += 1

    def should_stop(self) -> bool:
        """Is the training loss low enough, or has patience run out?"""
        if self.patience is not None and self.rounds_since_improvement >= self.patience:
            return True
        return self.loss_threshold is not None and self.latest_train_score < self.loss_threshold

    def rounds_to_keep(self) -> int:
        """Up to the best validation score under early stopping; otherwise all of them."""
        if self.patience is None:
            return len(self.train_scores)
        return int(np.nanargmin(self.validation_scores)) + 1


def hold_out_rows(strata: np.ndarray, fraction: float, seed: int, unit: str = "row") -> Mask:
    """Mark `fraction` of each stratum (rounded up) for validation, but never a whole stratum.

    scikit-learn's stratified split refuses a class with one row, and can leave a rare class out
    of the training rows. Here such a class simply stays in training.
    """
    shuffled = np.random.default_rng(seed).permutation(len(strata))
    held_out = np.zeros(len(strata), dtype=bool)
    for stratum in np.unique(strata):
        rows = shuffled[strata[shuffled] == stratum]
        count = int(np.ceil(fraction * len(rows) - 1e-9))
        held_out[rows[: min(count, len(rows) - 1)]] = True
    if not held_out.any():
        raise ValueError(
            f"Early stopping (n_iter_no_change) needs a {unit} to hold out, but every "
            f"{unit} is needed for training (n_samples={len(strata)}, counting each {unit} once). "
            "Pass validation rows to fit, or more data."
        )
    return held_out
