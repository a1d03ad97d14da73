"""The papers' statements as data, and their verdicts on a problem's figures."""

from collections.abc import Container, Iterable, Mapping

from packaging.version import Version

from gbs_dist.bounds import Bounds
from gbs_dist.claims import general, mussmann_liang, nowak
from gbs_dist.claims.claim import FIRST_RELEASE, Claim, Evidence
from gbs_dist.problem import Origin
from gbs_dist.result import StoredResult
from gbs_dist.work import Document

CLAIMS: dict[str, Claim] = {
    claim.id: claim for module in (general, mussmann_liang, nowak) for claim in module.CLAIMS
}
WITHDRAWN = {claim.id: claim for claim in general.WITHDRAWN}
# Measures that no rule changes. Only claims on these hold beyond the papers' own GBS.
OF_THE_TABLE = frozenset({"c", "k", "alpha", "beta", "beta_star"})


def general_claims(measures: Container[str], among: Iterable[str] = CLAIMS) -> list[str]:
    """Those about one of these measures, on every problem."""
    claims = map(claim_named, among)
    return [claim.id for claim in claims if not claim.families and claim.figure in measures]


def judged_in(stored: Document) -> list[str]:
    """The claims that the release which wrote a result or summary had to judge."""
    release = max(Version(stored.get("release", FIRST_RELEASE)), Version(FIRST_RELEASE))
    known = [name for name, claim in CLAIMS.items() if Version(claim.since) <= release]
    return [*known, *WITHDRAWN.keys() & stored["claims"].keys()]


def claim_named(name: str) -> Claim:
    return CLAIMS.get(name) or WITHDRAWN[name]


def judge(
    n: int, figures: Mapping[str, Bounds], origin: Origin | None, only: Iterable[str] = CLAIMS
) -> dict[str, Document]:
    """The finding on each claim that applies to the problem and has its figures."""
    evidence = Evidence(n, figures, origin or Origin("", {}))
    findings = ((name, claim_named(name).judge(evidence)) for name in only)
    return {name: finding for name, finding in findings if finding}


def shown_findings(result: StoredResult) -> dict[str, Document]:
    """A result's findings on the claims that stand, each with any `unrounded` stated value."""
    evidence = Evidence(result.n, result.measures, Origin("", {}))
    return {
        name: finding | {"unrounded": CLAIMS[name].unrounded(evidence)}
        for name, finding in result.claims.items()
        if name in CLAIMS
    }
