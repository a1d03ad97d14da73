"""What the report keeps of a result: no table and no witnesses, so that it can hold many."""

from __future__ import annotations

from functools import lru_cache
from typing import NamedTuple

from gbs_dist.claims import CLAIMS
from gbs_dist.claims.claim import Evidence
from gbs_dist.output.figures import CACHED, Span, figures_of, span_of
from gbs_dist.output.notebook import Result
from gbs_dist.output.overview import statement
from gbs_dist.problem import Origin
from gbs_dist.sources.parameters import Value
from gbs_dist.sources.source import split_label

TABLE = "table"
# The published bounds on worst_max. That it is at most n says too little to be drawn or listed.
DEPTH_BOUNDS = tuple(
    name
    for name, claim in CLAIMS.items()
    if (claim.figure, claim.relation) == ("worst_max", "<=") and name != "nowak-linear-search"
)


class Finding(NamedTuple):
    claim: str
    verdict: str
    figure: str
    computed: Span
    relation: str
    stated: Span
    unrounded: float | None

    @property
    def computed_text(self) -> str:
        return f"{self.figure} is {self.computed.text}"

    @property
    def stated_text(self) -> str:
        return statement(self.figure, self.relation, self.stated, self.unrounded)


_finding = lru_cache(CACHED)(Finding)


@lru_cache(CACHED)
def _unrounded(name: str, n: int, *needed: Span) -> float | None:
    claim = CLAIMS[name]
    figures = {need: span.bounds for need, span in zip(claim.needs, needed, strict=True)}
    return claim.unrounded(Evidence(n, figures, Origin("", {})))


class Line(NamedTuple):
    source: str
    family: str | None
    parameters: dict[str, Value]
    n: int
    tests: int
    figures: dict[str, Span]
    findings: dict[str, Finding]  # by claim
    rules: tuple[str, ...] = ()
    inseparable: int = 0  # pairs

    @classmethod
    def of(cls, result: Result) -> Line:
        figures, findings, n = figures_of(result), {}, result.n
        for name, one in result.document["claims"].items():
            if name in CLAIMS:
                unrounded = _unrounded(name, n, *(figures[need] for need in CLAIMS[name].needs))
                computed, stated = span_of(one["computed"]), span_of(one["stated"])
                finding = _finding(
                    name,
                    one["verdict"],
                    one["figure"],
                    computed,
                    one["relation"],
                    stated,
                    unrounded,
                )
                findings[finding.claim] = finding
        parameters, tests = result.parameters, result.document["tests"]
        if parameters and not result.family:  # so that each table gets its own series
            parameters = {TABLE: split_label(result.source)[0]} | parameters
        rules = tuple(result.rules), result.inseparable_count
        return cls(result.source, result.family, parameters, n, tests, figures, findings, *rules)

    @property
    def violations(self) -> list[Finding]:
        return [one for one in self.findings.values() if one.verdict == "violated"]
