"""Warm starts: check that a fit can continue the previous one, and pick up where that stopped."""

from typing import Any

from gbcourse._numerics.arrays import Floats
from gbcourse.boosting import Sample
from gbcourse.losses import Loss
from gbcourse.stopping import Stopping


def check_settings(booster: Any) -> None:
    if booster.n_estimators < booster.n_estimators_:
        raise ValueError(
            f"With warm_start=True, n_estimators must be at least the {booster.n_estimators_} "
            f"rounds already fitted. Got {booster.n_estimators}."
        )
    if booster.ensemble_.has_trees != (booster.weak_learner is None):
        raise ValueError("warm_start=True cannot switch between trees and a weak_learner.")


def check_same_loss(old: Loss, new: Loss) -> None:
    def type_and_setting(loss: Loss) -> tuple[str, float | None]:
        inner = getattr(loss, "wrapped", loss)
        return type(inner).__name__, getattr(inner, "alpha", getattr(inner, "delta", None))

    if type_and_setting(new) != type_and_setting(old):
        raise ValueError(
            f"warm_start=True cannot change the loss of a fitted model from {old!r} "
            f"to {new!r}. Set warm_start=False to start again."
        )


def replay(
    booster: Any, stopping: Stopping, train: Sample, F: Floats, validation: Sample | None
) -> None:
    """Tell the stopping rules about the rounds already fitted, whose scores on `train` are F."""
    train_scores = booster.train_score_[: booster.n_estimators_].tolist()
    if validation is None:
        stopping.train_scores = train_scores
    else:  # the validation rows may be new, so score them again
        stages = booster.ensemble_.staged_scores(validation.X)
        for score, F_val in zip(train_scores, stages, strict=True):
            stopping.record(score, validation.score(F_val))
    stopping.latest_train_score = train.score(F)
