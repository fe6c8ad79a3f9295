"""What the explorers draw as their controls move."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.metrics import log_loss, mean_squared_error
from sklearn.tree import DecisionTreeRegressor

from gbcourse import BoostedClassifier, BoostedRanker, BoostedRegressor, datasets, explorers

X, y = datasets.make_parabola(40)
X_val, y_val = datasets.make_parabola(40, seed=1)


def move(explorer, **values):
    for name, value in values.items():
        explorer.controls[name].value = value
    return explorer.drawn


def test_the_cut_explorer_draws_the_leaf_means_and_remembers_errors():
    explorer = explorers.cut([0, 1, 2, 3], [0, 0, 4, 8])
    (_, step), (tried, _) = move(explorer, cut=0.5)
    assert_array_equal(step.get_xydata(), [[0, 0], [0.5, 0], [0.5, 4], [3, 4]])
    assert_array_equal(tried.get_xydata(), [[1.5, 2], [0.5, 8]])
    assert explorer.caption == "Mean squared error 8; your best so far is 2"


def test_the_descent_explorer_halves_the_distance_at_rate_one_half():
    (path,), (losses,) = move(explorers.descent([0, 8], [4, 4]), rate=0.5, steps=2)
    assert_array_equal(path.get_xydata(), [[4, 4], [2, 6], [1, 7]])
    assert_array_equal(losses.get_ydata(), [16, 4, 1])


@pytest.mark.parametrize(("patience", "halt", "kept"), [(1, 3, 2), (2, 6, 4), (3, 7, 7)])
def test_the_patience_explorer_halts_and_rolls_back(patience, halt, kept):
    ((seen, _, dot),) = move(explorers.patience([9, 7, 8, 6, 7, 7, 5]), patience=patience)
    assert (len(seen.get_xdata()), dot.get_xdata()[0]) == (halt, kept)


@pytest.mark.parametrize("kind", [BoostedRegressor, GradientBoostingRegressor])
def test_the_model_explorer_draws_what_a_refit_at_those_settings_gives(kind):
    sliders = {"n_estimators": range(1, 21), "max_depth": [1, 2]}
    explorer = explorers.model(kind(), X, y, X_val, y_val, **sliders)
    (line,), (_, _, validation, dot) = move(explorer, n_estimators=7, max_depth=1)
    refit = GradientBoostingRegressor(n_estimators=7, max_depth=1).fit(X, y)
    error = mean_squared_error(y_val, refit.predict(X_val))
    assert_allclose(line.get_ydata(), refit.predict(line.get_xdata().reshape(-1, 1)))
    assert_allclose(dot.get_xydata(), [[7, error]])
    assert len(validation.get_xdata()) == 20
    assert explorer.caption.endswith(f"validation {error:.4g}")


def test_an_error_off_the_scale_is_pointed_to_and_the_legend_stays_put():
    model = BoostedRegressor(n_estimators=30)
    explorer = explorers.model(model, X, y, X_val, y_val, learning_rate=[0.1, 2.0, 2.2])
    curves = explorer.backdrop.axes[1]
    before = curves.get_legend().get_window_extent().bounds
    marker = move(explorer, learning_rate=2.2)[1][-1]
    assert marker.get_marker() == "^"
    assert marker.get_ydata()[0] < curves.get_ylim()[1]
    assert_allclose(curves.get_legend().get_window_extent().bounds, before)


@pytest.mark.parametrize("rows", [20, 60])
def test_with_several_features_the_model_explorer_draws_each_rows_prediction(rows):
    points, target = datasets.make_xor(rows)
    explorer = explorers.model(DecisionTreeRegressor(), points, target, max_depth=[1, 30])
    assert_allclose(move(explorer, max_depth=30)[0][-1].get_ydata(), target)


def test_the_model_explorer_maps_a_classifier_and_reports_its_log_loss():
    points, target = datasets.make_xor(60)
    labels = np.where(target > 0, "same", "other")
    explorer = explorers.model(BoostedClassifier(), points, labels, n_estimators=[1, 5, 9])
    image = move(explorer, n_estimators=5)[0][0]
    expected = log_loss(
        labels, BoostedClassifier(n_estimators=5).fit(points, labels).predict_proba(points)
    )
    assert explorer.caption == f"Log loss: training {expected:.4g}"
    assert image.get_array().shape == (64, 64, 3)


def test_what_if_holds_the_other_features_where_the_sliders_put_them():
    table = pd.DataFrame({"a": [1.0, 2, 3], "b": [5, 6, 7], "c": [100, 200, 300]})
    explorer = explorers.what_if(lambda T: T.a * T.b + T.c, table, "a", row=1, b=[0, 6, 10])
    assert explorer.controls["b"].value == 6
    assert_array_equal(move(explorer, b=10)[0][0].get_xydata(), [[1, 210], [2, 220], [3, 230]])


def test_the_ranking_explorer_lines_up_grades_by_the_models_scores():
    table, grades, qid = datasets.make_search_results(10, 8)
    ranker = BoostedRanker(n_estimators=5).fit(table, grades, qid=qid)
    explorer = explorers.ranking(ranker, table, grades, qid)
    rows = qid == explorer.controls["query"].value
    assert_array_equal(explorer.drawn[0][-1].get_ydata(), grades[rows])
    order = np.argsort(-ranker.predict(table[rows]), kind="stable")
    assert_array_equal(move(explorer, rounds=5)[0][-1].get_ydata(), grades[rows][order])


def test_moving_back_restores_the_very_same_picture():
    explorer = explorers.model(BoostedRegressor(n_estimators=5), X, y, max_depth=[1, 3])
    opening = bytes(explorer.image.value)
    move(explorer, max_depth=1)
    assert bytes(explorer.image.value) != opening
    move(explorer, max_depth=3)
    assert bytes(explorer.image.value) == opening


def test_a_failed_move_is_shown_and_the_next_one_recovers():
    explorer = explorers.model(BoostedRegressor(n_estimators=5), X, y, max_depth=[0, 2, 3])
    with pytest.raises(ValueError, match="max_depth"):
        move(explorer, max_depth=0)
    assert "max_depth must be" in explorer.widget.children[-1].value
    move(explorer, max_depth=2)
    assert explorer.widget.children[-1].value == ""


def test_an_explorer_displays_as_a_live_view_with_a_picture_behind_it():
    data, _ = explorers.cut(X, y)._repr_mimebundle_()
    assert set(data) == {"application/vnd.jupyter.widget-view+json", "image/png", "text/plain"}
    assert data["text/plain"].startswith("Explorer with sliders for cut")


def test_an_unknown_parameter_is_refused_with_the_known_ones():
    with pytest.raises(ValueError, match=r"max_depth.*Got \['depth'\]"):
        explorers.model(BoostedRegressor(), X, y, depth=[1, 2])
