"""The scikit-learn faces of the algorithm: they check input, then hand it to the tree and loop."""

from gbcourse.estimators.classifier import BoostedClassifier
from gbcourse.estimators.ranker import BoostedRanker
from gbcourse.estimators.regression_tree import RegressionTree
from gbcourse.estimators.regressor import BoostedRegressor

__all__ = ["BoostedClassifier", "BoostedRanker", "BoostedRegressor", "RegressionTree"]
