"""An answer that holds a wrong idea is led to it, and is told nothing that points elsewhere."""

import re
from dataclasses import replace

import pytest
from homework_kit import HOMEWORK_OF, NUMBERED, answer, sources
from weekly import mostly_weekly


def mark(exercise, source):
    name = HOMEWORK_OF[exercise]
    return NUMBERED[name].exercise(exercise).check_in(answer(name, source), "s1", 0)


def given(exercise):
    return sources("homework", HOMEWORK_OF[exercise])[exercise]


MEAN_RANK = """
def tied_ndcg(grades, scores, k):
    gains = 2.0**grades - 1
    rank = np.array([(scores > s).sum() + ((scores == s).sum() + 1) / 2 for s in scores])
    dcg = np.sum((gains / np.log2(rank + 1))[rank <= k])
    return dcg / np.sum(np.sort(gains)[::-1][:k] / np.log2(np.arange(k) + 2))
"""
RATIO_OF_MEDIANS = "def absolute_step(r, h):\n    return np.median(r) / np.median(h[h != 0])"
ONE_CALL_A_ROW = """
def mean_over_queries(metric, grades, scores, qid):
    values = [metric(grades[qid == q][np.argsort(-scores[qid == q])]) for q in qid]
    return np.median(values)
"""


@pytest.mark.parametrize(
    ("exercise", "source", "step"),
    [
        ("tied_ndcg", MEAN_RANK, "gain to expect there, over all orders of the ties = [1, 7, 7"),
        ("absolute_step", RATIO_OF_MEDIANS, "at γ = 2: absolute errors = [0, 4, 8, 16]"),
        ("mean_over_queries", ONE_CALL_A_ROW, "counts once: values to average = [1, 0.5]"),
    ],
    ids=["mean rank", "ratio of medians", "one call a row"],
)
def test_another_method_is_shown_the_right_working(search_for_edits, exercise, source, step):
    verdict = mark(exercise, source)
    assert step in verdict.example
    assert "is right" not in verdict.hint


RUNNING_MEAN = """
def codes_in_time(category, day, y, delay, m, prior):
    codes = []
    for name, today in zip(category, day):
        arrived = day + delay <= today
        {}
        known = y[arrived & (category == name)]
        codes.append((known.sum() + m * mean) / (len(known) + m))
    return codes
"""
SO_FAR = "y[arrived].mean()"


@pytest.mark.parametrize(
    ("lines", "words"),
    mostly_weekly(
        [
            ([f"mean = {SO_FAR} if arrived.sum() > 0 else prior"], f"the case `{SO_FAR}`"),
            ([f"mean = np.where(arrived.sum() < 1, prior, {SO_FAR})"], f"case `{SO_FAR}`"),
            (
                ["mean = prior", "if arrived.sum() > 0:", f"    mean = {SO_FAR}"],
                f"whether this line should run:\n    mean = {SO_FAR}",
            ),
            (
                ["if arrived.sum() < 1:", "    mean = prior", "else:", f"    mean = {SO_FAR}"],
                f"whether this line should run:\n    mean = {SO_FAR}",
            ),
        ],
        every=2,
    ),
)
def test_a_wrong_branch_is_blamed_and_not_the_condition_that_could_cut_it_off(lines, words):
    assert words in mark("codes_in_time", RUNNING_MEAN.format("\n        ".join(lines))).example


def test_the_line_to_look_at_follows_the_working_and_is_not_called_the_mistake():
    source = """
def fewest_trees(errors, slack):
    spread = errors.max() - errors.min()
    limit = errors.min() + slack * spread
    return np.argmax(errors <= limit) + 1
"""
    verdict = mark("fewest_trees", source)
    assert (verdict.mistake, "line" in verdict.hint) == ("wrong value", False)
    working, place = verdict.example.split("A place to look")
    assert "The right working" in working
    assert "or in an earlier line" in place


def test_no_mix_up_of_arguments_is_guessed_when_several_fit(search_for_edits):
    """No round improves on the first if the errors are sorted, all zeros or all ones."""
    listed = NUMBERED["04_early_stopping"].exercise("stopping_round")
    notebook = {"stopping_round": lambda errors, patience, tol: patience + 1}
    assert "as if" not in replace(listed, mistakes=[]).check_in(notebook, "s1", 0).hint


def test_an_answer_that_is_given_its_scores_is_not_asked_where_they_start(search_for_edits):
    source = given("softmax_round").replace("np.exp(F).sum()", "(2 + np.exp(F))")
    assert mark("softmax_round", source).hint.endswith("how you compute the targets from `F`.")


def test_the_rows_of_a_wrong_fit_are_given_by_their_numbers(search_for_edits):
    source = given("held_out_error").replace("(X, y)", "(X[held_out], y[held_out])")
    verdict = mark("held_out_error", source)
    flags = re.search(r"held_out += \[(.*)\]", verdict.example)[1].split(", ")
    fitted, wanted = ([n for n, f in enumerate(flags) if f == flag] for flag in ("True", "False"))
    assert f"`fit_learner` on rows {fitted} of `X`" in verdict.hint
    assert f"should be called on rows {wanted} of `X`" in verdict.hint


def test_another_tie_rule_is_not_called_another_order(search_for_edits):
    source = """
def balanced_folds(group, n_folds):
    last = {name: row for row, name in enumerate(group)}
    fold, load = np.zeros(len(group)), np.zeros(n_folds)
    for name in sorted(last, key=lambda name: (-np.sum(group == name), last[name])):
        fold[group == name] = lightest = np.argmin(load)
        load[lightest] += np.sum(group == name)
    return fold
"""
    verdict = mark("balanced_folds", source)
    assert "another order" not in verdict.hint
    assert "Group D: rows = 2; first row = 1;" in verdict.example


def test_an_input_that_is_right_by_luck_is_not_taken_for_a_special_case(search_for_edits):
    """Only a line, which fits all that it can in round 1, hides the shrinking steps."""
    source = """
def improve(model, X, y, fit_learner, n_rounds):
    r, learners = y - model(X), []
    for m in range(1, n_rounds + 1):
        learners.append(fit_learner(X, r))
        r = r - learners[-1](X) / m
    return lambda X: model(X) + sum(h(X) / m for m, h in enumerate(learners, start=1))
"""
    verdict = mark("improve", source)
    assert verdict.status == "failed"
    assert "only when" not in verdict.hint


def test_a_view_in_place_of_a_copy_is_an_attempt_and_is_explained(search_for_edits):
    verdict = mark("all_stages", given("all_stages").replace("yield F", "yield F[:]"))
    assert (verdict.status, verdict.mistake) == ("failed", "bug still there")
    assert "A slice or a new name does not copy an array" in verdict.hint


def test_a_comment_is_no_attempt():
    verdict = mark("all_stages", given("all_stages").replace("yield F", "yield (F)  # why?"))
    assert verdict.status == "not attempted"


PLANTED = [e for a in NUMBERED.values() for e in a.exercises if getattr(e, "planted", None)]


@pytest.mark.parametrize("exercise", PLANTED, ids=lambda exercise: exercise.name)
def test_any_edit_of_the_given_code_is_noticed(exercise):
    notebook = answer(HOMEWORK_OF[exercise.name], given(exercise.name) + "\n    pass")
    assert exercise.check_in(notebook, "s1", 0, diagnose=False).mistake == "bug still there"
