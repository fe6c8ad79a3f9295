"""What each figure draws, read back from its axes."""

from base64 import b64decode

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.svm import SVC

from gbcourse import BoostedClassifier, BoostedRegressor, RegressionTree, datasets, losses, plots
from gbcourse.plots import style

pytestmark = pytest.mark.filterwarnings("error")

X, y = datasets.make_parabola(40)


def texts(ax):
    return [text.get_text() for text in ax.texts]


def test_fit_draws_the_data_the_model_and_the_misses_between_them():
    table = pd.DataFrame({"area": X[:, 0]})
    model = RegressionTree(max_depth=2).fit(table, y)
    (ax,) = plots.fit(table, y, model, show_residuals=True, ylabel="price").axes
    misses, points = ax.collections
    across, heights = ax.lines[0].get_data()
    assert_array_equal(points.get_offsets(), np.column_stack([X, y]))
    assert_array_equal(heights, model.predict(pd.DataFrame({"area": across})))
    assert_allclose(np.array(misses.get_segments())[:, :, 1].T, [model.predict(table), y])
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("area", "price")


def test_fit_draws_bands_refits_and_the_truth_over_the_span_asked_for():
    (ax,) = plots.fit(X, y, band=(-1, 2), others=[np.abs], truth=np.square, span=(0, 9)).axes
    assert_array_equal(ax.collections[1].get_paths()[0].get_extents().extents, [0, -1, 9, 2])
    assert [line.get_ydata().max() for line in ax.lines] == [9, 81]


def test_rounds_shows_each_learner_on_the_residuals_it_was_given_and_the_running_sum():
    model = BoostedRegressor(n_estimators=3, max_depth=1, learning_rate=0.5).fit(X, y)
    axes = plots.rounds(X, y, model.estimators_[:, 0], start=y.mean(), rate=0.5).axes
    before = [y.mean(), *model.staged_predict(X)]
    for m, (left, right) in enumerate(zip(axes[::2], axes[1::2], strict=True)):
        across = right.lines[0].get_xdata().reshape(-1, 1)
        assert_allclose(left.collections[0].get_offsets()[:, 1], y - before[m])
        assert_allclose(left.lines[-1].get_ydata(), model.estimators_[m, 0].predict(across))
        assert_allclose(right.lines[0].get_ydata(), list(model.staged_predict(across))[m])
        assert (left.get_ylim(), right.get_ylim()) == (axes[0].get_ylim(), axes[1].get_ylim())


@pytest.mark.parametrize("kind", [BoostedClassifier, BoostedRegressor])
def test_regions_shades_the_right_corner(kind):
    points, _ = datasets.make_xor(200)
    corner = (points[:, 0] > 0) & (points[:, 1] < 0)
    target = ~corner if kind is BoostedClassifier else corner * 1.0  # blue either way
    (ax,) = plots.regions(points, target, kind().fit(points, target)).axes
    image = ax.images[0].get_array()
    assert ax.images[0].origin == "lower"
    assert_allclose(image[0, -1], (1 + np.array(to_rgb(style.ENSEMBLE))) / 2, atol=0.01)
    assert_allclose(image[-1, 0], (1 + np.array(to_rgb(style.VALIDATION))) / 2, atol=0.01)


@pytest.mark.parametrize("model", [BoostedClassifier(n_estimators=5), SVC()])
def test_points_keep_their_classes_colours_when_a_class_is_absent(model):
    points, _ = datasets.make_xor(90)
    labels = np.array(["a", "b", "c"])[np.digitize(points[:, 0], [-0.3, 0.3])]
    rows = labels != "a"
    (ax,) = plots.regions(points[rows], labels[rows], model.fit(points, labels)).axes
    colours = {dots.get_label(): tuple(dots.get_facecolor()[0, :3]) for dots in ax.collections}
    assert colours == dict(zip("abc", map(to_rgb, style.SERIES), strict=False))


@pytest.mark.parametrize(
    "draw",
    [
        lambda X, y: plots.fit(X, y, np.square, show_residuals=True),
        lambda X, y: plots.rounds(X, y, [RegressionTree(max_depth=1).fit([[0], [1]], [0, 1])] * 2),
        lambda X, y: plots.regions(np.column_stack([X, X]), y, 1.0),
        lambda X, y: plots.curves(X, {"": y}, xlabel="", ylabel="", valley=True),
        lambda X, y: plots.tangents(y[:2], X[:2]),
    ],
)
def test_a_column_and_a_series_draw_the_same_picture(draw):
    columns, series = draw(X, y[:, np.newaxis]), draw(pd.Series(X[:, 0]), pd.Series(y))
    assert columns._repr_mimebundle_() == series._repr_mimebundle_()


def test_a_series_names_the_axis_and_suits_a_model_fitted_on_its_table():
    table = pd.DataFrame({"area": X[:, 0]})
    assert (
        plots.fit(table["area"], y, RegressionTree().fit(table, y)).axes[0].get_xlabel() == "area"
    )


