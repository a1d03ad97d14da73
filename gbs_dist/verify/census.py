"""Checks that a census's summary follows from its distribution, and its examples belong to it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from pathlib import Path

from gbs_dist.census.counts import MEASURES, Case
from gbs_dist.census.findings import census_summary, tables_of
from gbs_dist.census.scope import Scope, problem_of
from gbs_dist.census.tables import is_as_written
from gbs_dist.claims import general_claims
from gbs_dist.result import Result
from gbs_dist.verify.table import expect
from gbs_dist.work import Document


def check_census(
    folder: Path, summary: Document, lines: Iterable[Mapping[str, str]], results: list[Result]
) -> str:
    """Return what that leaves unchecked, in words."""
    cases, complete = [Case.from_row(line) for line in lines], summary["complete"]
    # Only the claims that it names, since a later release may know more.
    derived = census_summary(Scope.named_in(summary), cases, summary["skipped"], summary["claims"])
    expect(derived.pop("complete") or not complete, "its classes and sets do not add up")
    for key in derived.keys() - {"resumed", "failed"}:
        expect(summary[key] == derived[key], f"{key} does not follow from the distribution")
    tables, figures = tables_of(summary), {case.example: case.figures for case in cases}
    for name in tables:
        expect(is_as_written(folder, name), f"{name} is missing, or is not the table that it names")
    named = list(tables) if complete else []
    expect([result.source for result in results] == named, "its tables are not the results'")
    for result in results:
        shown = tables[result.source]
        same_table = result.problem().digest == problem_of(shown).digest
        expect(
            same_table and all(result[name] == figures[shown][name] for name in MEASURES),
            f"the distribution does not agree with {result.source}",
        )
    lacking = [name for name in general_claims(MEASURES) if cases and name not in summary["claims"]]
    unfinished = "" if complete else "The census is NOT complete. "
    unjudged = f" It does not judge {', '.join(lacking)}." if lacking else ""
    return (
        f"{unfinished}The census's summary follows from its distribution. Apart from these "
        f"results, the figures of its classes rest on exhaustive search.{unjudged}"
    )
