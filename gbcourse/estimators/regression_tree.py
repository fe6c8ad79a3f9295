"""One regression tree as a scikit-learn estimator."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from gbcourse._numerics.arrays import Floats, Indices, weighted
from gbcourse.ensemble import gain_importances
from gbcourse.estimators import inputs
from gbcourse.estimators.settings import check_parameters, draw_seed, tree_fitter


@dataclass(kw_only=True, repr=False, eq=False)
class RegressionTree(RegressorMixin, BaseEstimator):
    """A tree that splits where squared error falls most, and predicts the mean in each leaf.

    Parameters
    ----------
    max_depth : int or None, default=None
        The most splits between the root and a leaf. 1 makes a stump; None sets no limit.
    min_samples_split : int or float, default=2
        The fewest rows that a node needs to be split. A float is a share of all rows.
    min_samples_leaf : int or float, default=1
        The fewest rows in a leaf. A float is a share of all rows.
    max_features : int, float, "sqrt", "log2" or None, default=None
        How many features, drawn at random, each node may choose from. None means all.
    max_bins : int or None, default=None
        Split only between this many bins of each feature. None tries every split.
    random_state : int, RandomState or None, default=None
        Seeds the draws of `max_features`. Nothing else is random.

    Attributes
    ----------
    tree_ : gbcourse.tree.Tree
        The fitted tree.
    feature_importances_ : ndarray of shape (features,)
        Each feature's share of the total gain; all 0 if the tree has no split.
    """

    max_depth: int | None = None
    min_samples_split: float = 2
    min_samples_leaf: float = 1
    max_features: float | str | None = None
    max_bins: int | None = None
    random_state: Any = None

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Grow the tree on X, of shape (rows, features), and the targets y."""
        check_parameters(self)
        with inputs.restore_on_failure(self):
            table = inputs.check_features(self, X, reset=True)
            target = inputs.check_target(y, len(table), numeric=True)
            table, target, weight = inputs.drop_zero_weights(table, target, sample_weight)
            seed = draw_seed(self.random_state) if self.max_features else 0
            with np.errstate(over="ignore", invalid="ignore"):  # reported below
                g = -weighted(target, weight)
                self.tree_, _ = tree_fitter(self, table).fit(g, weight, keep=None, seed=[seed])
            if not np.isfinite(self.tree_.value).all():
                raise ValueError("y is too large to add up without overflow; rescale it.")
        return self

    def predict(self, X: ArrayLike) -> Floats:
        """The mean of the training targets in each row's leaf."""
        leaves = self.apply(X)
        return np.take(self.tree_.value, leaves)

    def apply(self, X: ArrayLike) -> Indices:
        """The number of each row's leaf."""
        check_is_fitted(self)
        return self.tree_.apply(inputs.check_features(self, X, reset=False))

    @property
    def feature_importances_(self) -> Floats:
        check_is_fitted(self)
        return gain_importances([self.tree_])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
