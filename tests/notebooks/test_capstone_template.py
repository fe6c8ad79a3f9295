"""The capstone's template gives the right result on a messy table, or says what to change."""

import re

import numpy as np
import pandas as pd
import pytest
from lesson_runs import code_of, execute
from weekly import mostly_weekly

from gbcourse import datasets

CELLS = code_of("17")
TEMPLATE = "\n".join(CELLS[[cell.startswith("EXAMPLE =") for cell in CELLS].index(True) + 1 :])


@pytest.fixture
def use(tmp_path):
    """Save a table or some text, fill in the template, and run it with nothing from the lesson."""

    def run(table, options="", encoding="utf-8", **settings):
        path = tmp_path / "my table.csv"
        text = table if isinstance(table, str) else table.to_csv(index=False)
        path.write_bytes(text.encode(encoding))
        source = TEMPLATE.replace("read_csv(PATH,", f"read_csv(PATH, {options}")
        for name, value in ({"PATH": path.as_posix(), "TARGET": "sales"} | settings).items():
            source = re.sub(rf"(?m)^{name} = .*", f"{name} = {value!r}", source)
        namespace = {}
        printed, _ = execute(source, namespace)
        return namespace["test_errors"], printed

    return run


def shop():
    rng = np.random.default_rng(0)
    size, town = rng.uniform(1, 9, 400).round(1), rng.choice(["Köln", "Lyon", "York"], 400)
    sales = 1000 * size + 2000 * (town == "Lyon") + rng.normal(0, 100, 400)
    return pd.DataFrame({"size": size, "town": town, "sales": sales.round()})


def beats_its_baseline(errors):
    return errors["booster"] < 0.5 * errors["baseline"]


def ames_with_gaps():
    houses = datasets.load_ames().iloc[::3]
    return houses.mask(np.random.default_rng(0).random(houses.shape) < 0.05)


def test_it_needs_nothing_from_the_course():
    assert "gbcourse" not in TEMPLATE
    assert TEMPLATE.count("pd.read_csv(") == 1


@pytest.mark.parametrize(
    ("table", "target", "task"),
    mostly_weekly(
        [
            (ames_with_gaps, "price", "regression"),
            (datasets.load_penguins, "species", "classification"),
            (datasets.load_penguins, "sex", "classification"),
            (lambda: datasets.load_penguins().select_dtypes("number"), "body_mass_g", "regression"),
            (
                lambda: datasets.load_flights()[["flight", "airline", "minutes"]],
                "minutes",
                "regression",
            ),
            (
                lambda: shop().assign(empty=np.nan, open=[True, False, None, True] * 100),
                "sales",
                "regression",
            ),
        ],
        every=2,
    ),
)
def test_it_beats_its_baseline_on_other_tables(use, table, target, task):
    errors, _ = use(table(), TARGET=target, TASK=task)
    assert errors["booster"] < 0.7 * errors["baseline"]


def test_line_ends_a_byte_order_mark_and_stray_spaces_change_nothing(use):
    text = shop().to_csv(index=False)
    saved = text.replace(",", " , ").replace("\n", "\r\n")
    assert use(saved, encoding="utf-8-sig")[0] == use(text)[0]


def test_a_true_or_false_target_may_have_a_blank(use):
    table = shop().assign(sales=lambda t: (t["sales"] > 5000).astype(object).mask(t.index == 7))
    assert beats_its_baseline(use(table, TASK="classification")[0])


def test_an_iso_date_is_used_and_an_id_is_pointed_out(use):
    table = shop().assign(id=[f"shop {n}" for n in range(400)])
    days = pd.to_timedelta((100 * table.pop("size")).round(), unit="D")
    errors, printed = use(table.assign(opened=pd.Timestamp(2020, 1, 1) + days))
    assert errors["booster"] < 0.15 * errors["baseline"]
    assert "id differs in nearly every row" in printed


