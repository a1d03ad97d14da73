"""A census as its journal has it, finished or not."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gbs_dist.census.counts import Case, Counts
from gbs_dist.census.findings import census_summary
from gbs_dist.census.scope import Scope
from gbs_dist.result import Result
from gbs_dist.work import Document


def stored_counts(record: Document) -> Document | None:
    """Those in a record of the journal, if it is a census's."""
    stored: Document | None = (record.get("result") or record.get("saved", {})).get("census")
    return stored


class Taken(NamedTuple):
    counts: Counts
    examples: Sequence[Result] = ()  # once it has ended
    failure: str | None = None

    @classmethod
    def latest(cls, scope: Scope, records: Iterable[Document]) -> Taken:
        """From its own records: its result, or else what it last saved."""
        stored = failure = None
        for record in records:
            if (result := record.get("result")) and result["stopped"] is None:
                return cls(Counts.read(result["census"]), list(map(Result, result["examples"])))
            stored, failure = stored_counts(record) or stored, record.get("failed")
        return cls(Counts.read(stored) if stored else Counts(scope, ("n",)), (), failure)

    def summary(self, cases: Sequence[Case]) -> Document:
        scope = self.counts.scope
        failed = [{"source": scope.label, "reason": self.failure}] if self.failure else []
        return census_summary(scope, cases, self.counts.skipped()) | {"failed": failed}
