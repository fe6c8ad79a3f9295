"""The template gives the right result on a messy table, or says what to change."""

import ast
import io
from functools import cache
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest
from lesson_code import execute
from lesson_rules import RULES
from lesson_runs import Edited
from weekly import mostly_weekly

from gbcourse import datasets

NOTEBOOK = nbformat.read(Path(__file__).parents[2] / "notebooks" / "template.ipynb", 4)
CELLS = {cell.id: cell.source for cell in NOTEBOOK.cells if cell.cell_type == "code"}
SHOP = {"TARGET": "sales", "NUMBERS": ["size"], "CATEGORIES": ["town"], "DATES": {}}
DATED = {"DATES": {"day": "ISO8601"}}
CLASSES = {"TASK": "classification"}
CONVERTED, SPLIT, FITTED, END = "convert", "check-classes", "pipeline", "predictions"

pytestmark = pytest.mark.filterwarnings("error")


def run(until, **settings):
    """The notebook's variables after the cell `until`. What each cell printed is in "printed"."""
    variables, printed = Edited(settings), {}
    for name in list(CELLS)[: list(CELLS).index(until) + 1]:
        printed[name], _ = execute(CELLS[name], variables)
    return variables | {"printed": printed}


def saved(table, encoding="utf-8"):
    text = table if isinstance(table, str) else table.to_csv(index=False, lineterminator="\n")
    return io.BytesIO(text.encode(encoding))


def use(table, until=CONVERTED, encoding="utf-8", **settings):
    return run(until, FILE=saved(table, encoding), **SHOP | settings)


def layout(**changes):
    return {"LAYOUT": {"sep": ",", "encoding": "utf-8", "skiprows": 0} | changes}


def shop(n=400):
    rng = np.random.default_rng(0)
    size, town = rng.uniform(1, 9, n).round(2), rng.choice(["Köln", "Lyon", "York"], n)
    sales = 1000 * size + 2000 * (town == "Lyon") + rng.normal(0, 100, n)
    day = np.datetime64("2022-01-01") + rng.integers(0, 100, n)
    return pd.DataFrame({"day": day, "size": size, "town": town, "sales": sales.round()})


def csv(**options):
    return shop().to_csv(index=False, lineterminator="\n", **options)


def spelt(name, spelling):
    return shop().assign(**{name: shop()[name].map(spelling.format)})


def with_value(name, value, rows=9):
    table = shop().astype(str)
    table.loc[rows, name] = value
    return table


def with_classes(low, high):
    return shop().assign(sales=lambda t: np.where(t["size"] > 5, high, low))


@cache
def clean():
    return use(shop(), **DATED)


def assert_is_clean(result):
    np.testing.assert_array_equal(result["X"], clean()["X"])
    np.testing.assert_array_equal(result["y"], clean()["y"])


def error(result, model="booster"):
    model = (result["baselines"] | {"booster": result["pipeline"]})[model]
    X, y, test = result["X"], result["y"], result["test"]
    return -result["metrics"].get_scorer(result["scoring"])(model, X[test], y[test])


def straddles(result, key):
    return result["part"].groupby(key).nunique().max() > 1


# The notebook as delivered


@pytest.mark.parametrize("rule", RULES[1:], ids=lambda rule: rule.__name__)
def test_it_keeps_the_rules_of_a_lesson(rule):
    assert list(rule(NOTEBOOK)) == []


def test_it_reads_in_one_place_and_needs_nothing_from_the_course():
    source = "\n".join(CELLS.values())
    nodes = list(ast.walk(ast.parse(source)))
    modules = {node.names[0].name for node in nodes if isinstance(node, ast.Import)}
    modules |= {node.module.split(".")[0] for node in nodes if isinstance(node, ast.ImportFrom)}
    assert modules == {"io", "warnings", "numpy", "pandas", "sklearn"}
    assert source.count("read_csv(") == 1


