"""The save hook drops an explorer's widget view, and touches nothing else."""

import pytest

from gbcourse.course.save_hook import before_save
from gbteach.authoring.widget_views import WIDGET_VIEW

PICTURE = {"image/png": "AAAA", "text/plain": "A slider"}
VIEW = {WIDGET_VIEW: {"model_id": "a"}}


def model(source, data):
    cell = {"cell_type": "code", "source": source, "outputs": [{"text": "1"}, {"data": dict(data)}]}
    return {"type": "notebook", "content": {"cells": [{"cell_type": "raw", "source": ""}, cell]}}


@pytest.mark.parametrize("source", ["import gbcourse", ["x = 1\n", "from gbcourse import plots"]])
def test_an_explorer_is_saved_as_its_picture(source):
    saved = model(source, PICTURE | VIEW)
    before_save(model=saved, path="a.ipynb")
    assert saved == model(source, PICTURE)


@pytest.mark.parametrize(
    ("source", "data"), [("import ipympl", PICTURE | VIEW), ("import gbcourse", VIEW)]
)
def test_other_notebooks_and_other_widgets_are_saved_as_they_are(source, data):
    saved = model(source, data)
    before_save(model=saved, path="a.ipynb")
    assert saved == model(source, data)


def test_a_text_file_is_saved_as_it_is():
    saved = {"type": "file", "content": "import gbcourse"}
    before_save(model=saved, path="a.py")
    assert saved == {"type": "file", "content": "import gbcourse"}
