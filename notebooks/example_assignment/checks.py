"""The checks of this assignment. An exercise's points are set here, and nowhere else."""

import numpy as np

from gbcourse.checks import Function, Mistake, Pencil

TITLE = "my_unit"
DATA_FILES = ["my_unit.csv"]  # the files of this folder that the notebook reads

EXERCISES = [
    Pencil(
        name="one_round",
        points=2,
        # Each student's own numbers. `reference` gets them by name, and returns the answer's parts.
        deal=lambda dice: {"y": dice.integer(50, 90), "F": dice.integer(10, 40)},
        reference=lambda y, F: {"residual": y - F, "new F": F + 0.1 * (y - F)},
        mistakes=[
            Mistake(
                "rate forgotten",
                "Only a tenth of the residual is added.",
                lambda y, F: {"residual": y - F, "new F": y},
            ),
        ],
    ),
    Function(
        name="mean_absolute_error",
        points=3,
        # The arguments, in order. The student's function must agree with `reference` on many such.
        inputs=lambda rng, size: {"y": rng.integers(0, 30, size), "F": rng.integers(0, 30, size)},
        reference=lambda y, F: np.mean(np.abs(y - F)),
        mistakes=[
            Mistake(
                "errors cancel",
                "A prediction that is too high must not make up for one that is too low.",
                lambda y, F: np.abs(np.mean(y - F)),
            ),
        ],
    ),
]
