"""Checks for homework 15."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from gbcourse.checks import Dice, Function, Mistake, Pencil, record_step, samples, slip
from gbcourse.checks.drawing import bars

TITLE = "Categories and leaks"

OTHER_SHOPS_ROWS = 5


def deal_sales(dice: Dice) -> dict[str, Any] | None:
    sales, m = dice.distinct(5, 60, 6), dice.integer(2, 4)
    total, code = dice.integer(120, 200), dice.integer(20, 45)
    numbers: dict[str, Any] = {
        "A": sales[:3],
        "B": sales[3:5],
        "C": sales[5:],
        "m": m,
        "total": total,
        "code": code,
    }
    is_plausible = 5 <= codes_by_hand(**numbers)["hidden target"] <= 60
    return numbers if sales.sum() % 6 == 0 and is_plausible else None


def codes_by_hand(
    A: np.ndarray,
    B: np.ndarray,
    C: np.ndarray,
    m: int,
    total: int,
    code: int,
    overall: Callable[..., float] = lambda *shops: np.concatenate(shops).mean(),
    own_target_out: bool = True,
    own_count_out: bool = True,
    unseen: float | None = None,
) -> dict[str, Any]:
    mean = overall(A, B, C)
    return {
        "new rows": [(A.sum() + m * mean) / (len(A) + m), mean if unseen is None else unseen],
        "leave one out": (A.sum() - own_target_out * A + m * mean) / (len(A) - own_count_out + m),
        "hidden target": total + m * mean - code * (OTHER_SHOPS_ROWS - own_count_out + m),
    }


CODES_BY_HAND = Pencil(
    name="codes_by_hand",
    deal=deal_sales,
    reference=codes_by_hand,
    mistakes=[
        Mistake(
            "no smoothing",
            "Those are plain means, with no smoothing. Add m imaginary rows that have the overall "
            "mean.",
            lambda m, **numbers: codes_by_hand(m=0, **numbers),
        ),
        Mistake(
            "mean of the shops' means",
            "Your overall mean is the mean of the three shops' means. It should be the mean of "
            "all six rows.",
            partial(codes_by_hand, overall=lambda *shops: np.mean([s.mean() for s in shops])),
        ),
        Mistake(
            "unseen shop gets zero",
            "You give shop D a code of 0. Use the formula with no real rows, so that only the m "
            "imaginary rows remain.",
            partial(codes_by_hand, unseen=0.0),
        ),
        Mistake(
            "own row still counted",
            "You take the row's target out of the sum, but you still count the row when you "
            "divide. Count only the other rows.",
            partial(codes_by_hand, own_count_out=False),
        ),
        Mistake(
            "own target left in",
            "Your three codes are all the same, because each includes its own row's target. Leave "
            "that row out of both the sum and the count.",
            partial(codes_by_hand, own_target_out=False, own_count_out=False),
        ),
        Mistake(
            "smoothing not undone",
            "The hidden row's code was smoothed like the others. Write out its formula, with the "
            "target as the unknown.",
            slip(
                codes_by_hand,
                "hidden target",
                lambda total, code, **_: total - (OTHER_SHOPS_ROWS - 1) * code,
            ),
        ),
    ],
)


def shops(rng: np.random.Generator, size: int, n_shops: int) -> np.ndarray:
    return rng.choice(list("ABCDEFGHIJKL"[:n_shops]), size)


def dated_sales(rng: np.random.Generator, size: int) -> dict[str, Any]:
    return {
        "category": shops(rng, size, 2 + size // 8),
        "day": rng.integers(1, 8, size),
        "y": samples.targets(rng, size),
        "delay": int(rng.integers(1, 4)),
        "m": float(rng.choice([0.5, 1, 2, 3])),
        "prior": float(rng.integers(10, 20)),
    }


def codes_in_time(
    category: np.ndarray,
    day: np.ndarray,
    y: np.ndarray,
    delay: int,
    m: float,
    prior: float,
    wait: Callable[[int], int] = lambda delay: delay,
    only_rows_above: bool = False,
    by_category: bool = True,
    imaginary_total: Callable[..., float] = lambda m, prior, y: m * prior,
    sorted_by_day: bool = False,
) -> np.ndarray:
    uses = day <= day[:, None] - wait(delay)  # uses[i, j]: row j goes into the code of row i
    if by_category:
        uses &= category == category[:, None]
    if only_rows_above:
        uses = np.tril(uses)
    code = (uses @ y + imaginary_total(m, prior, y)) / (uses.sum(axis=1) + m)
    for row, used in enumerate(uses):
        record_step(
            f"Row {row}",
            {
                "rows known": np.flatnonzero(used),
                "their y": y[used],
                "smoothed towards": prior,
                "code": code[row],
            },
        )
    return code[np.argsort(day, kind="stable")] if sorted_by_day else code


CODES_IN_TIME = Function(
    name="codes_in_time",
    reference=codes_in_time,
    inputs=dated_sales,
    drawing=bars("row", "code"),
    points=3,
    mistakes=[
        Mistake(
            "delay ignored",
            "You use the targets of every earlier day. A target is known only `delay` days after "
            "its own day.",
            partial(codes_in_time, wait=lambda delay: 1),
        ),
        Mistake(
            "same day used",
            "Your codes use the targets of the row's own day, including its own target. Those are "
            "not known until `delay` days later.",
            partial(codes_in_time, wait=lambda delay: 0),
        ),
        Mistake(
            "waits a day too long",
            "Nothing leaks, but you wait one day too long. A target from exactly `delay` days ago "
            "is already known.",
            partial(codes_in_time, wait=lambda delay: delay + 1),
        ),
        Mistake(
            "delay runs backwards",
            "Your codes use targets from later days. Check the sign of `delay` in your comparison.",
            partial(codes_in_time, wait=lambda delay: -delay),
        ),
        Mistake(
            "table taken as sorted",
            "You look only at the rows higher up in the table. The table is not sorted, so a row "
            "from an earlier day may come further down.",
            partial(codes_in_time, only_rows_above=True),
        ),
        Mistake(
            "codes left in order of day",
            "Your codes are right, but they are sorted by day. Return them in the order of the "
            "rows that you were given.",
            partial(codes_in_time, sorted_by_day=True),
        ),
        Mistake(
            "categories pooled",
            "You give all the rows of one day the same code. Use only the targets of the row's "
            "own category.",
            partial(codes_in_time, by_category=False),
        ),
        Mistake(
            "overall mean for the prior",
            "You smooth towards the mean of `y`, which includes future targets. Use `prior` "
            "instead.",
            partial(codes_in_time, imaginary_total=lambda m, prior, y: m * y.mean()),
        ),
        Mistake(
            "prior added once",
            "Your codes are right only when `m` is 1. There are m imaginary rows, so add m times "
            "`prior` to the sum.",
            partial(codes_in_time, imaginary_total=lambda m, prior, y: prior),
        ),
    ],
)


def grouped_rows(rng: np.random.Generator, size: int) -> dict[str, Any] | None:
    group, n_folds = shops(rng, size + 2, min(size, 12)), int(rng.integers(2, 4 + (size > 8)))
    return {"group": group, "n_folds": n_folds} if len(set(group)) >= n_folds else None


def balanced_folds(
    group: np.ndarray,
    n_folds: int,
    turn: Callable[[int, int, str], Any] = lambda size, first, name: (-size, first),
    load_of: Callable[[int], int] = lambda size: size,
    lightest: Callable[[np.ndarray], Any] = np.argmin,
) -> np.ndarray:
    names = group.tolist()
    sizes, load, fold_of = Counter(names), np.zeros(n_folds), {}
    for name in sorted(sizes, key=lambda name: turn(sizes[name], names.index(name), name)):
        fold_of[name] = lightest(load)
        record_step(
            f"Group {name}",
            {
                "rows": sizes[name],
                "first row": names.index(name),
                "fold sizes so far": load,
                "its fold": fold_of[name],
            },
        )
        load[fold_of[name]] += load_of(sizes[name])
    return np.array([fold_of[name] for name in names])


BALANCED_FOLDS = Function(
    name="balanced_folds",
    reference=balanced_folds,
    inputs=grouped_rows,
    mistakes=[
        Mistake(
            "groups dealt in turn",
            "You give the folds equal numbers of groups. Put each group into the fold that has "
            "the fewest rows so far.",
            partial(balanced_folds, load_of=lambda size: 1),
        ),
        Mistake(
            "smallest group first",
            "You place the smallest groups first. Start with the largest.",
            partial(balanced_folds, turn=lambda size, first, name: (size, first)),
        ),
        Mistake(
            "groups not sorted by size",
            "You place the groups in the order in which they appear in the table. Sort them by "
            "size, and use the table's order only to break ties.",
            partial(balanced_folds, turn=lambda size, first, name: first),
        ),
        Mistake(
            "ties in alphabetical order",
            "You take groups of equal size in alphabetical order, as `np.unique` returns them. "
            "Take them in the order of their first rows.",
            partial(balanced_folds, turn=lambda size, first, name: (-size, name)),
        ),
        Mistake(
            "ties in reverse alphabetical order",
            "You take groups of equal size in reverse alphabetical order. Take them in the order "
            "of their first rows.",
            partial(balanced_folds, turn=lambda size, first, name: (-size, -ord(name))),
        ),
        Mistake(
            "ties reversed",
            "Of two groups of one size, you place the later first. Reversing a sorted list "
            "reverses its ties as well.",
            partial(balanced_folds, turn=lambda size, first, name: (-size, -first)),
        ),
        Mistake(
            "last of the lightest folds",
            "When several folds have equally few rows, you choose the highest number. Choose the "
            "lowest.",
            partial(balanced_folds, lightest=lambda load: np.flatnonzero(load == load.min())[-1]),
        ),
    ],
)


def folded_sales(rng: np.random.Generator, size: int) -> dict[str, Any]:
    return {
        "category": shops(rng, size, 2 + size // 4),
        "y": samples.targets(rng, size),
        "fold": rng.permutation(size) % rng.integers(2, 4),
        "m": float(rng.integers(1, 4)),
    }


def out_of_fold_codes(
    category: np.ndarray,
    y: np.ndarray,
    fold: np.ndarray,
    m: float,
    mean_of: Callable[[np.ndarray], Any] = lambda others: others,
    unseen: Callable[[float, np.ndarray], float] = lambda mean, y: mean,
) -> np.ndarray:
    """`mean_of` picks the rows of the overall mean. `unseen` gives an unseen category's code."""
    code = np.zeros(len(y))
    for row in range(len(y)):
        others = fold != fold[row]
        mean, known = y[mean_of(others)].mean(), y[others & (category == category[row])]
        code[row] = (known.sum() + m * mean) / (len(known) + m) if len(known) else unseen(mean, y)
        record_step(
            f"Row {row}",
            {"other folds' mean": mean, "their y in its category": known, "code": code[row]},
        )
    return code


