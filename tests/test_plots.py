"""A plot shows only what some cell has."""

from itertools import pairwise
from math import isnan

import numpy as np
import pytest

import gbs_dist
from gbs_dist.kinds.grid.plots.gallery import figures
from gbs_dist.output.figures import Span
from gbs_dist.output.lines import Line
from gbs_dist.output.plots import PlotRequest


def drawn(lines, x=None):
    found = figures(lines, PlotRequest("pdf", x))
    return {(one.kind, one.family): one.figure for one in found if one.figure}


def series(axes):
    return [line for line in axes.lines if line.get_gid() == "exact"]


def marks(axes):
    return {(x, y) for line in series(axes) for x, y in line.get_xydata() if not isnan(y)}


def joins(axes):
    """The pairs of marks with a line between them."""
    curves = [one.get_xydata().tolist() for one in series(axes) if one.get_linestyle() == "-"]
    pairs = (pair for curve in curves for pair in pairwise(curve))
    return [(a[0], b[0]) for a, b in pairs if not isnan(a[1] + b[1])]


def legend(figure):
    return [text.get_text() for one in figure.legends for text in one.texts]


def cell(n, lower, upper=None, measure="worst_max", **parameters):
    figure = Span(str(lower), str(upper or lower))
    return Line(str(parameters), "own", parameters, n, 1, {measure: figure}, {})


def blind_spot(size):
    """At size 4 one row answers no to every test, which makes c = 0."""
    return np.eye(size)[:, : size - (size == 4)]


@pytest.fixture(scope="module")
def lines(tmp_path_factory):
    grids = [
        {"family": "disjoint_intervals", "n": [2, 3, 8, 11, 32], "dyadic": [False, True]},
        {"family": "random", "n": [8, 20], "tests": [6, 9], "seed": [1, 2, 3, 4, 5]},
        {"family": blind_spot, "size": [2, 3, 4, 5, 6]},
    ]
    job = {"measures": "gbs,beta,optimal", "grid": grids}
    return list(
        map(Line.of, gbs_dist.run(job, tmp_path_factory.mktemp("out"), workers=0).results())
    )


def test_the_marks_are_the_cells_figures_and_nothing_else(lines):
    plots = drawn(lines)
    for family in ("disjoint_intervals", "random", "blind_spot"):
        cells = [line for line in lines if line.family == family]
        panels = plots["depth", family].axes[::-1]
        for axes, name in zip(panels, ("worst_max", "tie_gap", "worst_ratio"), strict=True):
            assert marks(axes) == {(one.n, one.figures[name].floats[0]) for one in cells}
            assert (axes.get_xscale(), axes.get_yscale()) == ("log", "linear")
            assert not axes.collections
    assert {gap for _, gap in marks(plots["depth", "disjoint_intervals"].axes[1])} == {0}
    assert legend(plots["depth", "disjoint_intervals"]) == ["dyadic=false", "dyadic=true"]
    assert {family for kind, family in plots if kind == "heat"} == {"disjoint_intervals", "random"}


def test_a_bounds_slack_has_no_mark_or_line_where_it_is_vacuous(lines):
    axes = drawn(lines)["slack", "blind_spot"].axes[-1]
    assert axes.get_title("left") == "ml-theorem-3.2 (vacuous on 1 of 5 cells)"
    assert marks(axes) == {(2, 0), (3, 0), (5, 3), (6, 4)} and joins(axes) == [(2, 3), (5, 6)]


def test_a_range_is_a_bar_and_never_a_mark_or_a_colour():
    ends = {2: (1, 1), 4: (2, 3), 8: (3, 3), 16: (4, 300)}
    plots = drawn([cell(n, *ends[n], size=n, side=side) for n in ends for side in "ab"])
    axes = plots["depth", "own"].axes[0]
    assert marks(axes) == {(2, 1), (8, 3)} and joins(axes) == []
    bars = [bar.tolist() for bar in axes.collections[0].get_segments()]
    assert bars == [[[4, 2], [4, 3]], [[16, 4], [16, 10]]]
    arrows = [line for line in axes.lines if line.get_marker() == 6]
    assert arrows[0].get_xydata().tolist() == [[16, 10]]
    coloured, ranged = (image.get_array()[0] for image in plots["heat", "own"].axes[0].images)
    assert coloured.tolist() == [1, None, 3, None] and ranged.mask.tolist() == [1, 0, 1, 0]


def test_pooled_cells_are_not_joined_and_none_is_dropped():
    cells = [cell(n, f"{n + seed}/7", size=n, seed=seed) for n in (4, 8) for seed in range(2000)]
    figure = drawn(cells)["depth", "own"]
    assert len(marks(figure.axes[0])) == 4000 and joins(figure.axes[0]) == []
    assert "a mark for each seed" in figure.get_suptitle()


def test_many_series_of_one_number_share_a_scale_of_colours():
    cells = [cell(n, n + width, size=n, width=width) for n in (4, 8) for width in range(12)]
    axes, scale = drawn(cells)["depth", "own"].axes
    assert joins(axes) == [(4, 8)] * 12 and scale.get_ylabel() == "width"


def test_against_a_parameter_and_without_worst_max():
    cells = [cell(9, 3, measure="average_first", d=d) for d in (0, 2, "many")]
    figure = drawn(cells, "d")["depth", "own"]
    assert marks(axes := figure.axes[0]) == {(0, 3), (2, 3)} and axes.get_xscale() == "linear"
    assert "average" in axes.get_ylabel() and "without 1 cell" in figure.get_suptitle()
