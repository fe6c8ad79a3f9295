"""What the explorers draw as their controls move."""

from base64 import b64decode
from io import BytesIO

import ipywidgets
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from sklearn.compose import make_column_transformer
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.metrics import log_loss, mean_squared_error
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeRegressor

from gbcourse import BoostedClassifier, BoostedRanker, BoostedRegressor, datasets, explorers
from gbcourse.explorers.static_png import static_png

X, y = datasets.make_parabola(40)
X_val, y_val = datasets.make_parabola(40, seed=1)


def move(explorer, **values):
    for name, value in values.items():
        explorer.controls[name].value = value
    return explorer.drawn


def shown_text(explorer):
    return explorer.widget.children[-2].value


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


@pytest.mark.parametrize(("patience", "halt", "kept"), [(1, 3, 2), (2, 6, 4)])
def test_the_patience_explorer_halts_and_rolls_back(patience, halt, kept):
    explorer = explorers.patience([9, 7, 8, 6, 7, 7])
    ((seen, _, dot),) = move(explorer, patience=patience)
    assert (len(seen.get_xdata()), dot.get_xdata()[0]) == (halt, kept)
    assert explorer.caption.startswith(f"Halts at round {halt} ")


def test_the_patience_explorer_says_when_the_curve_ends_first():
    explorer = explorers.patience([9, 7, 8, 6, 7, 7])
    ((_, dot),) = move(explorer, patience=3)
    assert explorer.caption.startswith("Does not halt in these 6 rounds, and keeps round 4")
    assert_array_equal(dot.get_xydata(), [[4, 6]])


@pytest.mark.parametrize(
    "explore",
    [explorers.cut, lambda X, y: explorers.model(BoostedRegressor(), X, y, X, y, max_depth=[2, 3])],
)
def test_columns_and_series_give_the_same_errors(explore):
    expected = explore(X, y).caption
    assert explore(X, y[:, np.newaxis]).caption == expected
    assert explore(pd.Series(X[:, 0], name="x"), pd.DataFrame(y)).caption == expected


@pytest.mark.parametrize(
    "counts", [{"few": 3, "many": 30}, {1: 3, 2: 30}, np.array([3, 30]), iter([3, 30])]
)
def test_a_slider_takes_a_dict_an_array_or_an_iterator(counts):
    explorer = explorers.model(BoostedRegressor(), X, y, n_estimators=counts)
    move(explorer, n_estimators=3)
    error = mean_squared_error(y, BoostedRegressor(n_estimators=3).fit(X, y).predict(X))
    assert explorer.caption.endswith(f"{error:.4g}")


def test_a_slider_tells_one_feature_from_all_of_them():
    points, target = datasets.make_xor(60)
    model = BoostedRegressor(n_estimators=5, random_state=0)
    explorer = explorers.model(model, points, target, max_features=[1, 1.0])
    explorer.controls["max_features"].index = 1
    error = mean_squared_error(target, model.fit(points, target).predict(points))
    assert explorer.caption.endswith(f"{error:.4g}")


@pytest.mark.parametrize("metric", [None, lambda y, F: -np.corrcoef(y, F)[0, 1] if F.std() else 0])
def test_learning_curves_stay_in_view_wherever_the_sliders_go(metric):
    sliders = {"max_depth": [1, 2, 3], "n_estimators": [20, 60], "learning_rate": [0.01, 0.2]}
    model = BoostedRegressor(max_depth=1, n_estimators=20, learning_rate=0.01)
    explorer = explorers.model(model, X, y, X_val, y_val, metric=metric, **sliders)
    low, high = explorer.backdrop.axes[1].get_ylim()
    for name, values in sliders.items():
        for value in values:
            heights = np.concatenate([a.get_ydata() for a in move(explorer, **{name: value})[1]])
            assert low < heights.min() < heights.max() < high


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


def test_an_error_off_the_scale_is_pointed_to():
    model = BoostedRegressor(n_estimators=30)
    explorer = explorers.model(model, X, y, X_val, y_val, learning_rate=[0.1, 2.0, 2.2])
    curves = explorer.backdrop.axes[1]
    marker = move(explorer, learning_rate=2.2)[1][-1]
    assert marker.get_marker() == "^"
    assert marker.get_ydata()[0] < curves.get_ylim()[1]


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


def penguin_pipeline(estimator, target):
    birds = datasets.load_penguins().dropna()
    table = birds[["island", "body_mass_g"]].assign(heavy=birds["body_mass_g"] > 4000)
    encode = make_column_transformer((OneHotEncoder(), ["island"]), remainder="passthrough")
    return make_pipeline(encode, estimator(n_estimators=5)).fit(table, birds[target]), table


