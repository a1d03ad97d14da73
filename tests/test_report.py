import base64
import json
import re
from fractions import Fraction
from html.parser import HTMLParser

import numpy as np
import pytest

import gbs_dist
from gbs_dist import InputError
from gbs_dist.kinds.grid import kind
from gbs_dist.runtime.journal import Journal

NAME = "<script>$a_1$ & 100% #\\input{x}.csv"


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    (folder / NAME).write_text("1,0\n0,1\n1,1\n")
    (folder / "job.toml").write_text("""grid = [
        { table = "*.csv" },
        { family = "disjunction", d = [2, 4, 5], m = [2, 3] },
        { family = "random", n = [5, 900], tests = 300, time_limit = 0.3 },
    ]""")
    return gbs_dist.run(folder / "job.toml", folder / "out", workers=0)


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.links, self.scripts, self.text = [], 0, path.read_text()
        self.plots = {}
        self.feed(self.text)
        self.rows = json.loads(re.search(r'application/json">(.*?)</script>', self.text)[1])["rows"]

    def handle_starttag(self, tag, attributes):
        self.scripts += tag == "script"
        self.links += [value for name, value in attributes if name in ("src", "href")]
        if tag == "img":
            image = dict(attributes)
            self.plots[image["data-name"]] = base64.b64decode(image["src"].split(",")[1]).decode()


def test_a_run_writes_a_page_that_stands_alone(job):
    page = Page(job.folder / "report.html")
    assert page.scripts == 2 and all(link.startswith(("data:", "#")) for link in page.links)
    assert [row[0] for row in page.rows] == [result.source for result in job.results()]
    assert "m is more than d" in page.text and "m=3" in page.plots["depth-disjunction"]
    assert "proven range" in page.plots["depth-random"] and "proven range" in page.plots["lemma"]
    assert {"slack-disjunction-by-d", "heat-disjunction"} < page.plots.keys()


def test_plots_and_tables_for_a_paper(job, cli):
    status, out, _ = cli("report", job.folder, "--plots", "pdf", "--latex")
    assert status == 0 and len(out.split()) == 8
    assert (job.folder / "report-depth-disjunction.pdf").read_bytes().startswith(b"%PDF")
    escaped = r"{\textless{}script\textgreater{}\$a\_1\$ \& 100\% \#\textbackslash{}input\{x\}.csv}"
    assert escaped in (job.folder / "report-table.tex").read_text()


def test_another_x_axis(job, cli):
    status, out, _ = cli("report", job.folder, "--plots", "svg", "--x", "d")
    assert status == 0 and "report-depth-disjunction-by-d.svg" in out
    assert "report-depth-random.svg" in out  # which has no d
    status, _, error = cli("report", job.folder, "--x", "dd")
    assert status == 2 and "did you mean 'd'" in error
    with pytest.raises(InputError, match="choice of plots 'png'"):
        gbs_dist.report(job.folder, plots="png")


def test_past_the_most_lines_it_says_so_and_still_names_violations(tmp_path, monkeypatch):
    monkeypatch.setattr("gbs_dist.output.report.MOST_LINES", 2)
    grid = {"family": "thresholds", "n": [2, 3, 4, 100], "measures": "gbs"}
    gbs_dist.run({"grid": [grid]}, tmp_path, workers=0)
    page = Page(tmp_path / "report.html")
    assert [row[0] for row in page.rows] == [f"thresholds:n={n}" for n in (2, 3, 100)]
    assert "the first 2 results" in page.text
    assert "only 2 of the job's 4 cells" in page.plots["depth-thresholds"]


def test_a_job_that_is_still_running(job, tmp_path):
    (tmp_path / "journal.msgpack").write_bytes(
        (job.folder / "journal.msgpack").read_bytes() + b"\xc4\x0c"
    )
    with Journal(tmp_path / "journal.msgpack"):  # as its run holds it
        page = Page(gbs_dist.report(tmp_path)[0])
    assert "has not ended" in page.text and len(page.rows) == 8


