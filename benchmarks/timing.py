"""Time rivals side by side, and print the results as Markdown."""

import time
from collections.abc import Callable, Iterable
from statistics import geometric_mean
from typing import Any

ENOUGH_SECONDS = 0.6
MOST_TURNS = 7


def race(*rivals: Callable[[], Any]) -> list[float]:
    """Each rival's best CPU time. They take turns, so that a busy spell slows them alike."""
    times: list[list[float]] = [[] for _ in rivals]
    for turn in range(1, MOST_TURNS + 1):
        for rival, own_times in zip(rivals, times, strict=True):
            started = time.process_time()
            rival()
            own_times.append(time.process_time() - started)
        spent = sum(map(sum, times))
        if spent > 5 * ENOUGH_SECONDS or (turn >= 3 and spent > ENOUGH_SECONDS):
            break
    return [min(own_times) for own_times in times]


def start_table(title: str, *columns: Any) -> None:
    print(f"\n### {title}\n")
    print_row(columns)
    print("|---" * len(columns) + "|")


def print_row(cells: Iterable[Any]) -> None:
    """Whole numbers get commas, and ratios one decimal."""
    formats = {int: ",", float: ".1f"}
    print("|", " | ".join(format(c, formats.get(type(c), "")) for c in cells), "|", flush=True)


def in_one_cell(ratios: Iterable[float]) -> str:
    return " / ".join(f"{ratio:.1f}" for ratio in ratios)


def print_summary(ratios: dict[str, list[float]]) -> None:
    start_table("Summary", "Cases", "Count", "Geometric mean", "Lowest")
    for name, found in ratios.items():
        print_row([name, len(found), geometric_mean(found), min(found)])
