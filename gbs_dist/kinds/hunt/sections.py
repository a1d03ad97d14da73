"""A hunt's objective, settings and findings, for the terminal, the report and notebooks."""

from collections.abc import Mapping

from gbs_dist.claims import claim_named
from gbs_dist.claims.objectives import DEPTH_OBJECTIVES
from gbs_dist.measures.catalog import MEASURES
from gbs_dist.output.overview import Section
from gbs_dist.text import counted
from gbs_dist.work import Document

MOST_SHOWN = 10
_SETTINGS = {
    "n": "hypotheses of each candidate. The best is then shrunk, so it may have fewer",
    "tests": "tests of each candidate, likewise",
    "evaluations": "candidates in all",
    "chains": "independent searches that share the evaluations. Each reports one table",
    "seed": "with the other settings, it decides the outcome",
    "c": "only tables with at least this c count",
    "alpha": "only tables with at least this alpha count",
}


def _objective(objective: str) -> Section:
    if objective in DEPTH_OBJECTIVES:
        names = DEPTH_OBJECTIVES[objective].split()[::2]
        meaning = f"{objective} is {DEPTH_OBJECTIVES[objective]}. The hunt makes it greatest."
    else:
        claim = claim_named(objective)
        names, terms = [claim.figure, *claim.needs], [claim.figure, "the stated bound"]
        ratio = " over ".join(terms if claim.relation == "<=" else reversed(terms))
        meaning = (
            f"{objective} claims: {claim.statement}. The hunt makes {ratio} greatest. That is 1 "
            "where the claim is tight, more where it is violated, and 0 where it is vacuous."
        )
    return Section(
        "The objective",
        meaning,
        ("measure", "meaning"),
        [(name, MEASURES[name].meaning) for name in names],
    )


def _found(summary: Document, rows: Mapping[str, str]) -> Section:
    found, title = summary["found"][:MOST_SHOWN], "The worst tables found"
    if not found:
        has_ended = summary["exact"] == summary["cells"]
        none = (
            "None has the c and alpha that the hunt was held to." if has_ended else "None so far."
        )
        return Section(title, none)
    evaluated = counted(sum(one["evaluated"] for one in summary["found"]), "table")
    return Section(
        title,
        f"These are the worst among {evaluated}. Worse ones may exist.",
        (found[0]["objective"], "n", "tests", "table"),
        [tuple(str(one[key]) for key in ("found", "n", "tests", "table")) for one in found],
        [rows[one["table"]] for one in found],
    )


def sections(summary: Document, rows: Mapping[str, str]) -> list[Section]:
    """`rows` has those of the tables that are shown. The first release stored no settings."""
    settings, listed = summary.get("settings", {}), []
    for described in [settings] if settings else summary["found"][:1]:
        listed.append(_objective(described["objective"]))
    if settings:
        given = [(name, str(settings[name]), meaning) for name, meaning in _SETTINGS.items()]
        listed.append(Section("Settings", "", ("key", "value", "meaning"), given))
    return [*listed, _found(summary, rows)]
