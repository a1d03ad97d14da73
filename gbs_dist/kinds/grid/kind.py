"""The grid, as a kind of job."""

from collections.abc import Mapping, Sequence
from importlib.util import find_spec
from typing import Any

from gbs_dist.errors import InputError
from gbs_dist.jobs.files import JobFiles
from gbs_dist.jobs.job import Kind, Sources
from gbs_dist.jobs.settings import Settings
from gbs_dist.kinds.grid.cells import grids_of
from gbs_dist.kinds.grid.plots.series import HYPOTHESES, families_of
from gbs_dist.output.lines import Line
from gbs_dist.output.plots import Plot, PlotRequest


class Grid(Kind):
    name = "grid"

    def sources(self, keys: Mapping[str, Any], files: JobFiles) -> list[tuple[Sources, Settings]]:
        return grids_of(keys, files)

    def x_axes(self, lines: Sequence[Line]) -> list[str]:
        parameters = (x for family in families_of(lines) for x in family.axes)
        return [HYPOTHESES, *dict.fromkeys(parameters)]

    def plots(self, lines: Sequence[Line], request: PlotRequest) -> list[Plot]:
        if not find_spec("matplotlib"):
            raise InputError("plots need the plots extra: pip install matplotlib")
        from gbs_dist.kinds.grid.plots.gallery import plots  # noqa: PLC0415 (optional, and slow)

        return plots(lines, request)
