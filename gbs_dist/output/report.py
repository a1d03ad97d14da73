"""A job as one HTML page that opens offline, and as a table for LaTeX."""

from __future__ import annotations

import hashlib
from base64 import b64encode
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from gbs_dist.claims import CLAIMS
from gbs_dist.claims.claim import VERDICTS
from gbs_dist.output.columns import Columns
from gbs_dist.output.lines import Line
from gbs_dist.output.notebook import Result
from gbs_dist.output.overview import TIGHT, UNDER_RULES, Section
from gbs_dist.output.pages import render
from gbs_dist.output.plots import Plot
from gbs_dist.text import printable
from gbs_dist.work import Document

MOST_LINES = 200_000  # a browser slows beyond this, and so that a driver's memory stays flat
MOST_LATE_VIOLATIONS = 10_000
_MOST_LISTED = 50
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


def _numbering() -> defaultdict[Any, int]:
    """It gives each new key the next number."""
    return defaultdict(count().__next__)


def _table_data(lines: Sequence[Line], columns: Columns) -> Document:
    """For the page's script. What repeats is listed once, and rows hold places in those lists."""
    texts, findings, verdict_sets, rows = _numbering(), _numbering(), _numbering(), []
    for line in lines:
        source, *cells = columns.cells(line)
        judged = verdict_sets[tuple(map(findings.__getitem__, line.findings.values()))]
        rows.append([source, *map(texts.__getitem__, cells), judged])
    return {
        "rows": rows,
        "texts": list(texts),
        "judged": list(verdict_sets),
        "findings": [(f.claim, f.verdict, f.computed_text, f.stated_text) for f in findings],
    }


def _galleries(plots: Sequence[Plot]) -> dict[str, list[Document]]:
    """By family."""
    galleries = defaultdict(list)
    for plot in plots:
        galleries[plot.family].append(plot._asdict() | {"data": b64encode(plot.data).decode()})
    return dict(galleries)


@dataclass
class Report:
    title: str
    lines: list[Line] = field(default_factory=list)
    late_violations: list[Line] = field(default_factory=list)  # from past MOST_LINES
    results: int = 0
    digest: hashlib._Hash = field(default_factory=hashlib.sha256)  # of what `lines` show

    def add(self, result: Result) -> None:
        self.results += 1
        if len(self.lines) < MOST_LINES:
            self.lines.append(line := Line.of(result))
            stated = [finding.stated for finding in line.findings.values()]
            ends = " ".join(map(" ".join, (line.figures, *line.figures.values(), *stated)))
            self.digest.update(ascii((line.source, line.n, line.tests, ends, *line.rules)).encode())
        elif (
            len(self.late_violations) < MOST_LATE_VIOLATIONS
            and "violated" in result.verdicts.values()
        ):
            self.late_violations.append(Line.of(result))

    def caveat(self, summary: Document) -> str:
        """For the plots, if they lack some of the job's cells."""
        cells: int = self.results + summary["pending"] + len(summary["failed"])
        return f"only {len(self.lines):,} of the job's {cells:,} cells" * (len(self.lines) < cells)

    def html(
        self,
        summary: Document,
        headline: str,
        sections: Sequence[Section],
        plots: Sequence[Plot] | None,
        running: bool,
    ) -> str:
        lines, tallies = self.lines + self.late_violations, summary["claims"]
        columns, galleries = Columns.of(lines), _galleries(plots or ())
        violations = [(line.source, one) for line in lines for one in line.violations]
        violations.sort(key=lambda pair: CLAIMS[pair[1].claim].erratum)
        return render(
            "report.html",
            title=printable(self.title),
            headline=headline,
            held=MOST_LINES if self.results > MOST_LINES else None,
            running=running,
            tight=TIGHT,
            under_rules=UNDER_RULES * columns.has_rules,
            sections=sections,
            shared_plots=galleries.pop("", []),
            galleries=galleries,
            lacks_plots=plots is None,
            verdicts=[one for one in VERDICTS if any(one in tally for tally in tallies.values())],
            claims={name: claim for name, claim in CLAIMS.items() if name in tallies},
            tallies=tallies,
            violations=violations,
            failed=summary["failed"],
            skipped=summary["skipped"],
            most_listed=_MOST_LISTED,
            columns=columns.meanings,
            data=_table_data(lines, columns),
        )

    def latex(self) -> str:
        columns = Columns.of(self.lines)
        # The braces keep a leading [ or * from being read as an argument of the line break before.
        head, *rows = (
            " & ".join(f"{{{cell.translate(_LATEX)}}}" for cell in row) + r" \\"
            for row in (columns.meanings, *map(columns.cells, self.lines))
        )
        begin = rf"\begin{{tabular}}{{l{'r' * (len(columns.meanings) - 1)}}}"
        return "\n".join([begin, head, r"\hline", *rows, "\\end{tabular}\n"])
