"""A job, and what a kind of job must provide."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from gbs_dist.errors import InputError, unknown
from gbs_dist.jobs.conjectures.asking import Conjecture, Predicate
from gbs_dist.jobs.conjectures.results import ask_about_results
from gbs_dist.jobs.files import JobFiles
from gbs_dist.jobs.settings import Settings
from gbs_dist.jobs.tally import Tally
from gbs_dist.measures.catalog import resolve
from gbs_dist.output.lines import Line
from gbs_dist.output.notebook import Result
from gbs_dist.output.overview import Section, counts_in_words
from gbs_dist.output.plots import Plot, PlotRequest
from gbs_dist.sources.source import Source
from gbs_dist.verify.table import expect
from gbs_dist.work import Cell, Document

Records = Iterable[tuple[str, Document]]  # each cell's label and record; empty if it has none


class Sources(Protocol):
    def __len__(self) -> int: ...

    def __iter__(self) -> Iterator[Source]: ...


class Findings(NamedTuple):
    """What a job has found. There may be millions of results, so they come one at a time."""

    results: Iterable[Result]
    summary: Callable[[], Document]  # to be called after the last result
    files: Callable[[], Mapping[str, str]] = dict  # likewise: the kind's own, by name

    def with_settings(self, settings: Document) -> Findings:
        added = {"settings": settings} if settings else {}
        return self._replace(summary=lambda: self.summary() | added)


class Kind(ABC):
    """By default, each cell gives one result, and the summary counts them."""

    name: str
    reserved: tuple[str, ...] = ()  # the files and folders of its own

    @abstractmethod
    def sources(self, keys: Mapping[str, Any], files: JobFiles) -> list[tuple[Sources, Settings]]:
        """The cells that a job file's keys ask for."""

    def settings(self, keys: Mapping[str, Any]) -> Document:
        """What the summary should say of a job's keys."""
        return {}

    def cell(self, source: Source, settings: Settings, index: int, saved: Document) -> Cell:
        from gbs_dist.jobs.analysis import ProblemCell  # noqa: PLC0415 (it loads numba)

        return ProblemCell(source, settings, index, saved)

    def kernel_loader(self, measures: tuple[str, ...]) -> Callable[[], None]:
        from gbs_dist.measures.loading import load_kernels  # noqa: PLC0415

        return partial(load_kernels, measures)

    def label_of(self, record: Document) -> str | None:
        """The cell's label, if a journal's record shows that its job was of this kind."""
        return None

    def findings(self, records: Records, folder: Path, resumed: int) -> Findings:
        tally = Tally()
        results = (result for label, record in records if (result := tally.add(label, record)))
        return Findings(results, partial(tally.summary, self.name, resumed))

    def headline(self, summary: Document) -> str:
        return counts_in_words(summary, "cell", "cells")

    def skipped(self, summary: Document) -> list[Document]:
        """Those of the skipped cells that are worth telling of."""
        return list(summary["skipped"])

    def sections(self, summary: Document, results: Iterable[Result]) -> list[Section]:
        """Its own part of the report, and of what a terminal or notebook shows."""
        return []

    def x_axes(self, lines: Sequence[Line]) -> list[str]:
        """What its plots can be drawn against."""
        return []

    def plots(self, lines: Sequence[Line], request: PlotRequest) -> list[Plot]:
        return []

    def ask(
        self,
        predicate: Predicate,
        folder: Path,
        summary: Document,
        results: Iterable[Result],
        memory: int,
    ) -> Conjecture:
        """Ask a user's predicate about every problem of a job that has ended."""
        return ask_about_results(predicate, results, summary)

    def distribution(self, folder: Path) -> Iterator[dict[str, Any]]:
        raise InputError(f"only a census has a distribution, not a {self.name}")

    def check(self, folder: Path, summary: Document, results: Iterable[Result]) -> str:
        """Refuse a summary or own files that do not follow. Return what that leaves unchecked."""
        records = ((result.source, {"result": result.document}) for result in results)
        derived = self.findings(records, folder, 0)
        for _ in derived.results:
            pass
        for key, value in derived.summary().items():
            if key not in ("cells", "pending", "resumed", "skipped", "failed"):
                expect(summary[key] == value, f"its {key} are not those of the results")
        for name, text in derived.files().items():
            expect_file(folder, name, text)
        return ""


def expect_file(folder: Path, name: str, text: str) -> None:
    lines = (folder / name).read_bytes().split() if (folder / name).is_file() else None
    expect(lines == text.encode().split(), f"{name} is missing, or is not the table that it names")


@dataclass(frozen=True)
class Job:
    kind: Kind
    groups: Sequence[tuple[Sources, Settings]]
    keys: dict[str, Any]  # as given
    files: JobFiles
    settings: Document  # for its summary

    @property
    def measures(self) -> tuple[str, ...]:
        return resolve(name for _, settings in self.groups for name in settings.measures)

    @property
    def cells(self) -> int:
        return sum(len(sources) for sources, _ in self.groups)

    def __iter__(self) -> Iterator[tuple[Source, Settings]]:
        return ((source, settings) for sources, settings in self.groups for source in sources)


class Keys(BaseModel):
    """Some keys of a job file."""

    model_config = ConfigDict(extra="forbid", strict=True)


_Keys = TypeVar("_Keys", bound=Keys)


def validated(
    model: type[_Keys], given: Mapping[str, Any], also_known: Iterable[str] = ()
) -> _Keys:
    for key in given:
        if key not in model.model_fields:
            raise unknown("key", str(key), [*model.model_fields, *also_known])
    try:
        return model.model_validate(dict(given))
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"{fault['loc'][0]}: {fault['msg'].lower()}") from None
