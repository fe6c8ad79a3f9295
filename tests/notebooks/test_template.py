"""The template gives the right result on a messy table, or says what to change."""

import ast
import io
import json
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
CLASSES = {"IS_CLASS": True}
CONVERTED, SPLIT, FITTED, END = "summary", "split", "validation", "predict"
LAYOUT = {"sep": ",", "encoding": "utf-8", "skiprows": 0}

pytestmark = pytest.mark.filterwarnings("error")


def run(until, file=None, layout=None, **settings):
    """The notebook's variables after the cell `until`, as if the reader had edited its cells."""
    variables, printed = Edited(settings), {}
    variables["file"] = file
    for name in list(CELLS)[: list(CELLS).index(until) + 1]:
        source = CELLS[name]
        if file:
            source = source.replace("io.StringIO(flats.to_csv(index=False))", "file")
        for key, value in (layout or {}).items():
            source = source.replace(f"{key}={json.dumps(LAYOUT[key])}", f"{key}={value!r}")
        printed[name], _ = execute(source, variables)
    return variables | {"printed": printed}


def saved(table, encoding="utf-8"):
    text = table if isinstance(table, str) else table.to_csv(index=False, lineterminator="\n")
    return io.BytesIO(text.encode(encoding))


def use(table, until=CONVERTED, encoding="utf-8", **settings):
    return run(until, saved(table, encoding), **SHOP | settings)


def layout(**changes):
    return {"layout": changes}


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


def error(result, model="model"):
    X, y, test = result["X"], result["y"], result["test"]
    return -result["metrics"].get_scorer(result["scoring"])(result[model], X[test], y[test])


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
    assert modules == {"io", "numpy", "pandas", "sklearn"}
    assert source.count("read_csv(") == 1


