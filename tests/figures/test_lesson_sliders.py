"""Move every slider of every lesson to both ends, and try the capstone's template on other data."""

from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import pytest

from gbcourse import datasets, explorers

LESSONS = sorted((Path(__file__).parents[2] / "notebooks").glob("[0-9][0-9]_*.ipynb"))


def code_of(lesson):
    return [cell.source for cell in nbformat.read(lesson, 4).cells if cell.cell_type == "code"]


def explorers_of(lesson):
    """Run a lesson as far as its last explorer, and yield each explorer as it is made."""
    cells, namespace = code_of(lesson), {}
    wanted = [index for index, code in enumerate(cells) if "explorers." in code]
    assert wanted, "every lesson has an explorer"
    for index, code in enumerate(cells[: wanted[-1] + 1]):
        if index in wanted:
            exec(code.replace("explorers.", "_explorer = explorers."), namespace)
            yield namespace["_explorer"]
        else:
            exec(code, namespace)


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda path: path.stem)
def test_every_slider_changes_the_picture_between_its_ends(lesson):
    for explorer in explorers_of(lesson):
        assert isinstance(explorer, explorers.Explorer)
        for name, control in explorer.controls.items():
            pictures = []
            for index in (0, len(control.options) - 1):  # each is left at its far end
                control.index = index
                pictures.append(bytes(explorer.image.value))
            assert pictures[0] != pictures[1], name


def ames_with_gaps():
    houses = datasets.load_ames().iloc[::3]
    return houses.mask(np.random.default_rng(0).random(houses.shape) < 0.05)


@pytest.mark.parametrize(
    ("table", "target", "task"),
    [
        (ames_with_gaps, "price", "regression"),
        (datasets.load_penguins, "species", "classification"),
        (lambda: datasets.load_penguins().select_dtypes("number"), "body_mass_g", "regression"),
        (
            lambda: pd.get_dummies(datasets.load_penguins(), columns=["island"]),
            "sex",
            "classification",
        ),
    ],
)
def test_the_capstone_template_beats_its_baseline_on_other_tables(tmp_path, table, target, task):
    path = tmp_path / "my table.csv"
    table().to_csv(path, index=False, encoding="utf-8-sig", lineterminator="\r\n")
    imports, *cells = code_of(LESSONS[-1])[-4:]  # they must work with nothing from the lesson
    template = "\n".join(cells)
    theirs = f"PATH, TARGET, TASK, DROP = {str(path)!r}, {target!r}, {task!r}, []\n"
    namespace = {}
    exec(f"{imports}\n{theirs}{template[template.index('table = pd.read_csv') :]}", namespace)
    assert namespace["test_errors"]["booster"] < 0.5 * namespace["test_errors"]["baseline"]
