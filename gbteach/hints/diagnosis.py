"""What can be said of a wrong function that behaves like none of the listed mistakes."""

import numpy as np

from gbteach.checks.running import RESULT, run
from gbteach.checks.trial import Results, Trial, failures
from gbteach.hints.line_limit import LineLimited
from gbteach.hints.patterns import Case, Symptom, argument_mixups, input_properties, relation


def behaviour(results: Results) -> Symptom | None:
    """A description that holds on every trial. `results` begins with a failure."""
    trial, first = results[0]
    names = trial.expected.parts.keys()
    if any(not names == got.parts.keys() == t.expected.parts.keys() for t, got in results):
        return None
    if all(trial.agree(got, first) for _, got in results):
        return Symptom("constant answer", "Your answer is the same for every input.")
    for name in names:
        cases = [Case(got.parts[name], t.expected.parts[name], t.inputs) for t, got in results]
        cases.sort(key=lambda case: trial.close(case.got, case.right))
        subject = "Your answer" if len(names) == 1 else f'Your "{name}"'
        is_wrong = not trial.close(cases[0].got, cases[0].right)
        if is_wrong and (found := relation(subject, cases, trial.close)):
            return found

    probe = LineLimited(trial.probe)
    fitting = [
        symptom
        for symptom, change in argument_mixups(trial.inputs)
        if all(t.agree(got, run(probe, t.reference, change(t.inputs))) for t, got in results)
    ]
    if len(fitting) == 1:  # several fit an answer that takes little notice of an argument
        return Symptom(fitting[0].label, f"Your results are as if {fitting[0].hint}.")
    return None


def troublesome_inputs(results: Results) -> Symptom | None:
    """A property of the inputs that all the failures share, and that is rare in other trials."""
    found = {
        trial: list(input_properties(trial.inputs)) + _answer_properties(trial)
        for trial, _ in results
    }
    wrong = [trial for trial, _ in failures(results)]
    counts = {
        trait: sum(trait in each for each in found.values())
        for trait in found[wrong[0]]
        if all(trait in found[trial] for trial in wrong)
    }
    for trait in sorted(counts, key=counts.__getitem__):
        chance = np.prod([(counts[trait] - i) / (len(results) - i) for i in range(len(wrong))])
        # The odd input on which an answer is right by luck is unlike the others in many ways.
        is_exact = counts[trait] == len(wrong) < len(results) - 2
        is_rare = is_exact or counts[trait] <= len(results) / 2
        if is_rare and chance < (0.02 if counts[trait] == len(wrong) else 1e-4):
            return Symptom(
                "special case", f"On our inputs, your answer is wrong only when {trait}."
            )
    return None


def _answer_properties(trial: Trial) -> list[str]:
    right = trial.expected.parts.get(RESULT, np.array([]))
    special = {"holds NaN": np.isnan(right).any()}
    if right.ndim == 0:
        special |= {f"is {right:g}": right in (0, 1, np.inf), "is negative": right < 0}
    return [f"the right answer {words}" for words, holds in special.items() if holds]