OUT_OF_FOLD_CODES = Function(
    name="out_of_fold_codes",
    reference=out_of_fold_codes,
    inputs=folded_sales,
    planted=partial(out_of_fold_codes, mean_of=np.ones_like, unseen=lambda mean, y: 0.0),
    drawing=bars("row", "code"),
    mistakes=[
        Mistake(
            "overall mean leaks",
            "You have fixed one bug. The overall mean still includes the targets of the fold that "
            "is being encoded, so they leak into its codes. Take the mean of the other folds "
            "only.",
            partial(out_of_fold_codes, mean_of=np.ones_like),
        ),
        Mistake(
            "unseen category gets zero",
            "You have fixed one bug. A row whose category occurs in no other fold still gets a "
            "code of 0. It should get the overall mean, like any unseen category.",
            partial(out_of_fold_codes, unseen=lambda mean, y: 0.0),
        ),
        Mistake(
            "unseen category leaks",
            "When a category occurs in no other fold, you give it the mean of the whole table, "
            "which includes its own targets. Use the mean of the other folds.",
            partial(out_of_fold_codes, unseen=lambda mean, y: y.mean()),
        ),
        Mistake(
            "mean of the fold itself",
            "You take the overall mean from the fold that is being encoded. Take it from the "
            "other folds.",
            partial(out_of_fold_codes, mean_of=np.logical_not),
        ),
    ],
)

EXERCISES = [CODES_BY_HAND, CODES_IN_TIME, BALANCED_FOLDS, OUT_OF_FOLD_CODES]