def test_numbers_serve_as_labels():
    lines = plots.curves(None, {0: [1, 2], 0.5: [2, 3]}, xlabel="x", ylabel="y", marks={2: 2})
    assert texts(lines.axes[0].get_legend()) == ["0", "0.5", "2"]
    assert "with 0 and 1 drawn" in plots.fit(X, y, {0: np.abs, 1: np.square}).alt
    assert "through 1, 2 to" in plots.waterfall(0, {1: 3, 2: 4}).alt


@pytest.mark.parametrize("n_lines", [2, 12])
@pytest.mark.parametrize(("n_panels", "columns"), [(1, 1), (3, 3), (4, 2)])
def test_a_legend_stands_between_its_axes_and_its_title(n_lines, n_panels, columns):
    lines = {f"learning rate {k}": [k, 0] for k in range(n_lines)}
    one = plots.curves(None, lines, xlabel="x", ylabel="y", title="Title")
    picture = plots.grid(*[one] * n_panels, columns=columns)
    picture.figure.canvas.draw()
    for ax in picture.axes:
        legend, title = ax.get_legend().get_window_extent(), ax._left_title.get_window_extent()
        assert ax.bbox.y1 <= legend.y0 < legend.y1 <= title.y0 < title.y1 <= picture.figure.bbox.y1
        assert legend.x1 <= ax.bbox.x1 + 3
        assert ax.bbox.height > 1.4 * picture.figure.dpi


def test_learning_curves_count_rounds_from_one_and_mark_the_best():
    (ax,) = plots.learning_curves([5, 4, 3], [6, 2, 7], marks={"halt": 3}).axes
    assert_array_equal(ax.lines[1].get_xydata(), [[1, 6], [2, 2], [3, 7]])
    assert [line.get_xdata()[0] for line in ax.lines[2:]] == [2, 3]


def test_curves_keep_their_positions_scales_and_limits():
    (ax,) = plots.curves([1, 10], {"a": [3, 4]}, xlabel="", ylabel="", log="x", ylim=(0, 9)).axes
    assert_array_equal(ax.lines[0].get_xydata(), [[1, 3], [10, 4]])
    assert (ax.get_xscale(), ax.get_yscale(), ax.get_ylim()) == ("log", "linear", (0, 9))


ROUNDS = np.arange(1000)
OVERFITTING = 1 + 50 * 0.9**ROUNDS + ROUNDS / 5000


@pytest.mark.parametrize("log", ["", "y"])
@pytest.mark.parametrize(
    ("lines", "in_view", "out_of_view"),
    [
        ([[5, 3]], [3, 5], [1, 9]),
        ([[2, 2, 2]], [2], [9]),
        ([OVERFITTING], OVERFITTING[70:], [0.9, 1.4]),
        ([1 / (1 + ROUNDS)], [1 / 1000, 1 / 300], [1 / 100]),
        ([OVERFITTING, OVERFITTING[:300] + 2], [1.02, 3.06], [5]),
        ([OVERFITTING, [*40 * 1.5**ROUNDS, np.inf, np.nan]], [1.02, 1.19], [2]),
        ([40 * 1.5**ROUNDS], [40, 60], [500]),
    ],
)
def test_a_valley_holds_each_minimum_and_what_follows_but_no_steep_start_or_blow_up(
    lines, in_view, out_of_view, log
):
    labelled = dict(zip("ab", lines, strict=False))
    (ax,) = plots.curves(None, labelled, xlabel="", ylabel="", log=log, valley=True).axes
    low, high = ax.get_ylim()
    assert all(low < height < high for height in in_view)
    assert not any(low < height < high for height in out_of_view)


def test_a_valley_reaches_up_to_a_mark():
    (ax,) = plots.learning_curves(OVERFITTING, OVERFITTING, marks={"halt": 20}, valley=True).axes
    assert OVERFITTING[19] < ax.get_ylim()[1] < OVERFITTING[10]


def test_a_waterfalls_steps_stand_end_to_end():
    (ax,) = plots.waterfall(10, {"a": 3, "b": -5}).axes
    bars = sorted((bar.get_x(), bar.get_y(), bar.get_height()) for bar in ax.patches)
    assert [bar[1:] for bar in bars] == [(0, 10), (10, 3), (13, -5), (0, 8)]
    assert texts(ax) == ["10", "8", "+3", "-5"]


def test_bars_scatter_and_heatmap_draw_their_numbers():
    table = pd.DataFrame({"p": [1, -2], "q": [3, 4000]}, index=["a", "b"])
    assert [bar.get_width() for bar in plots.bars(table, xlabel="").axes[0].patches] == [
        1,
        -2,
        3,
        4000,
    ]
    assert texts(plots.heatmap(table, title="").axes[0]) == ["1", "3", "-2", "4,000"]
    (ax,) = plots.scatter([1, 2], [3, 4], xlabel="", ylabel="", diagonal=(0, 5)).axes
    assert_array_equal(ax.collections[0].get_offsets(), [[1, 3], [2, 4]])
    assert_array_equal(ax.lines[0].get_xydata(), [[0, 0], [5, 5]])


