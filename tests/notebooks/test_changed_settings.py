"""Part I runs to its end with other settings, and its figures still show their curves."""

import numpy as np
import pytest
from lesson_runs import run
from weekly import weekly_unless

from gbcourse.explorers import Explorer
from gbcourse.plots import Picture

CHANGES = {
    "00": [dict(SEED=2, DEEPEST=3), dict(SEED=7, DEEPEST=30)],
    "01": [dict(SEED=2, N_ROUNDS=10, NEW_X=0), dict(SEED=7, N_ROUNDS=1, NEW_X=9)],
    "02": [dict(SEED=2, RATE=0.01, FEW=1, MANY=20), dict(SEED=7, RATE=1.5, FEW=300, MANY=500)],
    "03": [
        dict(SEED=2, RATE=0.01, N_ROUNDS=3),
        dict(SEED=7, RATE=1.0, DEPTH=6, N_ROUNDS=60),
        dict(SEED=3, RATE=2.1, DEPTH=2, N_ROUNDS=30),
    ],
    "04": [
        dict(PATIENCE=1),
        dict(PATIENCE=3, SEED=2, RATE=0.1),
        dict(PATIENCE=50, SEED=7, RATE=1.0, DEPTH=4),
        dict(RATE=0.01, MAX_ROUNDS=20),
    ],
    "05": [dict(SEED=2, DEPTH=1, RATE=1.0, N_ROUNDS=300), dict(SEED=7, DEPTH=8, N_ROUNDS=1)],
    "06": [dict(SEED=7)],
}
CASES = [
    weekly_unless(number in ("01", "04") and n == 0, number, settings, id=f"{number}-{settings}")
    for number in CHANGES
    for n, settings in enumerate(CHANGES[number])
]


def curves_of(figure):
    if isinstance(figure, Explorer):
        panels = zip(figure.backdrop.axes, figure.drawn, strict=True)
    else:
        panels = [(ax, ax.lines) for ax in figure.axes] if isinstance(figure, Picture) else []
    for ax, artists in panels:
        for artist in artists:
            if hasattr(artist, "get_ydata") and len(artist.get_ydata()) > 2:
                yield np.asarray(artist.get_ydata()), ax.get_ylim()


@pytest.mark.parametrize(("number", "settings"), CASES)
def test_a_lesson_runs_on_and_every_curve_is_in_view(number, settings):
    curves = [curve for figure in run(number, **settings).shown for curve in curves_of(figure)]
    assert curves
    for heights, (low, high) in curves:
        assert ((low <= heights) & (heights <= high)).any()
