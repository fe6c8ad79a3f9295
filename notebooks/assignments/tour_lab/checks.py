"""Checks for the tour's lab. Each exercise is tested with the homework that it comes from."""

from gbcourse.checks import imported

TITLE = "The tour's lab"

EXERCISES = [
    imported("01_residual_fitting_by_hand", "two_stumps"),
    imported("02_learning_rate", "add_up_leaves"),
    imported("03_staged_predict", "best_stage"),
]