def test_descent_draws_circles_around_the_targets_and_the_path():
    (ax,) = plots.descent([3, 10], {"path": [[6, 6], [4, 9]]}).axes
    ring = ax.collections[0].get_paths()[1].vertices
    assert_allclose(
        np.sum((ring - [3, 10]) ** 2, axis=1) / 2, ax.collections[0].levels[1], rtol=0.01
    )
    assert_array_equal(ax.lines[1].get_xydata(), [[6, 6], [4, 9]])


@pytest.mark.parametrize(
    ("loss", "height", "slope"), [(None, 4.5, 3), (losses.AbsoluteError(), 3, 1)]
)
def test_a_tangent_touches_the_loss_with_its_slope(loss, height, slope):
    _, tangent, point = plots.tangents([3], [6], loss).axes[0].lines
    assert_array_equal(point.get_xydata(), [[6, height]])
    assert_allclose(np.polyfit(*tangent.get_data(), 1), [slope, height - 6 * slope])


def test_a_tree_shows_its_questions_counts_and_means():
    people = datasets.load_ages()
    stump = RegressionTree(max_depth=1).fit(people.drop(columns="Age"), people["Age"])
    assert set(texts(plots.tree(stump).axes[0])) == {
        "LikesExercising ≤ 0.5?\n9 rows\nmean 41.33",
        "4 rows\nmean 20.25",
        "5 rows\nmean 58.2",
        "true",
        "false",
    }


def test_a_weighted_tree_counts_rows_and_calls_its_means_weighted():
    stump = RegressionTree(max_depth=1).fit([[0], [0], [1]], [0, 4, 9], [0.3, 0.1, 0.2])
    assert {"2 rows\nweighted\nmean 1", "x ≤ 0.5?\n3 rows\nweighted\nmean 3.67"} < set(
        texts(plots.tree(stump).axes[0])
    )


@pytest.mark.parametrize("settings", [{}, {"newton": True}, {"newton": True, "max_bins": 4}])
def test_a_boosters_tree_counts_rows_and_calls_no_step_a_mean(settings):
    model = BoostedClassifier(n_estimators=1, **settings).fit([[0], [1], [1], [1]], [0, 1, 1, 1])
    assert set(texts(plots.tree(model.estimators_[0, 0]).axes[0])) == {
        "x ≤ 0.5?\n4 rows",
        "1 row\nvalue -4",
        "3 rows\nvalue 1.33",
        "true",
        "false",
    }


@pytest.mark.parametrize(
    "x", [(1e-6, 3e-6), (2.0**24, 2.0**24 + 1), (1 + 2.0**-52, 1 + 2.0**-51), (1e308, 1.7e308)]
)
def test_the_drawn_threshold_separates_the_rows(x):
    (ax,) = plots.tree(RegressionTree().fit(np.reshape(x, (2, 1)), [0, 1])).axes
    drawn = float(texts(ax)[-1].split("≤")[1].split("?")[0])
    assert x[0] <= drawn < x[1]


@pytest.mark.parametrize(
    ("y", "question"), [([0, 9, 0], "x ≤ 0.5 or missing?"), ([0, 0, 9], "x is known?")]
)
def test_a_tree_says_where_gaps_go(y, question):
    (ax,) = plots.tree(RegressionTree(max_depth=1).fit([[0], [1], [np.nan]], y)).axes
    assert texts(ax)[-1].startswith(question)


def test_a_picture_displays_as_a_png_with_alt_text_and_labels_stay_text():
    picture = plots.bars({r"$\oops{$": 1}, xlabel="from $1 to $2^", title="Costs")
    data, metadata = picture._repr_mimebundle_()
    assert b64decode(data["image/png"]).startswith(b"\x89PNG")
    assert metadata["image/png"]["alt"] == data["text/plain"] == repr(picture)
    assert picture.alt.startswith("Costs: bars of from $1 to $2^")


def test_a_picture_keeps_the_predictions_made_when_it_was_asked_for():
    model = RegressionTree(max_depth=1).fit(X, y)
    picture, highest = plots.fit(X, y, model), model.predict(X).max()
    model.fit(X, -y)
    assert picture.axes[0].lines[0].get_ydata().max() == highest


def test_source_shows_the_real_code():
    assert "return np.sign(F - y)" in plots.source(losses.AbsoluteError).data


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda: plots.fit(np.ones((3, 2)), [1, 2, 3]), r"\(rows, 1\). Got \(3, 2\)"),
        (lambda: plots.tree(RegressionTree().fit(X, y)), "room for 16 leaves; this tree has 40"),
        (lambda: plots.fit(X, np.ones((40, 2))), r"one value a row.*\(40, 2\)"),
        (lambda: plots.fit(["low", "high"], [1, 2]), "needs numbers in X"),
        (lambda: plots.fit(X, y, show_residuals=True), "needs a model"),
        (lambda: plots.tree(BoostedRegressor()), "estimators_"),
        (lambda: plots.descent([1, 2, 3], {}), "exactly two rows"),
    ],
)
def test_what_cannot_be_drawn_is_refused_with_the_reason(draw, message):
    with pytest.raises(ValueError, match=message):
        draw()
