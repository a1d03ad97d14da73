"""A census as its journal has it, finished or not."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gbs_dist.census.counts import MEASURES, Case, Counts
from gbs_dist.census.findings import census_summary
from gbs_dist.census.scope import Scope
from gbs_dist.claims import general_claims
from gbs_dist.result import Result
from gbs_dist.work import Document


def stored_counts(record: Document) -> Document | None:
    """Those in a record of the journal, if it is a census's."""
    stored: Document | None = (record.get("result") or record.get("saved", {})).get("census")
    return stored


class Taken(NamedTuple):
    counts: Counts
    resumed: int = 0  # classes that its last run began with
    failure: str | None = None
    ended: bool = False
    examples: Sequence[Result] = ()  # once it has ended
    claims: Sequence[str] = ()  # then, those that were known

    @classmethod
    def latest(cls, scope: Scope, records: Iterable[Document]) -> Taken:
        """From its own records: its result, or else what it last saved."""
        stored, failure, resumed = None, None, 0
        for record in records:
            stored, failure = stored_counts(record) or stored, record.get("failed")
            resumed = (result := record.get("result", {})).get("resumed", 0)
            if stored and result and result["stopped"] is None:
                examples = list(map(Result, result["examples"]))
                return cls(Counts.read(stored), resumed, None, True, examples, result["claims"])
        return cls(Counts.read(stored) if stored else Counts(scope, ("n",)), resumed, failure)

    def summary(self, cases: Sequence[Case]) -> Document:
        scope, claims = self.counts.scope, self.claims if self.ended else general_claims(MEASURES)
        return census_summary(scope, cases, self.counts.skipped(), claims) | {
            "complete": self.ended,
            "resumed": self.resumed,
            "failed": [{"source": scope.label, "reason": self.failure}] if self.failure else [],
        }
