"""A course on gradient boosting, and the small booster that it builds."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gbcourse.checks import your_turn as your_turn
    from gbcourse.estimators import (
        BoostedClassifier,
        BoostedRanker,
        BoostedRegressor,
        RegressionTree,
    )

__all__ = ["BoostedClassifier", "BoostedRanker", "BoostedRegressor", "RegressionTree"]


def __getattr__(name: str) -> Any:
    # scikit-learn takes a second to import, and the command line and the checks seldom need it.
    if name in __all__:
        return getattr(import_module("gbcourse.estimators"), name)
    if name == "your_turn":
        return import_module("gbcourse.checks").your_turn
    if name in ("datasets", "explorers", "losses", "plots"):
        return import_module(f"gbcourse.{name}")
    raise AttributeError(f"module 'gbcourse' has no attribute {name!r}")
