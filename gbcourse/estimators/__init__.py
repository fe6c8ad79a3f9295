"""The scikit-learn estimators. They check their input, then call the tree and the loop."""

from gbcourse.estimators.classifier import BoostedClassifier
from gbcourse.estimators.ranker import BoostedRanker
from gbcourse.estimators.regression_tree import RegressionTree
from gbcourse.estimators.regressor import BoostedRegressor

__all__ = ["BoostedClassifier", "BoostedRanker", "BoostedRegressor", "RegressionTree"]
