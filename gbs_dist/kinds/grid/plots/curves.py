"""Panels of figures against one x axis, with a series for each setting of the other parameters."""

from __future__ import annotations

from collections.abc import Sequence
from math import ceil, inf, nan
from typing import Any

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.markers import CARETDOWN, CARETUP
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator
from numpy.typing import NDArray

from gbs_dist.kinds.grid.plots.panels import Ends, Panel
from gbs_dist.kinds.grid.plots.series import HYPOTHESES, MOST_IN_LEGEND, Series, setting_text
from gbs_dist.kinds.grid.plots.style import COLOURS, GREY, LINE, MARKS, MOST_MARKS, RANGE, titled
from gbs_dist.output.figures import parameter_name
from gbs_dist.output.lines import Line

_Points = NDArray[np.float64]  # a row for each: x, lower end, upper end
_Look = dict[str, Any]
_LEFT = 0.85  # inches, for the y axes
_NO_FIGURE = inf, inf
_WIDE = 20  # a parameter whose values span this factor gets a logarithmic axis
_LEGEND_LETTERS = 76  # that fit across the figure


def _points(cells: Sequence[tuple[float, Line]], panel: Panel) -> _Points:
    """In the order of x. A cell without the figure has NaN, at which its curve breaks."""
    points = np.array(sorted({(x, *(panel.ends(line) or _NO_FIGURE)) for x, line in cells}))
    points[points[:, 1] == inf, 1:] = nan
    return points


def _limits(points: _Points, floor: float | None) -> Ends:
    """The axis reaches every exact figure and some of every range. A long range runs off it, or
    it would flatten all the rest.
    """
    lower, upper = points[~np.isnan(points[:, 1]), 1:].T
    if floor is not None:
        lower, upper = np.append(lower, floor), np.append(upper, floor)
    if not len(lower):
        return 0, 1
    least, most = sorted((lower.min() if floor is None else upper.min(), lower.max()))
    top = min(upper.max(), 2 * abs(most) + 2)
    bottom = max(lower.min(), least - (top - least) / 4)
    return bottom, top if top > bottom else bottom + 1


def _draw_ranges(axes: Any, points: _Points, limits: Ends, style: _Look) -> None:
    """A bar has a cap where it ends, and an arrow where it runs off."""
    x, lower, upper = points.T
    shown = np.clip(lower, *limits), np.clip(upper, *limits)
    axes.vlines(x, *shown, lw=1, alpha=0.6, gid="range", **style)
    for ends, clipped, arrow in zip((lower, upper), shown, (CARETDOWN, CARETUP), strict=True):
        for marker, these in (("_", ends == clipped), (arrow, ends != clipped)):
            if these.any():
                axes.plot(x[these], clipped[these], marker=marker, ms=6, ls="none", **style)


def _draw_series(axes: Any, points: _Points, look: _Look, may_join: bool, limits: Ends) -> None:
    x, lower, upper = points.T
    style = {"rasterized": len(points) > MOST_MARKS, "color": look["color"]}
    linestyle = "-" if may_join and len(set(x)) == len(x) else "none"
    exact = np.where(lower == upper, lower, nan)
    axes.plot(x, exact, **look | style, linestyle=linestyle, gid="exact")
    if (ranged := lower < upper).any():
        _draw_ranges(axes, points[ranged], limits, style)


def _draw_panel(
    axes: Any, panel: Panel, each: Sequence[_Points], looks: Sequence[_Look], may_join: bool
) -> None:
    bottom, top = _limits(every := np.concatenate(each), panel.floor)
    if panel.floor is not None:
        axes.axhline(panel.floor, color=GREY, lw=0.5)
    for points, look in zip(each, looks, strict=True):
        _draw_series(axes, points, look, may_join, (bottom, top))
    margin, ends = (top - bottom) * 0.12, every[:, 1:][np.isfinite(every[:, 1:])]
    axes.set(ylim=(bottom - margin, top + margin), ylabel=panel.label)
    axes.set_title(panel.title, loc="left", y=1, pad=2)
    whole = bool((ends % 1 == 0).all())
    axes.yaxis.set_major_locator(
        MaxNLocator(round(3 * panel.height) + 1, integer=whole, steps=(1, 2, 5, 10))
    )


