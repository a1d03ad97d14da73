"""Checks that a census's summary follows from its distribution, and its examples belong to it."""

from __future__ import annotations

from pathlib import Path

from gbs_dist.claims import general_claims, judged_in
from gbs_dist.jobs.job import expect_file
from gbs_dist.kinds.census.counts import MEASURES, read_distribution
from gbs_dist.kinds.census.findings import census_summary, tables_of
from gbs_dist.kinds.census.scope import Scope, problem_of
from gbs_dist.output.notebook import Result
from gbs_dist.problem import csv_text
from gbs_dist.verify.table import expect
from gbs_dist.work import Document


def check_census(folder: Path, summary: Document, results: list[Result]) -> str:
    """Return what that leaves unchecked, in words."""
    cases, complete = read_distribution(folder), summary["complete"]
    claims = general_claims(MEASURES, judged_in(summary))
    derived = census_summary(Scope.named_in(summary), cases, summary["skipped"], claims)
    expect(derived.pop("complete") or not complete, "its classes and sets do not add up")
    for key in derived.keys() - {"resumed", "failed"}:
        expect(summary[key] == derived[key], f"{key} does not follow from the distribution")
    tables, figures = tables_of(summary), {case.example: case.figures for case in cases}
    for name, rows in tables.items():
        expect_file(folder, name, csv_text(problem_of(rows)))
    named = list(tables) if complete else []
    expect([result.source for result in results] == named, "its tables are not the results'")
    for result in results:
        shown = tables[result.source]
        same_table = result.problem().digest == problem_of(shown).digest
        expect(
            same_table and all(result[name] == figures[shown][name] for name in MEASURES),
            f"the distribution does not agree with {result.source}",
        )
    unfinished = "" if complete else " The census is NOT complete."
    return f"the census's other classes, which rest on exhaustive search.{unfinished}"
