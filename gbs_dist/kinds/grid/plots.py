"""The plots of a grid. Exact values are filled marks, and proven ranges are bars."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from io import BytesIO
from math import inf
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator, ScalarFormatter

from gbs_dist.output.overview import THEOREMS, Line, Plot, as_float
from gbs_dist.sources.families import FAMILIES

_MOST_PANELS, _MOST_MARKS, _MOST_TICKS, _MOST_LABELS = 18, 2000, 14, 300
_WORST, _BEST, _OPTIMAL, _RANGE = "#c2410c", "#1d4ed8", "#15803d", "#ca8a04"
_STYLE: Any = {
    "text.parse_math": False,
    "font.size": 9,
    "svg.hashsalt": "gbs",
    "pdf.fonttype": 42,
    "axes.spines.top": False,
    "axes.spines.right": False,
}


def _by_family(lines: Sequence[Line], needs: str) -> dict[str, list[Line]]:
    groups = defaultdict(list)
    for line in lines:
        if needs in line.figures and line.n > 1:
            family = line.source.partition(":")[0]
            groups[family if family in FAMILIES else "tables"].append(line)
    return dict(sorted(groups.items(), key=lambda group: -len(group[1])))


def _thinned(points: set[Any]) -> list[Any]:
    return sorted(points)[:: 1 + len(points) // _MOST_MARKS]


def _extremes(points: Iterator[tuple[int, float]], pick: Callable[[float, float], float]) -> Any:
    """For each n, the greatest or least value: two arrays in the order of n."""
    by_n: dict[int, float] = {}
    for n, value in points:
        by_n[n] = pick(by_n.get(n, value), value)
    return np.array(sorted(by_n.items())).reshape(-1, 2).T


def _depth_panel(axes: Any, family: str, lines: list[Line]) -> None:
    best = "worst_min" if all("worst_min" in line.figures for line in lines) else "worst_max"
    sizes, top = _extremes(((line.n, line.ends("worst_max")[0]) for line in lines), max)
    _, bottom = _extremes(((line.n, line.ends(best)[1]) for line in lines), min)
    axes.fill_between(
        sizes,
        np.minimum(bottom, top),
        top,
        color=_WORST,
        alpha=0.15,
        lw=0,
        label="best to worst ties",
    )
    axes.plot(sizes, np.ceil(np.log2(sizes)), color="#94a3b8", lw=1, label="information bound")
    for name, label, mark, colour, size in (
        ("worst_max", "worst ties", "^", _WORST, 7),
        ("worst_min", "best ties", "v", _BEST, 5),
        ("optimal_worst", "optimum", "o", _OPTIMAL, 3),
    ):
        points = _thinned({(line.n, *line.ends(name)) for line in lines if name in line.figures})
        if exact := [(n, low) for n, low, high in points if low == high]:
            axes.plot(*zip(*exact, strict=True), mark, color=colour, ms=size, label=label)
        if ranges := [point for point in points if point[1] != point[2]]:
            axes.vlines(
                *zip(*ranges, strict=True), color=_RANGE, lw=2, alpha=0.7, label="proven range"
            )
    for at, dashes in enumerate(("--", ":")):
        stated = ((line.n, as_float(line.theorems[at])) for line in lines if line.theorems[at])
        bounds = _extremes((point for point in stated if point[1] < inf), max)
        axes.plot(*bounds, dashes, marker="_", color="#475569", lw=1, label=THEOREMS[at])
    axes.set(title=family, xscale="log", yscale="log", xlabel="n", ylabel="questions")
    axes.set_xlim(sizes[0] / 1.5, sizes[-1] * 1.5)
    axes.set_ylim(max(0.9, np.log2(sizes[0]) / 1.5), max(axes.get_ylim()[1], 3 * top.max()))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(LogLocator(subs=(1, 2, 5), numticks=12))
        axis.set_major_formatter(ScalarFormatter())
        axis.set_minor_locator(NullLocator())


def _depth(lines: Sequence[Line]) -> Figure | None:
    groups = list(_by_family(lines, "worst_max").items())[:_MOST_PANELS]
    if not groups:
        return None
    across = min(3, len(groups))
    down = -(-len(groups) // across)
    figure, legend = (
        Figure((max(7, 3.8 * across), 2.9 * down + 0.6), layout="constrained"),
        dict[str, Any](),
    )
    for at, (family, some) in enumerate(groups, 1):
        _depth_panel(axes := figure.add_subplot(down, across, at), family, some)
        legend |= dict(zip(*axes.get_legend_handles_labels()[::-1], strict=True))
    figure.legend(legend.values(), list(legend), loc="outside upper center", ncols=4, frameon=False)
    return figure


def _lemma(lines: Sequence[Line]) -> Figure | None:
    both = (line for line in lines if "beta" in line.figures and "beta_star" in line.figures)
    if not (
        points := _thinned(
            {(*line.ends("beta"), *line.ends("beta_star")) for line in both if line.n > 1}
        )
    ):
        return None
    figure = Figure((5, 4.2), layout="constrained")
    axes, (left, right, bottom, top) = figure.add_subplot(), np.array(points).T
    exact = (left == right) & (bottom == top)
    axes.plot([0, 1 / 3], [0, 1 / 3], color="#475569", lw=1, label="the lemma is tight")
    axes.plot(left[exact], bottom[exact], "o", color=_BEST, ms=5, alpha=0.7, label="exact")
    if not exact.all():
        x, y, no_length = left[~exact], bottom[~exact], 0 * left[~exact]
        axes.errorbar(
            x,
            y,
            [no_length, top[~exact] - y],
            [no_length, right[~exact] - x],
            "none",
            color=_RANGE,
            alpha=0.5,
            lw=1,
            capsize=2,
            label="proven range",
        )
    axes.set(xlabel="beta", ylabel="beta_star")
    axes.legend(loc="lower right", frameon=False)
    return figure


def _in_order(values: set[str]) -> list[str]:
    try:
        return sorted(values, key=Fraction)
    except (ValueError, ZeroDivisionError):
        return sorted(values)


def _heat(lines: Sequence[Line]) -> Figure | None:
    for family, some in _by_family(lines, "worst_max").items():
        settings = [
            dict(pair.partition("=")[::2] for pair in line.source.partition(":")[2].split(","))
            for line in some
        ]
        values = {key: {one[key] for one in settings if key in one} for key in settings[0]}
        keys = sorted(
            (key for key in values if len(values[key]) > 1),
            key=lambda key: (key == "seed", -len(values[key])),
        )
        if family != "tables" and len(keys) >= 2:
            cells = [
                (one[keys[0]], one[keys[1]], line)
                for one, line in zip(settings, some, strict=True)
                if set(keys[:2]) <= set(one)
            ]
            return _heat_map(family, keys[:2], cells)
    return None


def _heat_map(family: str, keys: list[str], cells: list[tuple[str, str, Line]]) -> Figure:
    used = {x for x, _, _ in cells}, {y for _, y, _ in cells}
    xs, ys = ({text: at for at, text in enumerate(_in_order(texts))} for texts in used)
    ends = np.full((2, len(ys), len(xs)), np.nan)
    for side in (0, 1):
        places = [ys[y] for _, y, _ in cells], [xs[x] for x, _, _ in cells]
        np.fmax.at(ends[side], places, [line.ends("worst_max")[side] for *_, line in cells])
    figure = Figure((7, 3.8), layout="constrained")
    axes = figure.add_subplot()
    image = axes.imshow(
        ends[0], origin="lower", aspect="auto", cmap="Blues", alpha=0.65, interpolation="nearest"
    )
    figure.colorbar(image, label="worst_max", ticks=MaxNLocator(integer=True))
    rows, columns = np.nonzero(ends[0] < ends[1])
    if ends[0].size > _MOST_LABELS:
        axes.plot(columns[:_MOST_MARKS], rows[:_MOST_MARKS], "x", color=_RANGE)
    for (y, x), low in np.ndenumerate(ends[0]) if ends[0].size <= _MOST_LABELS else ():
        if low == ends[1, y, x]:
            axes.text(x, y, f"{low:.0f}", ha="center", va="center")
        elif low < ends[1, y, x]:
            axes.text(
                x,
                y,
                f"{low:.0f} to {ends[1, y, x]:.0f}",
                ha="center",
                va="center",
                style="italic",
                backgroundcolor="#fef3c7",
            )
    for axis, places_of in ((axes.xaxis, xs), (axes.yaxis, ys)):
        shown = list(places_of)[:: 1 + len(places_of) // _MOST_TICKS]
        axis.set_ticks([places_of[text] for text in shown], shown)
    axes.set(title=family, xlabel=keys[0], ylabel=keys[1])
    return figure


_PLOTS = (
    (
        _depth,
        "depth",
        "Worst-case depth against n",
        "Where cells share an n, the band and the theorems' bounds take in all of them.",
    ),
    (
        _lemma,
        "lemma",
        "The lemma's beta against the true worst split",
        "Lemma 3.1 says that no point lies below the line.",
    ),
    (
        _heat,
        "heat",
        "Worst-case depth over two parameters",
        "The greatest over any other parameters.",
    ),
)


def plots(lines: Sequence[Line], kind: str) -> list[Plot]:
    """Those that the grid has figures for, as "svg" or "pdf"."""
    made = []
    with rc_context(_STYLE):
        for draw, name, title, caption in _PLOTS:
            if figure := draw(lines):
                figure.savefig(
                    data := BytesIO(),
                    format=kind,
                    metadata={"Date" if kind == "svg" else "CreationDate": None},
                )
                made.append(Plot(name, title, caption, data.getvalue()))
    return made