def _set_x_axis(axes: Any, x: str, places: set[float]) -> None:
    least, most = min(places), max(places)
    is_size = x in (HYPOTHESES, parameter_name(HYPOTHESES))
    is_log = least > 0 and (is_size or most >= _WIDE * least)
    if is_log:
        axes.set_xscale("log", base=2)
        axes.set_xlim(least / (margin := max(most / least, 1.5) ** 0.05), most * margin)
    if is_log and most >= 8 * least:
        axes.xaxis.set_major_locator(LogLocator(base=2, numticks=8))
    else:
        whole = all(place % 1 == 0 for place in places)
        axes.xaxis.set_major_locator(MaxNLocator(7, integer=whole, min_n_ticks=1))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.xaxis.set_major_formatter(FuncFormatter(lambda place, _: f"{place:,.8g}"))
    name = "the parameter n" if is_size else x
    axes.set_xlabel(("hypotheses, n" if x == HYPOTHESES else name) + " (log scale)" * is_log)


def _colour_scale(series: Series) -> ScalarMappable | None:
    if len(series.cells) <= MOST_IN_LEGEND:
        return None
    values = np.array(list(series.cells), float)
    return ScalarMappable(Normalize(values.min(), values.max()), "viridis")


def _looks(series: Series, scale: ScalarMappable | None) -> list[_Look]:
    """Marks are hollow, so that none hides another."""
    usual: _Look = {"markerfacecolor": "none", "markersize": 4.5, "linewidth": 1}
    if scale:
        colours = scale.to_rgba(np.array(list(series.cells), float)[:, 0])
        return [usual | {"color": tuple(one), "marker": "o", "markersize": 2.5} for one in colours]
    return [usual | {"color": COLOURS[at], "marker": MARKS[at]} for at in range(len(series.cells))]


def _legend(series: Series, looks: Sequence[_Look], has_range: bool) -> list[Line2D]:
    entries: list[_Look] = []
    if series.names and len(looks) <= MOST_IN_LEGEND:
        for setting, look in zip(series.cells, looks, strict=True):
            entries.append(look | {"label": setting_text(series.names, setting) or "others"})
    if has_range:
        entries.append({"color": GREY, "marker": "|", "markersize": 9, "label": RANGE})
    return [Line2D([], [], linestyle="none", **entry) for entry in entries]


def _stack(figure: Figure, panels: Sequence[Panel], bottom: float, right: float) -> list[Any]:
    """Axes from the top down, with those margins. matplotlib's own layout takes twice as long."""
    stacked: list[Any] = []
    width, height = figure.get_size_inches()
    for panel in reversed(panels):
        box = _LEFT / width, bottom / height, 1 - (_LEFT + right) / width, panel.height / height
        axes = figure.add_axes(box, sharex=stacked[0] if stacked else None)
        axes.tick_params(labelbottom=not stacked)
        axes.xaxis.set_label_coords(0.5, -0.27 / panel.height)
        axes.yaxis.set_label_coords(-0.5 / (width - _LEFT - right), 0.5)
        stacked.append(axes)
        bottom += panel.height + _gap_above(panel)
    return stacked[::-1]


def _gap_above(panel: Panel) -> float:
    return 0.12 + LINE * bool(panel.title)


def curves(title: str, panels: Sequence[Panel], series: Series, x: str) -> Figure:
    points = [[_points(cells, panel) for cells in series.cells.values()] for panel in panels]
    has_range = any((one[:, 1] < one[:, 2]).any() for each in points for one in each)
    looks = _looks(series, scale := _colour_scale(series))
    legend = _legend(series, looks, has_range)
    longest = max((len(str(entry.get_label())) for entry in legend), default=0)
    across = max(1, _LEGEND_LETTERS // (longest + 7))
    bottom = 0.55 + LINE * ceil(len(legend) / across)
    height = sum(panel.height + _gap_above(panel) for panel in panels)
    title += f"\na mark for each {' and '.join(series.pooled)}" * bool(series.pooled)

    figure = titled(title, bottom + height, self_arranging=False)
    stacked = _stack(figure, panels, bottom, right=0.2)
    _set_x_axis(stacked[-1], x, {place for cells in series.cells.values() for place, _ in cells})
    for axes, panel, each in zip(stacked, panels, points, strict=True):
        _draw_panel(axes, panel, each, looks, series.may_join)
    if legend:
        spacing: Any = {"columnspacing": 1, "handletextpad": 0.2, "borderaxespad": 0.1}
        figure.legend(handles=legend, loc="lower center", ncols=across, **spacing)
    if scale:
        ticks = MaxNLocator(integer=all(isinstance(value, int) for (value,) in series.cells))
        figure.colorbar(scale, ax=stacked, label=series.names[0], aspect=40, ticks=ticks)
    return figure
