"""What every kind of exercise has in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

PRACTICE_SEED = 0


@dataclass(frozen=True)
class Verdict:
    """The result of one check, as plain text."""

    status: Literal["passed", "failed", "not attempted"]
    mistake: str = ""  # a short, stable label by which a class's failures can be counted
    hint: str = ""
    example: str = ""  # a small input with what was expected and what came back


@dataclass(frozen=True)
class Mistake:
    """A typical wrong answer. Work that behaves like `variant` is given this label and hint."""

    label: str
    hint: str
    variant: Callable[..., Any]


@dataclass(frozen=True, kw_only=True, eq=False)
class Exercise(ABC):
    """One auto-marked exercise. The student defines a variable or function called `name`."""

    name: str
    reference: Callable[..., Any]
    mistakes: Sequence[Mistake]
    points: int = 2

    @abstractmethod
    def mark(self, namespace: Mapping[str, Any], student_id: str, seed: int) -> Verdict:
        """Judge the answer in `namespace`. Prints nothing, and survives the student's errors."""

    def picture(self, namespace: Mapping[str, Any], seed: int) -> bytes | None:
        """A PNG of the failing example, where the exercise has a drawing."""
        return None

    def undefined(self) -> Verdict:
        return Verdict(
            "not attempted",
            hint=f"Nothing is called `{self.name}` yet. Run the cell that defines it, "
            "and keep that name.",
        )
