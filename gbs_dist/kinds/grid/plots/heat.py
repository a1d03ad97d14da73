"""A family's depth over two of its parameters."""

from __future__ import annotations

from collections import defaultdict
from math import prod
from typing import Any

import numpy as np
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from gbs_dist.kinds.grid.plots.panels import Ends, Panel
from gbs_dist.kinds.grid.plots.series import HYPOTHESES, FamilyCells, order, short_text
from gbs_dist.kinds.grid.plots.style import RANGE, titled
from gbs_dist.sources.parameters import Value

_MOST_SQUARES, _MOST_TICKS, _MOST_ACROSS = 1_000_000, 12, 20
_TICK_LETTERS = 50  # that fit along the x axis
_RANGE_COLOUR = "#fde68a"


def _squares(family: FamilyCells, panel: Panel, names: list[str]) -> dict[tuple[Value, ...], Ends]:
    """Where cells share a square, the bounds on the greatest of their figures."""
    found = defaultdict(set)
    for line in family.lines:
        setting = tuple(map(line.parameters.get, names))
        if (ends := panel.ends(line)) and None not in setting:
            found[setting].add(ends)
    return {
        setting: (max(low for low, _ in some), max(high for _, high in some))
        for setting, some in found.items()
    }


def _write_figures(axes: Any, ends: NDArray[np.float64], dark_from: float) -> None:
    for y, x in np.argwhere(~np.isnan(ends[..., 0])):
        lower, upper = ends[y, x]
        if lower == upper:
            text = f"{lower:.0f}" if lower % 1 == 0 else f"{lower:{'.2f' if lower > 1 else '.2g'}}"
            colour = "white" if lower > dark_from else "black"
        else:
            text, colour = f"{np.floor(lower):.0f} to\n{np.ceil(upper):.0f}", "black"
        if len(text.split("\n")[0]) * ends.shape[1] <= _TICK_LETTERS:
            axes.text(x, y, text, ha="center", va="center", color=colour, fontsize=8)


def _set_ticks(axis: Any, values: list[Value], letters: int) -> None:
    """As many as there is room for, if `letters` fit along the axis."""
    texts = list(map(short_text, values))
    room = min(_MOST_TICKS, letters // (max(map(len, texts)) + 1))
    step = -(-len(texts) // room)
    axis.set_ticks(range(0, len(texts), step), texts[::step])


def heat_map(title: str, family: FamilyCells, panel: Panel) -> Figure | None:
    varying = [name for name in family.varying if len(family.values[name] - {None}) > 1]
    names, others = varying[:2], varying[2:]
    if len(names) < 2 or not (squares := _squares(family, panel, names)):
        return None
    xs, ys = (sorted(set(values), key=order) for values in zip(*squares, strict=True))
    if prod(shape := (len(ys), len(xs))) > _MOST_SQUARES:
        return None
    columns, rows = ({value: at for at, value in enumerate(values)} for values in (xs, ys))
    ends = np.full((*shape, 2), np.nan)
    for (x, y), found in squares.items():
        ends[rows[y], columns[x]] = found
    title += f"\nthe greatest over {', '.join(others)}" * bool(others)
    figure = titled(title, min(4.2, 1.6 + 0.3 * len(ys)))
    axes, lower, upper = figure.add_subplot(), ends[..., 0], ends[..., 1]
    shown: Any = {"origin": "lower", "aspect": "auto", "interpolation": "none"}
    if (exact := lower == upper).any():
        least, most = lower[exact].min(), lower[exact].max()
        # The palest colour is left out, since a square with no cell is white.
        scale = Normalize(least - max(most - least, 1) / 6, max(most, least + 1))
        image = axes.imshow(np.where(exact, lower, np.nan), cmap="Blues", norm=scale, **shown)
        ticks = MaxNLocator(6, integer=bool((lower[exact] % 1 == 0).all()), min_n_ticks=1)
        figure.colorbar(image, label=panel.label.replace(", ", ",\n"), ticks=ticks).ax.set_ylim(
            least, scale.vmax
        )
    if (ranged := lower < upper).any():  # a colour of the scale would pass for a value
        axes.imshow(np.where(ranged, 0, np.nan), cmap=ListedColormap([_RANGE_COLOUR]), **shown)
        figure.legend([Patch(color=_RANGE_COLOUR)], [RANGE], loc="outside lower center")
    if max(shape) <= _MOST_ACROSS:
        _write_figures(axes, ends, scale.inverse(0.6) if exact.any() else 0)
    _set_ticks(axes.xaxis, xs, _TICK_LETTERS)
    _set_ticks(axes.yaxis, ys, 10 * _TICK_LETTERS)
    labels = ["the parameter n" if name == HYPOTHESES else name for name in names]
    axes.set(xlabel=labels[0], ylabel=labels[1])
    return figure
