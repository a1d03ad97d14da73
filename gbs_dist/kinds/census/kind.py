"""The census, as a kind of job. It is one cell, and its results are the tables that it shows."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from gbs_dist.errors import InputError
from gbs_dist.jobs.conjectures.asking import Conjecture, Predicate
from gbs_dist.jobs.files import JobFiles
from gbs_dist.jobs.folder import JOURNAL
from gbs_dist.jobs.job import Findings, Keys, Kind, Records, Sources, validated
from gbs_dist.jobs.settings import Settings
from gbs_dist.kinds.census.check import check_census
from gbs_dist.kinds.census.counts import (
    COLUMNS,
    DISTRIBUTION,
    SETTINGS,
    distribution_text,
    read_distribution,
)
from gbs_dist.kinds.census.findings import tables_of
from gbs_dist.kinds.census.scope import Scope, problem_of
from gbs_dist.kinds.census.sections import sections
from gbs_dist.kinds.census.stored import StoredCensus
from gbs_dist.output.notebook import Result
from gbs_dist.output.overview import Section, counts_in_words
from gbs_dist.problem import csv_text
from gbs_dist.sources.source import Source
from gbs_dist.work import Cell, Document


class _Keys(Keys):
    tests: int | None = None
    hypotheses: int | None = None


class Census(Kind):
    name, reserved = "census", (DISTRIBUTION,)

    def sources(self, keys: Mapping[str, Any], files: JobFiles) -> list[tuple[Sources, Settings]]:
        scopes: list[Source] = [Scope.named_in(dict(validated(_Keys, keys)))]
        return [(scopes, SETTINGS)]

    def cell(self, source: Source, settings: Settings, index: int, saved: Document) -> Cell:
        from gbs_dist.kinds.census.counting import CensusCell  # noqa: PLC0415 (it loads numba)

        return CensusCell(source, settings, index, saved)

    def kernel_loader(self, measures: tuple[str, ...]) -> Callable[[], None]:
        from gbs_dist.kinds.census.counting import load_census_kernels  # noqa: PLC0415

        return load_census_kernels

    def label_of(self, record: Document) -> str | None:
        counts = (record.get("result") or record.get("saved", {})).get("census")
        return counts and Scope.named_in(counts).label

    def findings(self, records: Records, folder: Path, resumed: int) -> Findings:
        *_, (label, _) = records
        census = StoredCensus.in_folder(folder, Scope.labelled(label))
        summary = census.summary(cases := census.counts.cases())
        summary["resumed"] = summary["classes" if resumed else "resumed"]
        tables = {name: csv_text(problem_of(rows)) for name, rows in tables_of(summary).items()}
        examples = {result.source: result for result in census.examples}
        shown = [examples[name] for name in tables if name in examples]
        return Findings(
            shown, summary.copy, (tables | {DISTRIBUTION: distribution_text(cases)}).copy
        )

    def headline(self, summary: Document) -> str:
        return counts_in_words(summary, "class", "classes")

    def skipped(self, summary: Document) -> list[Document]:
        return []  # a section of its own explains them

    def sections(self, summary: Document, results: Iterable[Result]) -> list[Section]:
        return sections(summary)

    def ask(
        self,
        predicate: Predicate,
        folder: Path,
        summary: Document,
        results: Iterable[Result],
        memory: int,
    ) -> Conjecture:
        """About its classes, of which its results are only a few."""
        from gbs_dist.kinds.census.predicates import ask_about_censuses  # noqa: PLC0415 (numba)

        scope = Scope.named_in(summary)
        if not (summary["complete"] and (folder / JOURNAL).is_file()):
            raise InputError(f"the census in {folder} is not complete or has no journal: run it")
        counts = StoredCensus.in_folder(folder, scope).counts
        covered = f"{scope.fixed} {'<=' if scope.points_are_rows else '='} {scope.count}"
        return ask_about_censuses(predicate, [counts], covered, memory)

    def distribution(self, folder: Path) -> Iterator[dict[str, Any]]:
        return (dict(zip(COLUMNS, one.to_row(), strict=True)) for one in read_distribution(folder))

    def check(self, folder: Path, summary: Document, results: Iterable[Result]) -> str:
        return check_census(folder, summary, list(results))
