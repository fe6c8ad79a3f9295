"""Exercises, and the verdict on an answer to one."""

from gbteach.checks.dice import Dice, normalise_id
from gbteach.checks.exercise import PRACTICE_SEED, Exercise, Mistake, Verdict
from gbteach.checks.function import Function
from gbteach.checks.pencil import Pencil

__all__ = [
    "PRACTICE_SEED",
    "Dice",
    "Exercise",
    "Function",
    "Mistake",
    "Pencil",
    "Verdict",
    "normalise_id",
]
