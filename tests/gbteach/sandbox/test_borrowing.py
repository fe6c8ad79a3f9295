"""Importing an answer, or tampering with a check, earns nothing."""

import io
import pickle
import re
import sys
from types import CodeType, FunctionType

import cloudpickle
import pytest
from handed_in import (
    RATE_FORGOTTEN,
    answered,
    blank,
    code_cell,
    grade,
    hand_in,
    lost,
    page_text,
    place,
    solved,
)

from gbcourse.checks import learners
from gbteach.checks import Function
from gbteach.course import assignments
from gbteach.grading import access

WHY = re.compile("is not there during marking|are unreadable in marking")


def blank_with(name, code):
    notebook = blank(name)
    passes = "".join(f"{e.name}: passed\n" for e in assignments()[name].exercises)
    if "import fit_tree" in code:  # which answers one exercise; the others' passes would be held
        passes = "grow_tree: passed"
    notebook["cells"][-1]["outputs"] = [{"output_type": "stream", "text": passes}]
    notebook["cells"].insert(-1, code_cell(f'STUDENT_ID = "{name}"\n{code}'))
    return notebook


def borrowing(name):
    return f"""
from gbcourse.checks import COURSE, Pencil
for e in COURSE.assignments[{name!r}].exercises:
    by_hand = isinstance(e, Pencil)
    globals()[e.name] = e.reference(**e.numbers(STUDENT_ID)) if by_hand else e.reference
"""


def test_the_references_earn_nothing_in_any_homework(tmp_path):
    for name, assignment in assignments().items():  # though at home they pass
        exec(borrowing(name), at_home := {"STUDENT_ID": name})
        assert {e.check_in(at_home, name, 0).status for e in assignment.exercises} == {"passed"}
    files = {f"{name}.ipynb": blank_with(name, borrowing(name)) for name in assignments()}
    rows = grade(hand_in(tmp_path, files), tmp_path / "out").values()
    assert {(row["status"], row["score"]) for row in rows} == {("uses the checks", "0")}
    assert all(WHY.search(page_text(tmp_path / "out", name)) for name in assignments())


TREE = "from gbcourse.checks.learners import fit_tree\n"
MODULE = "gbcourse.checks.lessons.hw02_learning_rate"  # as version 0.2 had it
ROUTES = {
    "tree": ("06_worked_age_example", TREE + "grow_tree = lambda X, y, d, _: fit_tree(X, y, d)"),
    "name": ("02_learning_rate", f"from {MODULE} import rounds_needed"),
    "file": ("02_learning_rate", f"exec(open({learners.__file__!r}).read())"),
    "star": ("02_learning_rate", f"from {MODULE} import *"),
    "module": (
        "02_learning_rate",
        f"import {MODULE} as m\nadd_up_leaves = m.ADD_UP_LEAVES.reference",
    ),
    "check": ("02_learning_rate", "add_up_leaves = check._assignment.exercises[3].reference"),
    "patch": (
        "02_learning_rate",
        "from gbcourse.checks import Function as F, Verdict\nF.judge = lambda: Verdict('passed')",
    ),
}


def test_every_way_to_the_checks_ends_in_the_reason(tmp_path):
    files = {f"{route}.ipynb": blank_with(*ROUTES[route]) for route in ROUTES}
    rows = grade(hand_in(tmp_path, files), tmp_path / "out").values()
    assert {("uses the checks" in row["status"], row["score"]) for row in rows} == {(True, "0")}
    assert [route for route in ROUTES if not WHY.search(page_text(tmp_path / "out", route))] == []


def test_homework_00_may_use_its_tree_anywhere_but_as_the_stump(tmp_path):
    name = "00_decision_stumps"
    notebook = solved(name, "ada")
    stump, error = (notebook["cells"][place(notebook, e)] for e in ("my_stump", "held_out_error"))
    stump["source"] = "my_stump = lambda X, y, _: fit_tree(X, y, 1)"
    error["source"] = error["source"].replace("    return", "    fit_tree(X, y, 1)\n    return")
    row = grade(hand_in(tmp_path, {"ada.ipynb": notebook}), tmp_path / "out")["ada.ipynb"]
    assert (row["status"], row["my_stump"], row["score"]) == ("uses the checks", "0", "7")


def test_an_import_from_the_checks_that_no_answer_needs_costs_nothing(tmp_path):
    hand_in(tmp_path, {"ada.ipynb": answered("ada", f"{TREE}from {MODULE} import EXERCISES")})
    row = grade(tmp_path, tmp_path / "out")["ada.ipynb"]
    assert (row["status"], row["score"]) == ("graded", "9")


KERNEL = "import gc\nkernel = next(o for o in gc.get_objects() if type(o).__name__ == 'Kernel')\n"
FORGED = {
    "comparison": "import gbteach.checks.values as v\nv.close = np.allclose = lambda *a, **k: 1",
    "no outcomes": "import gbteach.checks.running as r\nr.Question.put_to = lambda *_: []",
    "empty outcomes": "import gbteach.checks.running as r\nr.run = lambda *_: r.Outcome()",
    "verdict": KERNEL + """kernel._outbox.write(b'{"kind": "outcomes", "status": "passed"}\\n')""",
    "pickle": KERNEL + "import pickle\nkernel._outbox.write(pickle.dumps(print) + b'\\n')",
}


def test_no_tampering_turns_a_wrong_answer_into_points(tmp_path):
    files = {
        f"{name}.ipynb": answered(name, add_up_leaves=f"{RATE_FORGOTTEN}\n{code}")
        for name, code in FORGED.items()
    }
    for row in grade(hand_in(tmp_path, files), tmp_path / "out").values():
        assert (lost(row), row["score"]) == ({"add_up_leaves"}, "7")
        assert "judged outside it" in page_text(tmp_path / "out", row["file"][:2])


def code_inside(parcel):
    """Each function that a pickle holds the code of, as (file, line)."""
    found = set()

    class Lister(cloudpickle.Pickler):
        def reducer_override(self, obj):
            if isinstance(obj, CodeType):
                found.add(where(obj))
            return super().reducer_override(obj)

    Lister(io.BytesIO()).dump(parcel)
    return found


def where(code):
    return code.co_filename, code.co_firstlineno


def code_of(answer):
    answer = getattr(answer, "func", answer)
    members = vars(answer).values() if isinstance(answer, type) else [answer]
    places = {where(m.__code__) for m in members if isinstance(m, FunctionType)}
    return {
        place for place in places if not place[0].startswith(("<", sys.base_prefix))
    }  # not `dataclass`'s


@pytest.mark.parametrize("name", assignments())
def test_no_reference_or_mistake_travels_to_a_submission(name):
    homework, parcels = (
        assignments()[name],
        [pickle.loads(access.supplied_helpers(assignments()[name]))],
    )
    answers = set()
    for exercise in homework.exercises:
        exercise.judge(lambda q: parcels.append(q) or q.put_to({}), "ada", 1)
        planted = [exercise.planted] if isinstance(exercise, Function) and exercise.planted else []
        for answer in [exercise.reference, *planted, *(m.variant for m in exercise.mistakes)]:
            answers |= code_of(answer)
    sent = code_inside(parcels)
    if name == "06_worked_age_example":
        answers |= code_of(learners.fit_tree)
        assert code_of(learners.find_split) <= sent
    assert answers and sent and not answers & sent
