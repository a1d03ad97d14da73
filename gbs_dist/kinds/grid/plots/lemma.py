"""The split that Lemma 3.1 guarantees, against the true worst split."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from gbs_dist.kinds.grid.plots.style import COLOURS, GREY, MOST_MARKS, RANGE, titled
from gbs_dist.output.lines import Line


def lemma_plot(title: str, lines: Sequence[Line]) -> Figure | None:
    measured = (
        one.figures for one in lines if one.n > 1 and {"beta", "beta_star"} <= {*one.figures}
    )
    if not (found := {(*one["beta"].floats, *one["beta_star"].floats) for one in measured}):
        return None
    figure, points = titled(title, 4), np.array(sorted(found))
    axes, many = figure.add_subplot(), len(points) > MOST_MARKS
    exact = (points[:, 0] == points[:, 1]) & (points[:, 2] == points[:, 3])
    axes.plot([0, 1 / 3], [0, 1 / 3], color=GREY, lw=1, label="the lemma is tight")
    if exact.any():
        x, y = points[exact, 0], points[exact, 2]
        axes.plot(x, y, "o", color=COLOURS[0], mfc="none", ms=4.5, label="exact", rasterized=many)
    if not exact.all():
        boxes = [[(a, c), (b, c), (b, d), (a, d)] for a, b, c, d in points[~exact]]
        axes.add_collection(
            PolyCollection(
                boxes,
                fc=(COLOURS[4], 0.05),
                ec=(COLOURS[4], 0.5),
                lw=0.6,
                label=RANGE,
                rasterized=many,
            )
        )
        axes.autoscale_view()
    axes.set(xlabel="beta, which the lemma guarantees", ylabel="beta_star, the true worst split")
    figure.legend(loc="outside lower center", ncols=3)
    return figure
