"""A grid in progress: which cells the journal already answers, and where each answer lies."""

from __future__ import annotations

import hashlib
from collections.abc import Iterator

import numpy as np

from gbs_dist.errors import InputError, NoProblemError
from gbs_dist.runtime.journal import Journal
from gbs_dist.runtime.worker import Ending, Failed, Skipped
from gbs_dist.studies.analysis import ProblemCell
from gbs_dist.studies.job import Job
from gbs_dist.work import Document

_NO_RECORD = -1


def _key(cell: ProblemCell) -> bytes:
    """What decides a finished result. The time limit does not."""
    settings = cell.settings
    text = f"{cell.source.identity} {','.join(settings.measures)} {settings.witnesses}"
    text += f" {settings.noise.p} {settings.noise.delta}" if settings.noise else ""
    return hashlib.sha256(text.encode()).digest()[:16]


def check_sizes(job: Job) -> None:
    """Refuse a cell that is past the limits now, not hours into the job."""
    for source, _ in job:
        try:
            source.size()
        except NoProblemError:
            continue
        except InputError as error:
            raise InputError(f"{source.label}: {error}") from None


class Grid:
    def __init__(self, job: Job, journal: Journal) -> None:
        self._job, self._journal = job, journal
        self._places = np.full(job.cells, _NO_RECORD, np.int64)
        self.ended = self.resumed = 0
        # By key: the best record's place, and the longest time limit that it answers for.
        self._known: dict[bytes, tuple[int, float]] = {}
        for at, record in journal.recover():
            if "result" in record:
                stopped = record["result"]["stopped"]
                covers = {None: np.inf, "time limit": record["time_limit"]}.get(stopped, 0)
                if covers >= self._known.get(record["key"], (0, 0))[1]:
                    self._known[record["key"]] = at, covers

    def cells_to_do(self) -> Iterator[ProblemCell]:
        for index, (source, settings) in enumerate(self._job):
            cell = ProblemCell(source, settings, index)
            at, covers = (
                self._known.get(_key(cell), (_NO_RECORD, 0)) if self._known else (_NO_RECORD, 0)
            )
            self._places[index] = at  # earlier bounds stand until there are newer ones
            if covers >= (settings.time_limit or np.inf):
                self.ended += 1
                self.resumed += 1
            else:
                yield cell

    def deliver(self, cell: ProblemCell, ending: Ending) -> None:
        record: Document = {"kind": "cell", "key": _key(cell), "time_limit": cell.time_limit}
        if isinstance(ending, Skipped | Failed):
            record["skipped" if isinstance(ending, Skipped) else "failed"] = ending.reason
        else:
            record["result"] = ending
        interrupted = isinstance(ending, dict) and ending["stopped"] == "interrupted"
        if not interrupted or self._places[cell.index] == _NO_RECORD:
            self._places[cell.index] = self._journal.append(record)
        self.ended += not interrupted

    def records(self) -> Iterator[tuple[str, Document]]:
        """Each cell's label and record, in the grid's order. The record is empty if it has none."""
        for (source, _), at in zip(self._job, self._places, strict=True):
            yield source.label, {} if at == _NO_RECORD else self._journal.read(int(at))