@pytest.mark.parametrize(("target", "columns"), [("sex", [1]), ("species", [0, 1, 2])])
def test_what_if_draws_a_classifiers_probabilities(target, columns):
    model, table = penguin_pipeline(BoostedClassifier, target)
    explorer = explorers.what_if(model, table, "body_mass_g", island=["Biscoe", "Dream"])
    (lines,) = move(explorer, island="Dream")
    rows = table.iloc[[0] * len(lines[0].get_xdata())]
    expected = model.predict_proba(rows.assign(island="Dream", body_mass_g=lines[0].get_xdata()))
    assert_allclose([line.get_ydata() for line in lines], expected.T[columns])
    assert f"the probability of {model.classes_[-1]} runs" in explorer.caption


@pytest.mark.parametrize(
    ("along", "dtype"), [("island", object), ("island", "category"), ("heavy", bool)]
)
def test_what_if_runs_along_categories(along, dtype):
    model, table = penguin_pipeline(BoostedRegressor, "body_mass_g")
    values = sorted(set(table[along]))
    explorer = explorers.what_if(model, table.astype({along: dtype}), along, body_mass_g=[3, 5000])
    ((line,),) = move(explorer, body_mass_g=5000)
    rows = table.iloc[[0] * len(values)].assign(body_mass_g=5000, **{along: values})
    assert list(line.get_xdata()) == list(map(str, values))
    assert_allclose(line.get_ydata(), model.predict(rows))


def test_what_if_starts_from_a_row_with_a_gap_and_keeps_its_curves_in_view():
    table = pd.DataFrame({"a": [1, 2, 3], "b": [None, 6, 7]}, dtype="Int64")
    explorer = explorers.what_if(lambda T: (T.a * T.b).fillna(0), table, "a", b=[1, 100])
    assert move(explorer, b=100)[0][0].get_ydata().max() == 300
    assert explorer.backdrop.axes[0].get_ylim()[1] > 300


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
    assert "max_depth must be" in shown_text(explorer)
    move(explorer, max_depth=2)
    assert f">{explorer.caption}<" in shown_text(explorer)


def test_the_live_caption_is_escaped_text():
    explorer = explorers.model(BoostedRegressor(), X, y, metric_name="<b>", max_depth=[1, 2])
    assert ">&lt;b&gt;: training" in shown_text(explorer)


def test_an_explorer_displays_as_a_live_view_with_a_captioned_still_behind_it(monkeypatch):
    explorer = explorers.cut(X, y)
    monkeypatch.delattr(ipywidgets.Widget, "_repr_mimebundle_", raising=False)  # as in version 7
    data, _ = explorer._repr_mimebundle_()
    assert data["application/vnd.jupyter.widget-view+json"]["model_id"] == explorer.widget.model_id
    assert data["text/plain"].startswith("Explorer with sliders for cut")
    frame = Image.open(BytesIO(explorer.image.value))
    assert (
        b64decode(data["image/png"])
        == static_png(frame, explorer.caption)
        != static_png(frame, "Other")
    )


def test_a_still_has_ink_above_and_below_its_frame_and_none_cut_off():
    page = Image.open(
        BytesIO(static_png(Image.new("RGB", (540, 100), "red"), "Halts at round 9. " * 9))
    )
    pixels = np.asarray(page)
    frame = np.flatnonzero(pixels[:, 0, 1] == 0)
    for band in pixels[: frame[0]], pixels[frame[-1] + 1 :]:
        assert band.min() < 128
        assert band[:, -3:].min() == 255


TABLE = pd.DataFrame({"a": [1, 2], "b": [3, 4]})
MODEL = BoostedRegressor(n_estimators=2)


@pytest.mark.parametrize(
    ("explore", "message"),
    [
        (lambda: explorers.model(MODEL, X, y, depth=[1, 2]), r"max_depth.*Got \['depth'\]"),
        (lambda: explorers.model(MODEL, X, y, loss="huber"), "a list of at least two values"),
        (lambda: explorers.model(MODEL, X, y, n_estimators=range(3)), "whole numbers from 1"),
        (
            lambda: explorers.model(
                BoostedClassifier(), TABLE, [0, 2], TABLE, [0, 1], max_depth=[1, 2]
            ),
            "classes that y lacks: {1}",
        ),
        (lambda: explorers.what_if(MODEL, TABLE["a"], "a", b=[1, 2]), "must be a DataFrame"),
        (lambda: explorers.what_if(MODEL, TABLE, "a", a=[1, 2]), "different columns"),
        (lambda: explorers.what_if(lambda T: "yes", TABLE, "a", b=[1, 2]), "predict_proba"),
        (lambda: explorers.cut([1, 1], [2, 3]), "three different values"),
        (lambda: explorers.ranking(MODEL, TABLE, [1, 1], [0, 0]), "slider for query"),
    ],
)
def test_what_cannot_be_explored_is_refused_with_the_reason(explore, message):
    with pytest.raises(ValueError, match=message):
        explore()
