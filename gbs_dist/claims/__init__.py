"""The papers' statements as data, and their verdicts on a problem's figures."""

from collections.abc import Container, Mapping

from gbs_dist.bounds import Bounds
from gbs_dist.claims import general, mussmann_liang, nowak
from gbs_dist.claims.claim import Claim, Evidence
from gbs_dist.problem import Origin
from gbs_dist.work import Document

CLAIMS: dict[str, Claim] = {
    claim.id: claim for module in (general, mussmann_liang, nowak) for claim in module.CLAIMS
}


def general_claims(measures: Container[str]) -> list[str]:
    """Those about one of these measures, on every problem."""
    return [
        name for name, claim in CLAIMS.items() if not claim.families and claim.figure in measures
    ]


def judge(n: int, figures: Mapping[str, Bounds], origin: Origin | None) -> dict[str, Document]:
    """The finding on each claim that applies to the problem and has its figures."""
    evidence = Evidence(n, figures, origin or Origin("", {}))
    findings = ((claim.id, claim.judge(evidence)) for claim in CLAIMS.values())
    return {name: finding for name, finding in findings if finding}
