"""A job as one HTML page that opens offline, and as a table for LaTeX."""

from __future__ import annotations

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass, field

from gbs_dist.claims import CLAIMS
from gbs_dist.claims.claim import VERDICTS
from gbs_dist.measures.catalog import MEASURES
from gbs_dist.output.notebook import Result
from gbs_dist.output.overview import TIGHT, Line, Plot, Section
from gbs_dist.output.pages import render
from gbs_dist.text import printable
from gbs_dist.work import Document

MOST_LINES = 200_000  # a browser slows beyond this, and so that a driver's memory stays flat
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


@dataclass
class Report:
    title: str
    lines: list[Line] = field(default_factory=list)
    results: int = 0

    def add(self, result: Result) -> None:
        self.results += 1
        if len(self.lines) < MOST_LINES:
            self.lines.append(Line.of(result))

    @property
    def measures(self) -> list[str]:
        present = {name for line in self.lines for name in line.figures}
        return [name for name in MEASURES if name in present]

    def rows(self, measures: Sequence[str]) -> list[list[str]]:
        return [
            [printable(line.source), str(line.n), *map(line.text, measures)] for line in self.lines
        ]

    def html(
        self,
        summary: Document,
        headline: str,
        sections: Sequence[Section],
        plots: Sequence[Plot] | None,
        running: bool,
    ) -> str:
        measures, tallies = self.measures, summary["claims"]
        left_out = f". The plots and the table hold the first {MOST_LINES:,}"
        return render(
            "report.html",
            title=printable(self.title),
            counts=headline + left_out * (self.results > MOST_LINES),
            running=running,
            tight=TIGHT,
            sections=sections,
            plots=[one._asdict() | {"data": b64encode(one.data).decode()} for one in plots or ()],
            lacks_plots=plots is None,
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
