"""The style of every figure. The colours are Okabe and Ito's, safe for colour blindness."""

from typing import Any

DATA = "#707070"
ENSEMBLE = "#0072B2"
LEARNER = "#E69F00"
RESIDUAL = "#CC79A7"
VALIDATION = "#D55E00"
INK = "#222222"

# For things that are simply being compared. Line styles and markers differ too.
SERIES = (ENSEMBLE, VALIDATION, "#009E73", INK, "#56B4E9", DATA)
DASHES = ("-", (0, (5, 1.5)), (0, (4, 1, 1, 1)), (0, (1, 1)), "-", (0, (5, 1.5)))
MARKERS = "o^sDvP"

SETTINGS: dict[Any, Any] = {
    "font.size": 10,
    "axes.titlesize": 10.5,
    "axes.titlelocation": "left",
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-5, 7),
    "legend.fontsize": 9,
    "legend.frameon": False,
    "legend.borderaxespad": 0.1,
    "legend.borderpad": 0.2,
    "legend.columnspacing": 1.0,
    "legend.handletextpad": 0.4,
    "legend.labelspacing": 0.25,
    "lines.linewidth": 2,
    "figure.facecolor": "white",
}


def series(index: int) -> dict[str, Any]:
    """The colour and dashes of the index-th line in a comparison."""
    return {"color": SERIES[index % len(SERIES)], "linestyle": DASHES[index % len(DASHES)]}


def escape(text: object) -> str:
    """Escape dollar signs, which matplotlib would take for the start of a formula."""
    return str(text).replace("$", r"\$")


def number(value: float) -> str:
    """A number for a label: up to two decimals, but enough of them for a very small one."""
    if 0 < abs(value) < 0.1 or abs(value) >= 1e9:
        return f"{value:.2g}"
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value + 0:.2f}".rstrip("0").rstrip(".")
