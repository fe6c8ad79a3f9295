"""Choose the statements to run, by comparing a submission with the blank homework."""

from collections.abc import Iterator
from dataclasses import replace

from gbcourse.grading.results import Statement
from gbcourse.grading.statements import all_bound


def program(own: list[Statement], blank: list[Statement], answers: set[str]) -> list[Statement]:
    """`answers` holds the names that the student was asked to define."""
    statements = _without_practice_checks(own, blank, answers)
    statements = list(_without_leftover_stubs(statements, blank, answers))
    return _with_deleted_statements(statements, blank, answers)


def _without_practice_checks(
    statements: list[Statement], blank: list[Statement], answers: set[str]
) -> list[Statement]:
    """Skip the handed-out uses of `check`, unless the student builds on what they define.

    They earn nothing, and each would wait again for a function that never returns.
    """
    practice = {statement.code for statement in blank if "check" in statement.uses}
    needed = set(answers)
    kept = []
    for statement in reversed(statements):
        if statement.code not in practice or statement.binds & needed:
            needed |= statement.uses
            kept.append(statement)
    return kept[::-1]


def _without_leftover_stubs(
    statements: list[Statement], blank: list[Statement], answers: set[str]
) -> Iterator[Statement]:
    """Skip a stub that would overwrite an answer written further up."""
    stubs = {statement.code for statement in blank if statement.binds & answers}
    answered: set[str] = set()
    for statement in statements:
        if statement.code not in stubs and not statement.is_empty_function:
            answered |= statement.binds
        elif statement.binds & answered:
            continue
        yield statement


def _with_deleted_statements(
    statements: list[Statement], blank: list[Statement], answers: set[str]
) -> list[Statement]:
    """Put back what the homework supplied, if the notebook still needs it and has lost it."""
    defined = all_bound(statements) | answers
    lost = {name: s for s in reversed(blank) for name in s.binds - defined}
    program = []

    def add(statement: Statement) -> None:
        for name in sorted(statement.uses):
            if supplied := lost.pop(name, None):
                add(replace(supplied, cell=0))
        program.append(statement)

    for statement in statements:
        add(statement)
    return program
