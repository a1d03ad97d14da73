"""Results without their witnesses, as tables of text for a terminal, a page or a notebook."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from gbs_dist.bounds import Bounds
from gbs_dist.claims import CLAIMS, shown_findings
from gbs_dist.claims.claim import VERDICTS
from gbs_dist.measures.catalog import MEASURES
from gbs_dist.output.figures import Span, span_of
from gbs_dist.output.telling import left_out, meaning
from gbs_dist.result import StoredResult
from gbs_dist.text import counted, figure, with_decimal
from gbs_dist.work import Document

TIGHT = "For a bound on depth, tight means only that one more question would break it."
UNDER_RULES = (
    "Under costs, a depth is a sum of costs and not a number of questions. Under weights, an "
    "average is by weight. A measure that a cell's rules do not offer is blank. A cell with "
    "inseparable pairs or merged rows may end with several hypotheses left."
)
_FIRST_RESULTS = 40
_FIRST_COLUMNS = ("worst_max", "worst_min", "average_max", "beta", "beta_star")


class Section(NamedTuple):
    title: str = ""
    note: str = ""
    headers: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    tables: Sequence[str] = ()  # if each row's last cell names a table: its rows, in 0 and 1


def counts_in_words(summary: Document, *unit: str) -> str:
    counts = {
        "exact": summary["exact"],
        "with proven ranges": summary["bounded"],
        "skipped": len(summary["skipped"]),
        "failed": len(summary["failed"]),
        "not reached": summary["pending"],
    }
    tally = ", ".join(f"{count:,} {kind}" for kind, count in counts.items() if count)
    resumed = f" ({summary['resumed']:,} from the journal)" if summary["resumed"] else ""
    return f"{counted(summary['cells'], *unit)}{resumed}: {tally or 'none yet'}"


def first_results(results: Iterable[StoredResult], summary: Document) -> list[Section]:
    shown = list(islice(results, _FIRST_RESULTS))
    present = [name for name in MEASURES if any(name in result.measures for result in shown)]
    names = [name for name in _FIRST_COLUMNS if name in present] or present[: len(_FIRST_COLUMNS)]

    def cell(bounds: Bounds | None) -> str:
        return "" if bounds is None else figure(bounds) if bounds.exact else with_decimal(bounds)

    has_rules = any(one.rules for one in shown)
    rows = [
        (
            one.source,
            *[", ".join(one.rules)] * has_rules,
            f"{one.n:,}",
            *map(cell, map(one.measures.get, names)),
        )
        for one in shown
    ]
    more = summary["exact"] + summary["bounded"] - len(shown)
    note = f"and {more:,} more, in results.csv" * bool(more)
    meanings = [(name, MEASURES[name].meaning) for name in names]
    return [
        Section("", note, ("source", *["rules"] * has_rules, "n", *names), rows),
        Section("", UNDER_RULES * has_rules, ("measure", "meaning"), meanings),
    ]


def measures_sections(result: StoredResult) -> list[Section]:
    terms = result.has_costs, "weights" in result.rules
    rows = [
        (name, with_decimal(one), meaning(name, *terms)) for name, one in result.measures.items()
    ]
    table = Section(headers=("measure", "value", "meaning"), rows=rows)
    return [table, *(Section(note=line) for line in left_out(result))]


def claims_section(result: StoredResult) -> Section:
    findings = shown_findings(result)
    rows = [
        (name, one["verdict"] + erratum_mark(name, one["verdict"] == "violated"), _comparison(one))
        for name, one in findings.items()
    ]
    is_tight = any(one["verdict"] == "tight" and one["unrounded"] for one in findings.values())
    return Section("", TIGHT * is_tight, ("published claim", "verdict", "what it says here"), rows)


def tallies_section(tallies: Document) -> Section:
    shown = {name: tally for name, tally in tallies.items() if name in CLAIMS}
    used = [verdict for verdict in VERDICTS if any(verdict in tally for tally in shown.values())]
    rows = [
        (
            name + erratum_mark(name, "violated" in tally),
            *(f"{tally[verdict]:,}" if verdict in tally else "" for verdict in used),
        )
        for name, tally in shown.items()
    ]
    return Section(headers=("published claim", *used), rows=rows)


def erratum_mark(claim: str, violated: bool) -> str:
    return " (known erratum)" * (violated and CLAIMS[claim].erratum)


def _comparison(finding: Document) -> str:
    """What a claim states for one problem, beside what was computed."""
    stated = statement(
        finding["figure"], finding["relation"], span_of(finding["stated"]), finding.get("unrounded")
    )
    return f"{stated}; it is {span_of(finding['computed']).text}"


def statement(name: str, relation: str, stated: Span, unrounded: float | None) -> str:
    exactly = "" if unrounded is None else f" ({unrounded:.2f} unrounded)"
    return f"{name} {relation} {stated.text}{exactly}"
