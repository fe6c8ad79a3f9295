"""The references that students are marked against agree with scikit-learn."""

import numpy as np
import pytest
from homework_kit import answer, solution
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.tree import DecisionTreeRegressor

from gbcourse.checks.learners import boost, find_split, fit_stump, fit_tree


def table(seed, n_rows):
    rng = np.random.default_rng(seed)
    X = rng.integers(0, 50, (n_rows, 3)).astype(float)
    return X, np.sin(X[:, 0] / 8) * X[:, 1] + rng.normal(size=n_rows)


@pytest.mark.parametrize("depth", [1, 2, 5])
@pytest.mark.parametrize("seed", range(3))
def test_the_homework_tree_equals_scikit_learns_on_its_training_rows(seed, depth):
    X, y = table(seed, 60)
    theirs = DecisionTreeRegressor(max_depth=depth, random_state=0).fit(X, y)
    np.testing.assert_allclose(fit_tree(X, y, depth)(X), theirs.predict(X), atol=1e-8)


def test_the_homework_loop_equals_scikit_learns_on_new_rows():
    (X, y), (X_new, _) = table(0, 200), table(1, 200)
    theirs = GradientBoostingRegressor(max_depth=1, n_estimators=30, random_state=0).fit(X, y)
    ours = boost(X, y, fit_stump, [0.1] * 30)
    np.testing.assert_allclose(ours(X_new), theirs.predict(X_new), atol=1e-8)


def test_the_booster_that_a_student_builds_equals_scikit_learns_with_several_features():
    name = "06_worked_age_example"
    own = answer(name, solution(name, "grow_tree") + "\n" + solution(name, "MyBooster"))
    X, y = table(0, 100)
    model = own["MyBooster"](lambda X, r: own["grow_tree"](X, r, 3, find_split), 30, 0.1)
    theirs = GradientBoostingRegressor(n_estimators=30, random_state=0).fit(X, y)
    np.testing.assert_allclose(model.fit(X, y).predict(X), theirs.predict(X), atol=1e-8)
