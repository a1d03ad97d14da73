"""A census's findings as tables of text, for the terminal, the report and notebooks."""

from __future__ import annotations

from collections.abc import Sequence

from gbs_dist.claims import WITHDRAWN
from gbs_dist.claims.objectives import DEPTH_OBJECTIVES
from gbs_dist.output.overview import Section, erratum_mark
from gbs_dist.text import counted
from gbs_dist.work import Document

_COUNTED = {
    "tests": "every set of distinct rows over that many tests. Sets that differ only in the order "
    "of the tests form a class",
    "hypotheses": "every set of distinct tests over that many hypotheses. Sets that differ only in "
    "the order of the rows form a class",
}
_RESULTS = "Only the tables that it names have results of their own."
_FIRST_SKIPPED = 5


def _coverage(summary: Document) -> str:
    fixed = "tests" if "tests" in summary else "hypotheses"
    scope = f"The census of {fixed} = {summary[fixed]} takes {_COUNTED[fixed]}, which counts once."
    if not summary["complete"]:
        return f"{scope} It is not complete: its findings are only those of the classes so far."
    return (
        f"{scope} It is complete: it has the {counted(summary['classes'], 'class', 'classes')} "
        f"that Burnside's lemma gives, and they hold all {summary['sets']:,} sets."
    )


def _skipped(skipped: Sequence[Document]) -> Section:
    reasons = " or ".join(dict.fromkeys(one["reason"] for one in skipped))
    why = (
        "With fewer than two rows, there is nothing to search for."
        if "fewer" in reasons
        else "Such rows would merge, which leaves a problem that a smaller census has."
    )
    return Section(
        "Skipped classes",
        f"{counted(len(skipped), 'class is', 'classes are')} skipped, for having {reasons}. {why} "
        "They count towards the total, but have no figures or verdicts. summary.json lists all.",
        ("the rows of a skipped class", "sets"),
        [(one["source"], f"{one['sets']:,}") for one in skipped[:_FIRST_SKIPPED]],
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
    return [
        Section("What was counted", f"{_coverage(summary)} {_RESULTS}"),
        *(one for one in (*listed, _skipped(summary["skipped"])) if one.rows),
    ]