def test_the_example_writes_no_file_and_any_cell_can_be_run_again(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = run(END)
    first = result["predictions"]
    for name in [*reversed(CELLS), END]:
        assert execute(CELLS[name], result)[0] == result["printed"][name], name
    assert result["predictions"].equals(first)
    assert list(tmp_path.iterdir()) == []
    assert error(result) < 0.7 * error(result, "linear") < 0.3 * error(result, "constant")
    assert set(result["importance"].nlargest(2).index) == {"area", "town"}


# Reading and converting


def test_a_clean_file_gives_its_own_values_and_is_left_as_it_was(tmp_path):
    path = tmp_path / "my table.csv"
    path.write_bytes(csv().encode())
    result = run(CONVERTED, FILE=str(path), **SHOP | DATED)
    assert result["X"][["size", "town"]].values.tolist() == shop()[["size", "town"]].values.tolist()
    assert result["y"].tolist() == shop()["sales"].tolist()
    assert result["X"]["day"].tolist() == (shop()["day"] - pd.Timestamp("2000")).dt.days.tolist()
    assert result["X"]["day (day_of_week)"].tolist() == shop()["day"].dt.day_of_week.tolist()
    assert path.read_bytes() == csv().encode()


HARMLESS = {
    "byte-order mark and line ends": "\ufeff" + csv().replace("\n", "\r\n"),
    "spaces": csv().replace(",", " , "),
    "quotes after spaces": csv(quoting=1).replace(",", ", "),
    "empty rows and a footnote": csv() + "\n,,,\nSource: the tills\n",
    "empty columns": csv().replace("\n", ",,\n"),
    "no target": csv() + "2022-01-01,3,York,\n2022-01-01, 3, York, NA\n",
    "an index and other columns": shop().assign(note="1,5 kg?").iloc[:, ::-1].to_csv(),
    "exponents": spelt("sales", "{:e}"),
    "time zones": spelt("day", "{:%Y-%m-%d}T02:00+02:00"),
}


@pytest.mark.parametrize("name", HARMLESS)
def test_a_harmless_difference_changes_nothing(name):
    assert_is_clean(use(HARMLESS[name], **DATED))


DOLLARS = {"REPLACE": {"$": ""}, "THOUSANDS": ","}
CURABLE = {  # the table, what the message must say, and the settings that follow its advice
    "semicolons": (csv(sep=";"), '"sep" to ";"', layout(sep=";")),
    "tabs": (csv(sep="\t"), r'"sep" to .*"\\t"', layout(sep="\t")),
    "German": (csv(sep=";", decimal=","), '"sep"', layout(sep=";") | {"DECIMAL": ","}),
    "title": ("Sales by shop\n\n" + csv(), '"skiprows"', layout(skiprows=2)),
    "padded title": ("Sales,,,\n" + csv(), '"skiprows"', layout(skiprows=1)),
    "decimal commas": (csv(decimal=","), "'size'.*DECIMAL", {"DECIMAL": ","}),
    "unit": (
        spelt("size", "{}kg"),
        "'size', such as '6.1kg' in row 0.*REPLACE",
        {"REPLACE": {"kg": ""}},
    ),
    "unit with a digit": (spelt("size", "{} m2"), "'6.1 m2'.*REPLACE", {"REPLACE": {"m2": ""}}),
    "one unit": (
        with_value("size", "6.1%", 0),
        "1 of the.*'6.1%'.*REPLACE",
        {"REPLACE": {"%": ""}},
    ),
    "dollars": (spelt("sales", "${:,.0f}"), "'sales'.*THOUSANDS and REPLACE", DOLLARS),
    "thousands in most rows": (
        spelt("sales", "{:,.0f}").replace("6,090", "6090"),
        "values of 'sales'.*THOUSANDS",
        {"THOUSANDS": ","},
    ),
    "units under the header": (
        csv().replace("\n", "\ndate,m2,name,EUR\n", 1),
        "'m2' in row 0.*LEAVE_OUT",
        {"LEAVE_OUT": [0]},
    ),
    "euros": (
        spelt("sales", "{:_.2f}\xa0€").astype(str).replace({r"\.": ",", "_": "."}, regex=True),
        "DECIMAL, THOUSANDS and REPLACE",
        {"DECIMAL": ",", "THOUSANDS": ".", "REPLACE": {"€": ""}},
    ),
    "day first": (spelt("day", "{:%d/%m/%Y}"), "'day'.*DATES", {"DATES": {"day": "%d/%m/%Y"}}),
    "short year": (spelt("day", "{:%d-%m-%y}"), "'day'.*DATES", {"DATES": {"day": "%d-%m-%y"}}),
    "with a time": (
        spelt("day", "{:%d/%m/%Y} 00:00"),
        '"%d/%m/%Y %H:%M"',
        {"DATES": {"day": "%d/%m/%Y %H:%M"}},
    ),
}


@pytest.mark.parametrize("name", CURABLE)
def test_a_misread_table_names_the_setting_and_the_setting_cures_it(name):
    table, advice, cure = CURABLE[name]
    with pytest.raises(ValueError, match=f"(?s){advice}"):
        use(table, **DATED)
    assert_is_clean(use(table, **DATED | cure))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_named_and_cured(encoding):
    with pytest.raises(ValueError, match=f'(?s)decode.*"encoding" to.*"{encoding}"'):
        use(shop(), encoding=encoding)
    assert_is_clean(use(shop(), encoding=encoding, **DATED | layout(encoding=encoding)))


@pytest.mark.parametrize("rows", [[0], [9], range(400)], ids=["first", "tenth", "every"])
def test_an_unquoted_comma_never_cuts_a_value_short(rows):
    table = shop().astype({"sales": object})
    table.loc[rows, "sales"] = "$190,327"
    with pytest.raises(ValueError, match="double quotes"):
        use(table.to_csv(index=False).replace('"', ""), **DOLLARS)
    assert (use(table, **DOLLARS)["y"][rows] == 190_327).all()


@pytest.mark.parametrize(
    ("name", "value", "rows"),
    [
        ("size", "-", range(9, 249)),
        ("size", "?", [9]),
        ("size", "inf", [9]),
        ("size", "#DIV/0!", [9]),
        ("day", "2022-02-30", [9]),
        ("day", "0000-00-00", [9]),
    ],
)
def test_a_stray_value_is_shown_and_becomes_missing_when_it_is_listed(name, value, rows):
    table = with_value(name, value, rows)
    with pytest.raises(ValueError, match="add the value to MISSING") as stop:
        use(table, **DATED)
    assert f"{len(rows)} of the values of {name!r}, such as {value!r} in row 9" in str(stop.value)
    expected = clean()["X"][name].mask(table.index.isin(rows))
    assert use(table, MISSING=[value], **DATED)["X"][name].equals(expected)


def test_a_missing_value_after_a_space_is_missing():
    result = use(csv() + "2022-01-01, NA, York, 1000\n")
    assert result["X"]["size"].isna().tolist() == [False] * 400 + [True]


@pytest.mark.parametrize(
    ("value", "settings"),
    [("1,5", {"THOUSANDS": ","}), ("1.234", {"DECIMAL": ","}), ("5 g", {"REPLACE": {"kg": ""}})],
)
def test_a_number_in_another_convention_is_never_read_as_a_different_number(value, settings):
    table = shop().assign(size=[value] + ["3"] * 399, sales=range(400))
    with pytest.raises(ValueError, match=f"'size', such as '{value}'"):
        use(table, **settings)


@pytest.mark.parametrize(
    ("value", "cure"), [("($1,714)", {"$": "", "(": "-", ")": ""}), ("−1714", {"−": "-"})]
)
def test_a_negative_number_keeps_its_sign(value, cure):
    with pytest.raises(ValueError, match="REPLACE"):
        use(with_value("sales", value))
    assert use(with_value("sales", value), REPLACE=cure, THOUSANDS=",")["y"][9] == -1714


def test_a_spreadsheets_day_numbers_are_numbers():
    table = shop().assign(day=range(44927, 45327))
    with pytest.raises(ValueError, match="(?s)'44927'.*Counts of days are NUMBERS"):
        use(table, **DATED)
    assert use(table, NUMBERS=["day"])["X"]["day"].equals(table["day"].astype(float))


def test_a_code_keeps_its_zeros_and_none_is_a_class():
    result = use(with_classes("None", "Severe").assign(town=["01", "1"] * 200), **CLASSES)
    assert set(result["X"]["town"]) == {"01", "1"}
    assert set(result["y"]) == {"None", "Severe"}


TOTAL, (HEADER, BODY) = shop()["sales"].sum(), csv().split("\n", 1)
SUMMARIES = {
    "total, then average": (csv() + f",,Total,{TOTAL}\n,,Average,{TOTAL / 400}\n", [400, 401]),
    "total at the top": (f"{HEADER}\nTOTAL:,,,{TOTAL}\n{BODY}", [0]),
    "no label": (csv() + f",,,{TOTAL:.2g}\n", [400]),
    "another language, twice": (f"{HEADER}\n,,Summe,{TOTAL}\n{BODY},,Summe,{TOTAL}\n", [0, 401]),
    "subtotal": (csv() + ",,Lyon Total,90000\n", [400]),
}


@pytest.mark.parametrize("name", SUMMARIES)
def test_a_summary_row_is_shown_and_can_be_left_out(name):
    table, rows = SUMMARIES[name]
    with pytest.raises(ValueError, match="may sum up") as stop:
        use(table, **DATED)
    assert f"add {rows} to LEAVE_OUT" in str(stop.value)
    assert table.splitlines()[rows[-1] + 1].split(",")[-1] in str(stop.value)
    assert_is_clean(use(table, LEAVE_OUT=rows, **DATED))


@pytest.mark.parametrize(
    ("table", "cure"),
    [
        (with_value("town", "Above average"), {"SUMMARY_WORDS": []}),
        (with_value("sales", "1e8"), {"LARGEST_SHARE": 1}),
    ],
)
def test_a_real_row_that_looks_like_a_summary_can_be_kept(table, cure):
    with pytest.raises(ValueError, match=next(iter(cure))):
        use(table)
    assert len(use(table, **cure)["y"]) == 400


@pytest.mark.parametrize(
    ("mistake", "message", "cure"),
    [
        ({"TASK": "Regression"}, 'must be "regression" or', {"TASK": "regression"}),
        ({"CATEGORIES": "town"}, r"CATEGORIES.* in \[ \]", {"CATEGORIES": ["town"]}),
        ({"REPLACE": "m2"}, "REPLACE and DATES in { }", {"REPLACE": {"m2": ""}}),
        ({"DATES": ["day"]}, "DATES in { }", DATED),
        ({"NUMBERS": ["Size"]}, "'Size' is not among.*'size'", {"NUMBERS": ["size"]}),
        ({"NUMBERS": ["size", "sales"]}, "only once", {"NUMBERS": ["size"]}),
        ({"NUMBERS": [], "CATEGORIES": []}, "at least one feature", {"NUMBERS": ["size"]}),
        ({"TIME": "day"}, "list that column in DATES", DATED),
        ({"TARGET": "town", "CATEGORIES": []}, "change TASK", CLASSES),
        (CLASSES, "amount, change TASK", {"TASK": "regression"}),
        ({"NUMBERS": ["size", "town"], "CATEGORIES": []}, "use CATEGORIES", SHOP),
        ({"NUMBERS": []}, "3 different rows.*COPIES = False", {"REPEATS_ARE_COPIES": False}),
        ({"GROUP": "town", "TIME": "day"} | DATED, "GROUP = None", {"GROUP": None}),
    ],
)
def test_a_wrong_setting_is_named_and_the_advice_cures_it(mistake, message, cure):
    with pytest.raises(ValueError, match=message):
        use(shop(), SPLIT, **mistake)
    assert use(shop(), SPLIT, **mistake | cure)["part"].count() == 400


# Splitting


@pytest.mark.parametrize("n", [0, 45])
def test_a_tiny_table_is_refused(n):
    with pytest.raises(ValueError, match=f"^{n} different rows are too few. Bring 150"):
        use(shop(n), SPLIT)
    assert use(shop(150), SPLIT, **DATED)["test"].sum() == 30


def test_a_rare_class_is_named_or_is_shared_between_the_sets():
    table = with_classes("low", "high")
    table.loc[:2, "sales"] = "rare"
    with pytest.raises(ValueError, match=r"\['rare'\]. Merge"):
        use(table, SPLIT, **CLASSES)
    assert len(use(table.replace("rare", "low"), SPLIT, **CLASSES)["counts"]) == 2
    table.loc[:9, "sales"] = "rare"
    assert use(table, SPLIT, **CLASSES | DATED)["counts"].loc["rare"].tolist() == [6, 2, 2]


def test_a_target_of_ticks_and_blanks_is_explained():
    with pytest.raises(ValueError, match="has 1 class.*remove '' from MISSING"):
        use(with_classes("", "x"), SPLIT, **CLASSES)
    assert list(use(with_classes("", "x"), SPLIT, MISSING=[], **CLASSES)["counts"].index) == [
        "",
        "x",
    ]


def test_groups_stay_together_even_when_repeats_link_them():
    table = shop().assign(customer=np.arange(400) // 4)
    links = table[::4].query("customer % 4 < 3")  # chains of four customers
    table = pd.concat([table, links.assign(customer=links["customer"] + 1)])
    table = table.reset_index(drop=True)
    result = use(table, SPLIT, GROUP="customer", **DATED)
    assert not straddles(result, table["customer"])
    assert not straddles(result, [table["size"], table["town"], table["day"]])
    assert result["part"].count() == len(table)
    assert straddles(use(table, SPLIT, **DATED), table["customer"])


def test_a_block_that_swallows_the_table_is_refused():
    table = shop(3000).assign(customer=np.arange(3000) // 5)
    # Most customers share one row, and the first of them is not a training customer.
    first = use(table, SPLIT, GROUP="customer", **DATED)["test"].idxmax()
    table.loc[first:2399:5, ["size", "town", "day"]] = 5.0, "York", shop()["day"][0]
    settings = {"GROUP": "customer"} | DATED
    with pytest.raises(ValueError, match="too uneven.*REPEATS_ARE_COPIES = False"):
        use(table, SPLIT, **settings)
    assert use(table, SPLIT, REPEATS_ARE_COPIES=False, **settings)["train"].mean() > 0.5


def test_rows_with_no_group_are_not_one_group():
    table = shop().assign(customer=[None] * 200 + list(np.arange(200) // 4))
    assert use(table, SPLIT, GROUP="customer")["part"][:200].nunique() == 3


def test_a_random_split_gives_each_set_the_whole_range():
    result = use(shop(), SPLIT)  # made with seed 0, as many simulated tables are
    assert result["X"]["size"].groupby(result["part"]).mean().between(4, 6).all()


def test_trying_another_feature_does_not_draw_new_test_rows():
    without, with_date = use(shop(), SPLIT)["test"], use(shop(), SPLIT, **DATED)["test"]
    assert (without & with_date).sum() > 0.8 * without.sum()


@pytest.mark.parametrize("group", [None, "customer"])
def test_a_split_by_time_tests_on_the_future(group):
    table = shop().assign(customer=np.arange(400) % 300, day=lambda t: t["day"].mask(t.index == 7))
    text = table.to_csv(index=False, date_format="%d/%m/%Y")  # as text, these sort wrongly
    result = use(text, SPLIT, TIME="day", GROUP=group, DATES={"day": "%d/%m/%Y"})
    train, val, test = (table["day"][result[name]] for name in ["train", "val", "test"])
    assert train.max() < val.min() <= val.max() < test.min()
    assert np.isnan(result["part"][7])
    assert straddles(result, table["customer"]) == (group is None)
    assert (
        f"left out: {400 - len(train) - len(val) - len(test)}" in result["printed"]["check-split"]
    )


def test_a_time_with_too_few_values_is_refused():
    table = shop().assign(year=2022)
    with pytest.raises(ValueError, match="finer TIME"):
        use(table, SPLIT, NUMBERS=["size", "year"], TIME="year", **DATED)
    assert use(table, SPLIT, NUMBERS=["size", "year"], TIME="day", **DATED)["test"].sum() > 60


# Fitting and predicting


def test_an_id_in_a_sorted_file_is_not_used():
    table = shop().assign(sales=np.sort(np.random.default_rng(1).normal(2e5, 15_000, 400)))
    result = use(table.assign(id=[None, *range(399)]), FITTED)
    assert list(result["X"]) == ["size", "town"]
    assert error(result) > 12_000


def test_repeated_coin_tosses_are_counted_and_cannot_be_predicted():
    tosses = shop().assign(sales=np.random.default_rng(1).choice(["heads", "tails"], 400))
    table = pd.concat([tosses] * 3, ignore_index=True).assign(id=range(1200))
    table["size"] = table["size"].mask(table.index % 400 == 7)
    result = use(table, FITTED, **CLASSES | DATED)
    assert result["printed"]["repeats"].endswith(": 800")
    assert not straddles(result, table.index % 400)
    assert error(result) == pytest.approx(np.log(2), abs=0.02)
    assert result["booster"].n_iter_ < 40  # copies among the validation rows would keep it going


@cache
def fitted_shop():
    return use(shop(), END, TIME="day", **DATED)


def test_early_stopping_watches_the_validation_rows():
    result = fitted_shop()
    residuals = (result["y"] - result["pipeline"].predict(result["X"]))[result["val"]]
    assert -result["booster"].validation_score_.max() == pytest.approx((residuals**2).mean() / 2)
    assert result["booster"].n_iter_ == result["final"][-1].n_iter_ + 20


def test_the_test_rows_affect_nothing_until_the_reader_has_finished():
    result = fitted_shop()
    changed = shop().assign(sales=lambda t: t["sales"].mask(result["test"], 0))
    other = use(changed, "test", TIME="day", FINISHED=True, **DATED)
    assert result["printed"]["test"] == ""
    assert other["printed"]["test"].endswith(f"{error(other):.3g}")
    for name in "validation", "importance":
        assert other["printed"][name] == result["printed"][name]


def predict(result, new_rows):
    variables = Edited({"new_rows": result["read_table"](saved(new_rows))})
    variables.update(result)
    printed, _ = execute(CELLS["new-rows"] + "\n" + CELLS[END], variables)
    return variables["predictions"], printed


def test_new_rows_are_converted_and_checked_like_the_old():
    result = fitted_shop()
    expected = result["final"].predict(result["X"][:3])
    predictions, _ = predict(result, shop()[["town", "size", "day"]][:3])
    assert predictions["predicted sales"].tolist() == expected.tolist()
    predictions, printed = predict(result, "day,size,town\n,,\n,8,Paris\n,2,Paris\n")
    assert "'Paris'" in printed
    assert predictions.iloc[1, 0] - predictions.iloc[2, 0] == pytest.approx(6000, rel=0.15)
    with pytest.raises(ValueError, match="'size', such as '8kg'"):
        predict(result, "day,size,town\n2022-01-01,8kg,York\n")
    with pytest.raises(ValueError, match="'town' is not among"):
        predict(result, "day,size\n2022-01-01,8\n")


def test_a_true_or_false_target_with_a_blank_gets_named_probabilities():
    table = with_classes(False, True).astype({"sales": object})
    table.loc[7, "sales"] = None
    result = use(table, END, **CLASSES)
    assert result["printed"]["summary"].startswith("1 of 400 rows have no target")
    predictions, _ = predict(result, "size,town\n2,York\n8,York\n")
    assert predictions.idxmax(axis=1).tolist() == ["False", "True"]


def test_empty_columns_and_hundreds_of_categories_do_no_harm():
    table = shop(3000).assign(empty=None, blank=None, never=None, rare=pd.Series({3: 1.0}))
    table["till"] = np.arange(3000) % 300
    columns = {"NUMBERS": ["size", "empty", "rare"], "CATEGORIES": ["town", "till", "blank"]}
    assert error(use(table, FITTED, DATES={"never": "ISO8601"}, **columns)) < 200


@pytest.mark.weekly
def test_a_small_target_is_fitted_as_well_and_printed_in_significant_figures():
    result = use(shop().assign(sales=lambda t: t["sales"] * 1e-9), "test", FINISHED=True)
    assert error(result) == pytest.approx(1e-9 * error(use(shop(), FITTED)), rel=0.05)
    assert f"{error(result):.3g}" in result["printed"]["test"]


def ames_with_gaps():
    houses = datasets.load_ames().iloc[::3]
    return houses.mask(np.random.default_rng(0).random(houses.shape) < 0.05)


@pytest.mark.parametrize(
    ("load", "target", "task"),
    mostly_weekly(
        [
            (datasets.load_penguins, "species", "classification"),
            (datasets.load_penguins, "sex", "classification"),
            (ames_with_gaps, "price", "regression"),
            (lambda: datasets.load_penguins().select_dtypes("number"), "body_mass_g", "regression"),
            (lambda: datasets.load_flights().drop(columns="departs"), "minutes", "regression"),
        ],
        every=5,
    ),
)
def test_it_beats_the_constant_on_real_tables(load, target, task):
    features = load().drop(columns=target)
    numbers = list(features.select_dtypes("number"))
    columns = {"NUMBERS": numbers, "CATEGORIES": list(features.drop(columns=numbers))}
    # Each flight flies many times, and its rows are separate cases.
    copies = "flight" not in features
    result = use(load(), FITTED, TARGET=target, TASK=task, REPEATS_ARE_COPIES=copies, **columns)
    assert error(result) < 0.7 * error(result, "constant")
