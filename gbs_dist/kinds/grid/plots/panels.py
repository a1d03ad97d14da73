"""What the curves show: for each panel, one quantity of each cell."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from gbs_dist.output.lines import DEPTH_BOUNDS, Line

Ends = tuple[float, float]

_DEPTHS = {
    "worst_max": "worst-case depth, worst ties",
    "worst_min": "worst-case depth, best ties",
    "worst_first": "worst-case depth, leftmost ties",
    "optimal_worst": "optimal worst-case depth",
    "average_max": "average depth, worst ties",
    "average_min": "average depth, best ties",
    "average_first": "average depth, leftmost ties",
    "optimal_average": "optimal average depth",
}
_BESIDE_DEPTH = {"tie_gap": "tie gap", "worst_ratio": "ratio to\nthe optimum"}


class Panel(NamedTuple):
    label: str
    ends: Callable[[Line], Ends | None]  # None where a cell has no such figure
    height: float = 0.75  # inches
    title: str = ""
    floor: float | None = None  # a line is drawn there: the least that it can or should be


def _figure(name: str, line: Line) -> Ends | None:
    return line.figures[name].floats if name in line.figures else None


def _slack(claim: str, line: Line) -> Ends | None:
    finding = line.findings.get(claim)
    if finding is None or finding.verdict == "vacuous":
        return None
    (least, most), (shallowest, deepest) = finding.stated.floats, finding.computed.floats
    return least - deepest, most - shallowest


def main_depth(lines: Sequence[Line]) -> str | None:
    """worst_max, or else the nearest thing to it that was measured."""
    return next((name for name in _DEPTHS if any(name in line.figures for line in lines)), None)


def depth_panels(lines: Sequence[Line]) -> list[Panel]:
    if (depth := main_depth(lines)) is None:
        return []
    beside = (
        Panel(label, partial(_figure, name), floor=0 if name == "tie_gap" else 1)
        for name, label in _BESIDE_DEPTH.items()
        if any(name in line.figures for line in lines)
    )
    label = _DEPTHS[depth].replace("depth", "cost" if "costs" in lines[0].rules else "depth")
    return [Panel(label, partial(_figure, depth), 2.3), *beside]


def slack_panels(lines: Sequence[Line]) -> list[Panel]:
    panels = []
    for claim in DEPTH_BOUNDS:
        if verdicts := [line.findings[claim].verdict for line in lines if claim in line.findings]:
            vacuous = verdicts.count("vacuous")
            title = claim + f" (vacuous on {vacuous:,} of {len(verdicts):,} cells)" * bool(vacuous)
            panels.append(Panel("slack", partial(_slack, claim), 0.9, title, floor=0))
    return panels
