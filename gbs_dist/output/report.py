"""A job as one HTML page that opens offline, and as a table for LaTeX."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib.util import find_spec
from typing import TYPE_CHECKING

from gbs_dist.claims import CLAIMS
from gbs_dist.claims.claim import VERDICTS
from gbs_dist.errors import InputError
from gbs_dist.measures.catalog import MEASURES
from gbs_dist.output.census import coverage, sections
from gbs_dist.output.overview import Line, counts_in_words
from gbs_dist.output.pages import render
from gbs_dist.output.text import printable
from gbs_dist.problem import table_rows
from gbs_dist.result import Result
from gbs_dist.work import Document

if TYPE_CHECKING:
    from gbs_dist.output.plots import Plot

MOST_LINES = 200_000  # a browser slows beyond this, and so that a driver's memory stays flat
_MOST_FINDS = 3
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


@dataclass
class Report:
    title: str
    lines: list[Line] = field(default_factory=list)
    finds: dict[str, Result] = field(default_factory=dict)  # of a hunt, by table

    def add(self, result: Result) -> None:
        if len(self.lines) < MOST_LINES:
            self.lines.append(Line.of(result))
        if "hunt" in result.document:
            self.finds[result.source] = Result(result.document | {"witnesses": {}})

    @property
    def measures(self) -> list[str]:
        present = {name for line in self.lines for name in line.figures}
        return [name for name in MEASURES if name in present]

    def rows(self, measures: Sequence[str]) -> list[list[str]]:
        return [
            [printable(line.source), str(line.n), *map(line.text, measures)] for line in self.lines
        ]

    def plots(self, kind: str) -> list[Plot]:
        if not find_spec("matplotlib"):
            raise InputError("plots need the plots extra: pip install matplotlib")
        from gbs_dist.output.plots import plots  # noqa: PLC0415 (optional, and slow to import)

        return plots(self.lines, kind)

    def html(self, summary: Document, running: bool = False) -> str:
        is_grid, measures, tallies = summary["kind"] == "grid", self.measures, summary["claims"]
        drawn = self.plots("svg") if is_grid and find_spec("matplotlib") else []
        is_census = summary["kind"] == "census"
        left_out = not is_census and summary["exact"] + summary["bounded"] > len(self.lines)
        return render(
            "report.html",
            title=printable(self.title),
            counts=counts_in_words(summary | {"resumed": 0})
            + f". The plots and the table hold the first {MOST_LINES:,}" * left_out,
            running=running,
            coverage=coverage(summary) if is_census else "",
            sections=sections(summary) if is_census else [],
            finds=[
                (one, *table_rows(self.finds[one["table"]].problem()))
                for one in summary.get("found", [])[:_MOST_FINDS]
            ],
            plots=[plot._asdict() | {"data": b64encode(plot.data).decode()} for plot in drawn],
            lacks_plots=is_grid and not find_spec("matplotlib"),
            verdicts=[
                verdict
                for verdict in VERDICTS
                if any(verdict in tally for tally in tallies.values())
            ],
            claims=[
                (name, claim.statement, claim.erratum, tallies[name])
                for name, claim in CLAIMS.items()
                if name in tallies
            ],
            troubles=[
                (key.capitalize(), summary[key]) for key in ("violations", "failed", "skipped")
            ],
            columns=[
                ("source", ""),
                ("n", "hypotheses"),
                *((name, MEASURES[name].meaning) for name in measures),
            ],
            rows=self.rows(measures),
        )

    def latex(self) -> str:
        measures = self.measures
        # The braces keep a leading [ or * from being read as an argument of the line break before.
        head, *rows = (
            " & ".join(f"{{{cell.translate(_LATEX)}}}" for cell in row) + r" \\"
            for row in (["source", "n", *measures], *self.rows(measures))
        )
        return "\n".join(
            [
                rf"\begin{{tabular}}{{l{'r' * (1 + len(measures))}}}",
                head,
                r"\hline",
                *rows,
                "\\end{tabular}\n",
            ]
        )