def test_the_example_writes_no_file_and_any_cell_can_be_run_again(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = run(END)
    first = result["predictions"]
    for name in [*reversed(CELLS), END]:
        assert execute(CELLS[name], result)[0] == result["printed"][name], name
    assert (result["predictions"] == first).all()
    assert list(tmp_path.iterdir()) == []
    assert error(result) < 0.2 * error(result, "baseline")
    assert result["features"][result["rises"].importances_mean.argmin()] == "listed"


# Reading and converting


def test_a_clean_file_gives_its_own_values_and_is_left_as_it_was(tmp_path):
    path = tmp_path / "my table.csv"
    path.write_bytes(csv().encode())
    result = run(CONVERTED, str(path), **SHOP | DATED)
    assert result["X"][["size", "town"]].values.tolist() == shop()[["size", "town"]].values.tolist()
    assert result["y"].tolist() == shop()["sales"].tolist()
    assert result["X"]["day"].tolist() == (shop()["day"] - pd.Timestamp("2000")).dt.days.tolist()
    assert path.read_bytes() == csv().encode()


HARMLESS = {
    "byte-order mark and line ends": "\ufeff" + csv().replace("\n", "\r\n"),
    "spaces": csv().replace(",", " , "),
    "quotes": csv(quoting=1),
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


DOLLARS = {"REPLACE": {"sales": {"$": "", ",": ""}}}
COMMAS = {"REPLACE": {"sales": {",": "."}, "size": {",": "."}}}
CURABLE = {  # the table, what the message must say, and the settings that follow its advice
    "semicolons": (csv(sep=";"), "sep", layout(sep=";")),
    "tabs": (csv(sep="\t"), "sep", layout(sep="\t")),
    "German": (csv(sep=";", decimal=","), "sep", layout(sep=";") | COMMAS),
    "title": ("Sales by shop\n\n" + csv(), "skiprows", layout(skiprows=2)),
    "padded title": ("Sales,,,\n" + csv(), "skiprows", layout(skiprows=1)),
    "decimal commas": (csv(decimal=","), "'sales'.*REPLACE", COMMAS),
    "unit": (
        spelt("size", "{}kg"),
        "'size'.*row 0: '6.1kg'.*REPLACE",
        {"REPLACE": {"size": {"kg": ""}}},
    ),
    "unit with a digit": (
        spelt("size", "{} m2"),
        "'6.1 m2'.*REPLACE",
        {"REPLACE": {"size": {"m2": ""}}},
    ),
    "one unit": (
        with_value("size", "6.1%", 0),
        "1 rows.*'6.1%'.*REPLACE",
        {"REPLACE": {"size": {"%": ""}}},
    ),
    "dollars": (spelt("sales", "${:,.0f}"), "'sales'.*REPLACE", DOLLARS),
    "units under the header": (
        csv().replace("\n", "\ndate,m2,name,EUR\n", 1),
        "row 0: 'EUR'.*LEAVE_OUT",
        {"LEAVE_OUT": [0]},
    ),
    "euros": (
        shop()
        .astype(str)
        .assign(
            sales=shop()["sales"].map("{:,.0f}\xa0€".format).str.replace(",", "."),
        ),
        "'sales'.*REPLACE",
        {"REPLACE": {"sales": {".": "", ",": ".", "€": ""}}},
    ),
    "day first": (spelt("day", "{:%d/%m/%Y}"), "'day'.*DATES", {"DATES": {"day": "%d/%m/%Y"}}),
    "short year": (spelt("day", "{:%d-%m-%y}"), "'day'.*DATES", {"DATES": {"day": "%d-%m-%y"}}),
}


@pytest.mark.parametrize("name", CURABLE)
def test_a_misread_table_names_the_setting_and_the_setting_cures_it(name):
    table, advice, cure = CURABLE[name]
    with pytest.raises(ValueError, match=f"(?s){advice}"):
        use(table, **DATED)
    assert_is_clean(use(table, **DATED | cure))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_is_named_and_cured(encoding):
    with pytest.raises(UnicodeDecodeError):  # the text above the cell names it, and its cure
        use(shop(), encoding=encoding)
    assert_is_clean(use(shop(), encoding=encoding, **DATED | layout(encoding=encoding)))


@pytest.mark.parametrize("rows", [[0], [9], range(400)], ids=["first", "tenth", "every"])
def test_an_unquoted_comma_never_cuts_a_value_short(rows):
    table = shop().astype({"sales": object})
    table.loc[rows, "sales"] = "$190,327"
    with pytest.raises(ValueError, match="the quotes|Expected 4 fields in line 11"):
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
    with pytest.raises(ValueError, match="add it to MISSING") as stop:
        use(table, **DATED)
    assert f"{name!r} in {len(rows)} rows, such as row 9: {value!r}" in str(stop.value)
    expected = clean()["X"][name].mask(table.index.isin(rows))
    assert use(table, MISSING=[value], **DATED)["X"][name].equals(expected)


def test_a_missing_value_after_a_space_is_missing():
    result = use(csv() + "2022-01-01, NA, York, 1000\n")
    assert result["X"]["size"].isna().tolist() == [False] * 400 + [True]


@pytest.mark.parametrize(
    ("value", "cure"), [("($1,714)", {"$": "", "(": "-", ")": ""}), ("−1714", {"−": "-"})]
)
def test_a_negative_number_keeps_its_sign(value, cure):
    with pytest.raises(ValueError, match="REPLACE"):
        use(with_value("sales", value))
    assert use(with_value("sales", value), REPLACE={"sales": cure | {",": ""}})["y"][9] == -1714


def test_a_spreadsheets_day_numbers_are_numbers():
    table = shop().assign(day=range(44927, 45327))
    with pytest.raises(ValueError, match="'44927'.*DATES"):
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
    with pytest.raises(ValueError, match="sum up others") as stop:
        use(table, **DATED)
    assert f"add {rows} to LEAVE_OUT" in str(stop.value)
    assert table.splitlines()[rows[-1] + 1].split(",")[-1] in str(stop.value)  # it is shown
    assert_is_clean(use(table, LEAVE_OUT=rows, **DATED))


def test_two_spellings_of_a_category_can_be_merged():
    table = shop()
    table["town"] = table["town"].mask((table["town"] == "York") & (table.index < 200), "Y")
    assert_is_clean(use(table, REPLACE={"town": {"Y": "York"}}, **DATED))


def test_a_real_row_that_looks_like_a_summary_can_be_kept(monkeypatch):
    table = with_value("town", "Above average")
    with pytest.raises(ValueError, match="Above average"):
        use(table)
    monkeypatch.setitem(CELLS, "convert", CELLS["convert"].partition("\nif ")[0])
    assert len(use(table)["y"]) == 400


@pytest.mark.parametrize(
    ("mistake", "message", "cure"),
    [
        ({"NUMBERS": ["Size"]}, "'Size' is not among.*'size'", {"NUMBERS": ["size"]}),
        ({"TARGET": "town", "CATEGORIES": []}, "IS_CLASS", CLASSES),
        (CLASSES, "lacks a class.*IS_CLASS", {"IS_CLASS": False}),
        ({"NUMBERS": []}, "REPEATS_ARE_COPIES", {"REPEATS_ARE_COPIES": False}),
        ({"GROUP": "town", "TIME": "day"} | DATED, "too small", {"GROUP": None}),
    ],
)
def test_a_wrong_setting_stops_it_and_the_right_one_cures_it(mistake, message, cure):
    with pytest.raises(ValueError, match=message):
        use(shop(), SPLIT, **mistake)
    assert use(shop(), SPLIT, **mistake | cure)["part"].count() == 400


def test_the_target_is_never_a_feature():
    assert list(use(shop(), NUMBERS=["size", "sales"])["X"]) == ["town", "size"]


# Splitting


def test_a_tiny_table_is_refused():
    with pytest.raises(ValueError, match="too small"):
        use(shop(45), SPLIT)
    assert use(shop(150), SPLIT, **DATED)["test"].sum() == 30


def test_a_class_that_is_too_rare_to_be_in_every_set_stops_it():
    table = with_classes("low", "high")
    table.loc[:1, "sales"] = "rare"
    with pytest.raises(ValueError, match="merge classes"):
        use(table, SPLIT, **CLASSES)
    assert len(use(table.replace("rare", "low"), SPLIT, **CLASSES)["sizes"]) == 2


def test_groups_stay_together_even_when_repeats_link_them():
    table = shop().assign(customer=np.arange(400) // 4)
    links = table[::4].query("customer % 4 < 3")  # chains of four customers
    table = pd.concat([table, links.assign(customer=links["customer"] + 1)])
    table = table.reset_index(drop=True)
    result = use(table, SPLIT, GROUP="customer", **DATED)
    assert not straddles(result, table["customer"])
    assert not straddles(result, [table["size"], table["town"], table["day"]])
    assert result["part"].count() >= len(table) - len(links)
    assert straddles(use(table, SPLIT, **DATED), table["customer"])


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
        f"and {400 - len(train) - len(val) - len(test)} are left out" in result["printed"]["split"]
    )


def test_a_time_with_too_few_values_is_refused():
    table = shop().assign(year=2022)
    with pytest.raises(ValueError, match="too small"):
        use(table, SPLIT, NUMBERS=["size", "year"], TIME="year", **DATED)
    assert use(table, SPLIT, NUMBERS=["size", "year"], TIME="day", **DATED)["test"].sum() > 60


# Fitting and predicting


def test_an_id_in_a_sorted_file_is_not_used():
    table = shop().assign(sales=np.sort(np.random.default_rng(1).normal(2e5, 15_000, 400)))
    result = use(table.assign(id=[None, *range(399)]), FITTED)
    assert list(result["X"]) == ["town", "size"]
    assert error(result) > 12_000


def test_repeated_coin_tosses_are_counted_and_cannot_be_predicted():
    tosses = shop().assign(sales=np.random.default_rng(1).choice(["heads", "tails"], 400))
    table = pd.concat([tosses] * 3, ignore_index=True).assign(id=range(1200))
    table["size"] = table["size"].mask(table.index % 400 == 7)
    result = use(table, FITTED, **CLASSES | DATED)
    assert result["printed"]["split"].startswith("800 rows are repeats")
    assert not straddles(result, table.index % 400)
    assert error(result) == pytest.approx(np.log(2), abs=0.05)
    assert result["booster"].n_iter_ < 40  # copies among the validation rows would keep it going


@cache
def fitted_shop():
    return use(shop(), END, TIME="day", **DATED)


def test_early_stopping_watches_the_validation_rows():
    result = fitted_shop()
    residuals = (result["y"] - result["model"].predict(result["X"]))[result["val"]]
    assert -result["booster"].validation_score_[-1] == pytest.approx((residuals**2).mean() / 2)


def test_the_test_rows_affect_nothing_that_is_shown():
    result = fitted_shop()
    changed = shop().assign(sales=lambda t: t["sales"].mask(result["test"], 0))
    other = use(changed, END, TIME="day", **DATED)
    assert [other["printed"][name] for name in (FITTED, END)] == [
        result["printed"][name] for name in (FITTED, END)
    ]
    assert execute("report(test)", other)[0].endswith(f"{error(other):.3g}")


def predict(result, new_rows):
    variables = Edited({"new_rows": result["read"](saved(new_rows))})
    variables.update(result)
    execute(CELLS[END], variables)
    return variables["predictions"]


def test_new_rows_are_converted_and_checked_like_the_old():
    result = fitted_shop()
    expected = result["model"].predict(result["X"][:3])
    assert (predict(result, shop()[["town", "size", "day"]][:3]) == expected).all()
    _, large, small = predict(result, "day,size,town\n,,\n,8,Paris\n,2,Paris\n")
    assert large - small == pytest.approx(6000, rel=0.15)
    with pytest.raises(ValueError, match="'size'.*'8kg'"):
        predict(result, "day,size,town\n2022-01-01,8kg,York\n")
    with pytest.raises(ValueError, match="'town' is not among"):
        predict(result, "day,size\n2022-01-01,8\n")


def test_a_true_or_false_target_with_a_blank_is_predicted_by_name():
    table = with_classes(False, True).astype({"sales": object})
    table.loc[7, "sales"] = None
    result = use(table, END, **CLASSES)
    assert result["printed"]["summary"].startswith("1 of 400 rows are left out")
    assert predict(result, "size,town\n2,York\n8,York\n").tolist() == ["False", "True"]


def test_empty_columns_and_hundreds_of_categories_do_no_harm():
    table = shop(3000).assign(empty=None, blank=None, never=None, rare=pd.Series({3: 1.0}))
    table["till"] = np.arange(3000) % 300
    columns = {"NUMBERS": ["size", "empty", "rare"], "CATEGORIES": ["town", "till", "blank"]}
    assert error(use(table, FITTED, DATES={"never": "ISO8601"}, **columns)) < 200


@pytest.mark.weekly
def test_a_small_target_is_fitted_as_well_and_printed_in_significant_figures():
    result = use(shop().assign(sales=lambda t: t["sales"] * 1e-9), FITTED)
    assert error(result) == pytest.approx(1e-9 * error(use(shop(), FITTED)), rel=0.05)
    assert f"{error(result):.3g}" in execute("report(test)", result)[0]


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
    result = use(
        load(),
        FITTED,
        TARGET=target,
        IS_CLASS=task == "classification",
        REPEATS_ARE_COPIES=copies,
        **columns,
    )
    assert error(result) < 0.7 * error(result, "baseline")
