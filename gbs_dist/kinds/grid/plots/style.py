"""What all the plots look like."""

from textwrap import wrap
from typing import Any

from matplotlib.figure import Figure

WIDTH = 5  # inches: a paper's column, and still legible on a phone
LINE = 0.17  # inches, of text
GREY = "#64748b"
RANGE = "proven range"
MOST_MARKS = 3000  # more are drawn as pixels, which keeps the file small without dropping any
# Okabe and Ito's, which colour-blind readers can tell apart. The marks differ too, for print.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999933")
MARKS = "os^Dv<>p"
SETTINGS: Any = {
    "text.parse_math": False,
    "text.usetex": False,
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.titley": 1,
    "axes.formatter.useoffset": False,
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "legend.fontsize": 8,
    "legend.title_fontsize": 8,
    "legend.frameon": False,
    "savefig.dpi": 200,
    "svg.hashsalt": "gbs",
    "pdf.fonttype": 42,
    "axes.spines.top": False,
    "axes.spines.right": False,
}


def titled(title: str, height: float, self_arranging: bool = True) -> Figure:
    """The title comes on top of that height."""
    lines = [part for line in title.splitlines() for part in wrap(line, 62)]
    height += LINE * len(lines) + 0.1
    figure = Figure((WIDTH, height), layout="constrained" if self_arranging else None)
    place: Any = {} if self_arranging else {"y": 1 - 0.06 / height}
    figure.suptitle("\n".join(lines), fontsize=9.5, **place)
    return figure
