"""A census's findings as tables of text, for the terminal, the report and notebooks."""

from __future__ import annotations

from gbs_dist.claims import WITHDRAWN
from gbs_dist.claims.objectives import DEPTH_OBJECTIVES
from gbs_dist.output.overview import Section, erratum_mark
from gbs_dist.text import counted
from gbs_dist.work import Document


def _coverage(summary: Document) -> str:
    fixed = "tests" if "tests" in summary else "hypotheses"
    scope = f"The census of {fixed} = {summary[fixed]}"
    if not summary["complete"]:
        return f"{scope} is not complete: its findings are only those of the classes so far."
    return (
        f"{scope} is complete: it has the {counted(summary['classes'], 'class', 'classes')} that "
        f"Burnside's lemma gives, and they hold all {summary['sets']:,} sets."
    )


def _finding(one: Document, complete: bool) -> str:
    if "claim" in one:
        mark = erratum_mark(one["claim"], one["verdict"] == "violated")
        return f"{one['claim']} is {one['verdict']}{mark}"
    if one["objective"] in DEPTH_OBJECTIVES:
        return f"largest {DEPTH_OBJECTIVES[one['objective']]}: {one['value']}"
    never = "never tight" if complete else "not tight so far"
    return f"{one['objective']} is {never}; at best {one['value']} of the way"


def sections(summary: Document) -> list[Section]:
    found, splits = [*summary["extremes"], *summary["examples"]], summary["least_beta_star"]
    found = [one for one in found if one.get("claim") not in WITHDRAWN]
    names, by_n = ("c", "alpha", "beta", "beta_star"), summary["worst_max_by_n"]
    depths = sorted({depth for counts in by_n.values() for depth in counts}, key=int)
    listed = [
        Section(
            "Extremes, violations and tight cases",
            "Each table has the fewest hypotheses, and then the fewest tests.",
            ("finding", "classes", "smallest table"),
            [
                (_finding(one, summary["complete"]), f"{one['classes']:,}", one["table"])
                for one in found
            ],
            [one["rows"] for one in found],
        ),
        Section(
            "The least beta_star for each c and alpha",
            "Where it equals beta, the lemma's constant cannot be improved.",
            (*names[:3], "least beta_star", "attained by", "smallest table"),
            [(*map(one.get, names), f"{one['classes']:,}", one["table"]) for one in splits],
            [one["rows"] for one in splits],
        ),
        Section(
            "Classes by n and worst_max",
            "distribution.csv has the joint distribution of all measures.",
            ("n", *depths),
            [
                (n, *(f"{counts[depth]:,}" if depth in counts else "" for depth in depths))
                for n, counts in by_n.items()
            ],
            [],
        ),
    ]
    skipped = "".join(
        f" {counted(len(summary['skipped']), 'class is', 'classes are')} skipped, since a table "
        f"with {first['reason']} is no problem. summary.json lists them."
        for first in summary["skipped"][:1]
    )
    return [
        Section("What was counted", _coverage(summary) + skipped),
        *(one for one in listed if one.rows),
    ]
