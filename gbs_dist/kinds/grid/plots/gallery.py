"""Which plots a grid gets, with their words."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from io import BytesIO
from typing import NamedTuple

from matplotlib import rc_context
from matplotlib.figure import Figure

from gbs_dist.kinds.grid.plots.curves import curves
from gbs_dist.kinds.grid.plots.heat import heat_map
from gbs_dist.kinds.grid.plots.lemma import lemma_plot
from gbs_dist.kinds.grid.plots.panels import depth_panels, slack_panels
from gbs_dist.kinds.grid.plots.series import HYPOTHESES, FamilyCells, families_of
from gbs_dist.kinds.grid.plots.style import SETTINGS
from gbs_dist.output.lines import Line
from gbs_dist.output.plots import Plot, PlotRequest
from gbs_dist.text import counted

_WORDS = {
    "depth": (
        "Depth",
        "Each mark is one cell. A line joins cells that differ in one parameter only. The tie gap "
        "is how much shallower the best ties are. Against log n, logarithmic growth is straight.",
    ),
    "slack": (
        "The slack of each bound",
        "The bound less worst_max: 0 is tight, and below 0 is a violation. A cell on which a bound "
        "is vacuous has no mark.",
    ),
    "heat": ("Depth over two parameters", "A square with no colour has no result."),
    "lemma": (
        "The lemma's beta against the true worst split",
        "For all families. Lemma 3.1 says that no point lies below the line.",
    ),
}


class Drawn(NamedTuple):
    kind: str
    figure: Figure | None
    family: str = ""
    x: str = ""


def _x_axes(families: Sequence[FamilyCells], request: PlotRequest) -> dict[str, list[str]]:
    """For each family, the one that was asked for, and after it those that the page offers."""
    chosen = {one.name: [x if (x := request.x) in one.axes else HYPOTHESES] for one in families}
    if request.other_axes:
        others = [
            (family.name, x)
            for family in families
            for x, name in family.axes.items()
            if name != "seed" and not family.repeats_n(name)
        ]
        offered = [*((one.name, HYPOTHESES) for one in families), *others[: request.other_axes]]
        for name, x in offered:
            chosen[name] += [x] * (x not in chosen[name])
    return chosen


def figures(lines: Sequence[Line], request: PlotRequest) -> Iterator[Drawn]:
    families, caveat = families_of(lines), f"\n({request.caveat})" * bool(request.caveat)
    x_axes = _x_axes(families, request)
    for family in (one for one in families if len(one.lines) > 1):
        title = family.title + caveat
        depths, slacks = depth_panels(family.lines), slack_panels(family.lines)
        for x in x_axes[family.name] if depths else ():
            series = family.series(x)
            left_out = len(family.lines) - sum(map(len, series.cells.values()))
            without = f"\nwithout {counted(left_out, 'cell')} whose {x} is no finite number"
            named = title + without * bool(left_out)
            for kind, panels in (("depth", depths), ("slack", slacks)):
                if panels:
                    yield Drawn(kind, curves(named, panels, series, x), family.name, x)
        if depths:
            yield Drawn("heat", heat_map(title, family, depths[0]), family.name)
    yield Drawn("lemma", lemma_plot(f"Lemma 3.1{caveat}", lines))


def _file_name(drawn: Drawn) -> str:
    by = f"by-{drawn.x}" * (drawn.x not in ("", HYPOTHESES))
    return re.sub(r"[^\w-]", "_", "-".join(filter(None, (drawn.kind, drawn.family, by))))


def plots(lines: Sequence[Line], request: PlotRequest) -> list[Plot]:
    """Those that the grid has figures for."""
    file_type, made = request.file_type or "svg", []
    undated = {"Date" if file_type == "svg" else "CreationDate": None}
    # A page leaves its letters to the browser, which halves its size. A file carries their shapes.
    with rc_context(SETTINGS | {"svg.fonttype": "path" if request.file_type else "none"}):
        for drawn in figures(lines, request):
            if drawn.figure:
                drawn.figure.savefig(data := BytesIO(), format=file_type, metadata=undated)
                words = _WORDS[drawn.kind]
                made.append(Plot(_file_name(drawn), *words, data.getvalue(), drawn.family, drawn.x))
    return made
