"""A job in progress: which cells the journal already answers, and where each answer lies."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gbs_dist.errors import FunctionError, InputError, NoProblemError
from gbs_dist.jobs.folder import ALWAYS_WRITTEN, remove_outdated
from gbs_dist.jobs.job import Job
from gbs_dist.jobs.ledger import NO_RECORD, Ledger, cell_key, covers
from gbs_dist.jobs.listing import as_member, declare
from gbs_dist.jobs.settings import Settings
from gbs_dist.jobs.write_up import write_up
from gbs_dist.measures.catalog import MEASURES
from gbs_dist.runtime.journal import Journal
from gbs_dist.runtime.worker import Ending, Failed, Skipped
from gbs_dist.sources.source import Source
from gbs_dist.work import Document

if TYPE_CHECKING:
    from gbs_dist.jobs.analysis import ProblemCell


class Planned(NamedTuple):
    source: str
    status: str  # "to do", "begun", "done", "bounded", or "skipped: " or "failed: " and why
    rows: int = 0  # at most
    tests: int = 0


def plan(job: Job, ledger: Ledger) -> Iterator[Planned]:
    """Raises InputError at a cell that is past the limits."""
    for source, settings in job:
        try:
            size = source.size()
        except NoProblemError as error:
            yield Planned(source.label, f"skipped: {error}")
            continue
        except FunctionError as error:
            yield Planned(source.label, f"failed: {error}")
            continue
        except InputError as error:
            raise InputError(f"{source.label}: {error}") from None
        status = "to do"
        if len(ledger) or ledger.saves:
            standing = ledger.standing(key := cell_key(source, settings))
            status = "begun" if key in ledger.saves else status
            if standing.answers(settings):
                status = "done" if standing.covers == np.inf else "bounded"
        yield Planned(source.label, status, *size)


def check_sizes(job: Job) -> None:
    """Refuse a cell that is past the limits now, not hours into the job."""
    for _ in plan(job, Ledger(())):
        pass


class CellRecords:
    def __init__(
        self, job: Job, folder: Path, journal: Journal, earlier: Iterable[Document] = ()
    ) -> None:
        """`earlier` tells of another folder: what it saved, and which cells it answers."""
        told = (
            (journal.append(one) if one["kind"] == "progress" else NO_RECORD, one)
            for one in earlier
        )
        self._job, self._folder, self._journal = job, folder, journal
        self._ledger = Ledger(chain(journal.recover(), told))
        if declare(job, journal, self._ledger):  # until it ends, they would pass for its results
            for name in ALWAYS_WRITTEN:
                (folder / name).unlink(missing_ok=True)
            remove_outdated(folder, None)
        self._places = np.full(job.cells, NO_RECORD, np.int64)
        self.ended = self.resumed = 0

    def to_do(self) -> Iterator[tuple[Source, Settings, int, Document]]:
        """Each cell that the journal does not answer, with its place and what was saved of it."""
        ledger = self._ledger
        for index, (source, settings) in enumerate(self._job):
            saved: Document = {}
            if len(ledger) or ledger.saves:
                standing = ledger.standing(key := cell_key(source, settings))
                self._places[index] = standing.at  # earlier bounds stand until there are newer ones
                if standing.answers(settings):
                    self.ended += 1
                    self.resumed += 1
                    continue
                for at in ledger.saves.get(key, ()):
                    saved |= self._journal.read(at)["saved"]
            yield source, settings, index, saved

    def save(self, cell: ProblemCell, saved: Document) -> None:
        key = cell_key(cell.source, cell.settings)
        self._journal.append({"kind": "progress", "key": key, "saved": saved})

    def deliver(self, cell: ProblemCell, ending: Ending) -> None:
        key, limit = cell_key(cell.source, cell.settings), cell.settings.time_limit
        record: Document = {
            "kind": "cell",
            "key": key,
            "source": cell.source.label,
            "time_limit": limit,
        }
        if isinstance(ending, Skipped | Failed):
            record["skipped" if isinstance(ending, Skipped) else "failed"] = ending.reason
        else:
            record["result"] = ending
        interrupted = covers(record) == 0
        if not interrupted or self._ledger.standing(key).covers <= 0:
            self._places[cell.index] = self._journal.append(record)
        self.ended += not interrupted

    def _records(self) -> Iterator[tuple[str, Document]]:
        for (source, _), at in zip(self._job, self._places, strict=True):
            record = {} if at == NO_RECORD else self._journal.read(int(at))
            yield source.label, as_member(record, source.membership)

    def write_up(self, resumed: int) -> Document:
        kind, columns = (
            self._job.kind,
            [one for one in self._job.measures if not MEASURES[one].by_hypothesis],
        )
        found = kind.findings(self._records(), self._folder, resumed)
        summary = write_up(self._folder, kind, found.with_settings(self._job.settings), columns)
        self._journal.append({"kind": "ended"})
        return summary