def test_a_small_target_is_fitted_as_well_and_printed_in_significant_figures(use):
    errors, printed = use(shop().assign(sales=lambda t: t["sales"] * 1e-9))
    assert errors["booster"] == pytest.approx(1e-9 * use(shop())[0]["booster"], rel=0.05)
    assert f"{errors['booster']:.3g}" in printed


def test_partial_dependence_rises_along_a_column_with_gaps(use):
    _, printed = use(shop().assign(size=lambda t: t["size"].mask(t.index % 10 == 0)))
    curve = [float(value) for value in printed.rpartition("goes")[2].split(",")]
    assert len(curve) == 5
    assert curve[-1] - curve[0] > 5000


def with_total():
    return shop().to_csv(index=False) + f",Total,{shop()['sales'].sum()}\n"


def with_thousands():
    return shop().assign(sales=shop()["sales"].map("{:,.0f}".format))


@pytest.mark.parametrize(
    ("table", "advice", "options"),
    [
        (lambda: shop().to_csv(index=False, sep=";"), "sep=';'", "sep=';',"),
        (lambda: "Sales by shop\n\n" + shop().to_csv(index=False), "skiprows=", "skiprows=2,"),
        (with_total, "skipfooter=1", "skipfooter=1, engine='python',"),
        (with_thousands, "'sales' has text.*thousands", "thousands=',',"),
        (lambda: shop().to_csv(index=False, decimal=","), "'size' has.*decimal", "decimal=',',"),
    ],
)
def test_a_misread_table_names_the_option_and_the_option_cures_it(use, table, advice, options):
    with pytest.raises(ValueError, match=advice):
        use(table())
    assert use(table(), options)[0] == use(shop())[0]


def test_other_dates_and_stray_words_are_refused_until_they_are_explained(use):
    dated = shop().assign(day=[f"{1 + n % 12}/02/2024" for n in range(400)])
    with pytest.raises(ValueError, match="'day' has text.*date_format"):
        use(dated)
    assert "day is a date" in use(dated, "parse_dates=['day'], date_format='%d/%m/%Y',")[1]
    assert "'day': 12" in use(dated, TEXT=["day"])[1]
    with pytest.raises(ValueError, match=r"'size' has text, like \['\?'\].*\n.*MISSING"):
        use(shop().astype(object).assign(size=lambda t: t["size"].mask(t.index == 9, "?")))


def test_a_german_table_is_told_of_its_dates_and_its_numbers_at_once(use):
    table = shop().assign(day=[f"{10 + n % 12}.02.2024" for n in range(400)])
    with pytest.raises(ValueError, match="(?s)'size'.*decimal.*'day'.*date_format"):
        use(table.to_csv(index=False, sep=";", decimal=","), "sep=';',")


def test_a_number_with_a_unit_is_no_category(use):
    with pytest.raises(ValueError, match="'size' has text.*converters"):
        use(shop().assign(size=shop()["size"].map("{} m2".format)))


def test_none_is_a_class_and_the_class_that_is_explained_is_named(use):
    table = shop().assign(sales=lambda t: np.where(t["size"] > 5, "Severe", "None"))
    errors, printed = use(table, TASK="classification")
    assert beats_its_baseline(errors)
    assert "the chance of Severe goes" in printed


def test_a_nearly_empty_column_changes_nothing_and_a_tiny_table_is_refused(use):
    assert (
        use(shop().assign(rare=pd.Series({3: 1.0}), note=None), DROP=["note"])[0] == use(shop())[0]
    )
    with pytest.raises(ValueError, match="45 rows are too few"):
        use(shop().head(45))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"TASK": "Classification"}, 'must be "regression" or "classification"'),
        ({"DROP": "town"}, "must be lists"),
        ({"DROP": ["id"]}, r"Cannot find \['id'\]"),
        ({"TASK": "classification"}, "too few rows"),
        ({"TARGET": "town"}, "does not hold numbers"),
        ({"encoding": "cp1252"}, "encoding='cp1252'"),
    ],
)
def test_a_wrong_setting_is_named(use, settings, message):
    with pytest.raises(ValueError, match=message):
        use(shop(), **settings)
