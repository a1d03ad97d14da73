"""What a job has written to its folder."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gbs_dist.jobs.job import Kind
from gbs_dist.jobs.write_up import read_results
from gbs_dist.kinds import KINDS
from gbs_dist.output.frames import frame_of
from gbs_dist.output.notebook import Result, sections_html
from gbs_dist.output.overview import Section, first_results
from gbs_dist.work import Document


@dataclass(frozen=True)
class JobResult:
    folder: Path
    summary: Document  # as in summary.json

    @property
    def kind(self) -> Kind:
        return KINDS[self.summary["kind"]]

    def results(self) -> Iterator[Result]:
        """In the job's order, read from the folder one at a time."""
        return read_results(self.folder)

    def distribution(self) -> Iterator[dict[str, Any]]:
        """Of a census: each combination of figures, with its classes, its sets and an example."""
        return self.kind.distribution(self.folder)

    def to_frame(self, floats: bool = False) -> Any:
        """A pandas frame with a row for each result: its family, parameters, figures and verdicts.

        A figure has the columns NAME_lower and NAME_upper, and NAME, which is NaN unless it is
        exact. Figures are Fractions, or with `floats`, numbers that can be plotted and fitted.
        """
        return frame_of(self.results(), floats)

    def overview(self) -> list[Section]:
        """What a terminal or a notebook shows of it."""
        own = self.kind.sections(self.summary, self.results())
        return own or first_results(self.results(), self.summary)

    def _repr_html_(self) -> str:
        return sections_html(self.kind.headline(self.summary), self.overview())
