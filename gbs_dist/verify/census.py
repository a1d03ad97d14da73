"""Checks that a census's summary follows from its distribution, and its examples belong to it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from gbs_dist.census.counts import MEASURES, Case
from gbs_dist.census.findings import census_summary, tables_of
from gbs_dist.census.scope import Scope, problem_of
from gbs_dist.result import Result
from gbs_dist.verify.table import expect
from gbs_dist.work import Document


def check_census(
    summary: Document, rows: Iterable[Mapping[str, str]], results: list[Result]
) -> None:
    cases = [Case.from_row(row) for row in rows]
    scope = Scope.named_in(summary)
    # Only the claims that it names, since a later release may know more.
    for key, value in census_summary(scope, cases, summary["skipped"], summary["claims"]).items():
        if key not in ("resumed", "failed"):
            expect(summary[key] == value, f"{key} does not follow from the distribution")
    expect(summary["complete"] or summary["pending"] > 0, "its classes and sets do not add up")
    tables, figures = tables_of(summary), {case.example: case.figures for case in cases}
    for result in results:
        expect(result.source in tables, f"it does not name {result.source}")
        shown = tables[result.source]
        same_table = result.problem().digest == problem_of(shown).digest
        expect(
            same_table and all(result[name] == figures[shown][name] for name in MEASURES),
            f"the distribution does not agree with {result.source}",
        )
