"""Results, jobs and trees as a notebook shows them."""

from itertools import islice
from typing import TYPE_CHECKING

from gbs_dist.measures.catalog import MEASURES
from gbs_dist.output.census import coverage, sections
from gbs_dist.output.overview import counts_in_words
from gbs_dist.output.pages import render
from gbs_dist.output.report import Report
from gbs_dist.output.text import comparison, counted, verdict, with_decimal
from gbs_dist.result import Result

if TYPE_CHECKING:
    from gbs_dist.output.folder import JobResult

_MOST_ROWS = 30


def result_html(result: Result) -> str:
    measures = [
        (name, with_decimal(one), MEASURES[name].meaning) for name, one in result.measures.items()
    ]
    claims = [(name, verdict(one), comparison(one)) for name, one in result.claims.items()]
    tables = [
        (("measure", "value", "meaning"), measures),
        (("claim", "verdict", "what it says here"), claims),
    ]
    title = f"{result.source}: {counted(result.n, 'hypothesis', 'hypotheses')}"
    return render("tables.html", title=title, tables=tables)


def job_html(job: "JobResult") -> str:
    if job.summary["kind"] == "census":
        tables = [(section.headers, section.rows) for section in sections(job.summary)]
        return render("tables.html", title=coverage(job.summary), tables=tables)
    report = Report("")
    for result in islice(job.results(), _MOST_ROWS):
        report.add(result)
    table = ("source", "n", *report.measures), report.rows(report.measures)
    return render("tables.html", title=counts_in_words(job.summary), tables=[table])
