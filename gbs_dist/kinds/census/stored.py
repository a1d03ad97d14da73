"""A census as its journal has it, finished or not."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from gbs_dist import __version__
from gbs_dist.claims import general_claims
from gbs_dist.jobs.folder import JOURNAL
from gbs_dist.jobs.ledger import cell_key
from gbs_dist.kinds.census.counts import MEASURES, SETTINGS, Case, Counts
from gbs_dist.kinds.census.findings import census_summary
from gbs_dist.kinds.census.scope import Scope
from gbs_dist.output.notebook import Result
from gbs_dist.runtime.journal import read_records
from gbs_dist.work import Document


class StoredCensus(NamedTuple):
    counts: Counts
    resumed: int = 0  # classes that its last run began with
    failure: str | None = None
    ended: bool = False
    examples: Sequence[Result] = ()  # the results of the tables that it shows, once it has ended

    @classmethod
    def in_folder(cls, folder: Path, scope: Scope) -> StoredCensus:
        """From its result in the journal, or else from what it last saved."""
        key, stored, failure, resumed = cell_key(scope, SETTINGS), None, None, 0
        for _, record in read_records(folder / JOURNAL):
            if record.get("key") == key:
                result, failure = record.get("result", {}), record.get("failed")
                stored = (result or record.get("saved", {})).get("census") or stored
                resumed = result.get("resumed", 0)
                if stored and result and result["stopped"] is None:
                    examples = list(map(Result, result["examples"]))
                    return cls(Counts.read(stored), resumed, None, True, examples)
        return cls(Counts.read(stored) if stored else Counts(scope, ("n",)), resumed, failure)

    def summary(self, cases: Sequence[Case]) -> Document:
        scope = self.counts.scope
        return census_summary(scope, cases, self.counts.skipped(), general_claims(MEASURES)) | {
            "release": __version__,
            "complete": self.ended,
            "resumed": self.resumed,
            "failed": [{"source": scope.label, "reason": self.failure}] if self.failure else [],
        }