def test_without_matplotlib(job, monkeypatch):
    monkeypatch.setattr(kind, "find_spec", lambda _: None)
    assert "Plots need matplotlib" in gbs_dist.report(job.folder)[0].read_text()
    with pytest.raises(InputError, match="plots extra"):
        gbs_dist.report(job.folder, plots="svg")


def test_a_hunt_shows_its_tables(tmp_path):
    hunt = {"kind": "hunt", "n": 8, "tests": 5, "objective": "tie_gap", "evaluations": 2000}
    best = gbs_dist.run(hunt, tmp_path, workers=0).summary["found"][0]
    page = Page(tmp_path / "report.html").text
    assert (
        f"<td><div>{best['found']}</div></td>" in page
        and "tie_gap is worst_max - worst_min" in page
        and 'class="yes"' in page
        and "Worse ones may exist" in page
    )


def test_data_frames_and_notebooks(job):
    frame = gbs_dist.load(job.folder).to_frame().set_index("source")
    assert frame.loc["disjunction:d=4,m=2", "average_max_upper"] == Fraction(17, 5)
    for shown in (job._repr_html_(), next(job.results())._repr_html_()):
        assert "&lt;script&gt;" in shown and "<script" not in shown and "worst_max" in shown


def test_folders_that_hold_no_job(cli, tmp_path):
    assert cli("report", tmp_path)[0] == 2 and not list(tmp_path.iterdir())
    (tmp_path / "summary.json").write_text("{")
    assert cli("report", tmp_path)[0] == 2


def test_mangled_jobs_and_journals_never_end_in_a_traceback(cli, tmp_path):
    generator, statuses = np.random.default_rng(0), set()
    texts = [
        """measures = ["gbs", "k"]
        time_limit = 1
        grid = [{ family = "cnf", d = { from = 4, to = 5 }, m = [1, 2], l = 2 }]""",
        """noise = { p = 0.1, delta = 0.1 }
        grid = [{ table = "t.csv", map = { u = "no" }, ignore = [1] }]""",
        'kind = "hunt"\nn = 4\ntests = 3\nobjective = "tie_gap"\nevaluations = 9\nc = 0\n',
    ]
    values = [
        "true",
        "-1",
        "0",
        "nan",
        "inf",
        '""',
        '"\\u0000"',
        "[]",
        "{}",
        "[[1]]",
        "1979-05-27",
        "1e99",
        "9" * 40,
        '"x"',
        "[{}]",
    ]
    (tmp_path / "t.csv").write_text("a,b,c\n1,0,u\n0,1,1\n")
    for _ in range(400):
        text = texts[generator.integers(3)]
        spans = [
            match.span()
            for match in re.finditer(r'"[^"]*"|\b[0-9.]+\b|\[[^\[\]g]*\]|\{.*\}|\w+', text)
        ]
        start, end = spans[generator.integers(len(spans))]
        (tmp_path / "job.toml").write_text(text[:start] + generator.choice(values) + text[end:])
        statuses.add(cli("run", tmp_path / "job.toml", "--dry-run")[0])
    assert statuses == {0, 2}

    (tmp_path / "job.toml").write_text(texts[2])
    line, journal = (
        ("run", tmp_path / "job.toml", "--out", tmp_path / "out", "--workers", 0),
        tmp_path / "out/journal.msgpack",
    )
    cli(*line)
    whole, statuses = journal.read_bytes(), set()
    for _ in range(60):
        start, end = sorted(generator.integers(len(whole), size=2))
        journal.write_bytes(
            whole[:start]
            + generator.bytes(generator.integers(3))
            + whole[end:] * int(generator.integers(2))
        )
        statuses |= {cli("report", tmp_path / "out")[0], cli(*line)[0]}
    assert statuses == {0, 2}
