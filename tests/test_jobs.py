import csv
import json

import pytest
from support import values

import gbs_dist
from gbs_dist import InputError

JOB = """
measures = ["gbs", "beta"]

[[grid]]
family = "disjunction"
d = { from = 2, to = 6, step = 2 }
m = [2, 3]

[[grid]]
table = "tables/*.csv"
ignore = "note"
measures = "first"
"""
TABLE = "fault,note,a,b\nx,one,1,0\ny,two,0,1\nz,three,0,0\n"


@pytest.fixture
def job(tmp_path):
    (tmp_path / "tables").mkdir()
    (tmp_path / "tables/small.csv").write_text(TABLE)
    (tmp_path / "job.toml").write_text(JOB)
    return tmp_path / "job.toml"


def run(job):
    return gbs_dist.run(job, job.parent / "out", workers=0)


def test_a_grid_is_written_in_order(job):
    done = run(job)
    sources = [f"disjunction:d={d},m={m}" for d in (2, 4, 6) for m in (2, 3) if m <= d]
    results = list(done.results())
    assert [result.source for result in results] == [*sources, "tables/small.csv"]
    for source, result in zip(sources, results, strict=False):
        assert values(result) == values(gbs_dist.analyze(source, "gbs,beta"))
    summary = json.loads((done.folder / "summary.json").read_text())
    assert summary["skipped"] == [{"source": "disjunction:d=2,m=3", "reason": "m is more than d"}]
    assert summary["claims"]["ml-disjunction-c"] == {"tight": 5}
    with (done.folder / "results.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert (rows[1]["average_max_upper"], rows[-1]["worst_first_lower"], rows[-1]["c_lower"]) == (
        "17/5",
        "2",
        "",
    )


def test_running_again_computes_only_what_is_new(job):
    before = list(run(job).results())
    job.write_text(
        JOB.replace("[2, 3]", "[2, 3, 1]").replace("measures = [", "time_limit = 9\nmeasures = [")
    )
    again = run(job)
    assert (again.summary["resumed"], again.summary["exact"]) == (6, 9)
    assert all(result in list(again.results()) for result in before)


def test_an_edited_table_is_not_answered_from_the_old_one(job):
    run(job)
    (job.parent / "tables/small.csv").write_text(TABLE + "w,four,1,1\n")
    assert list(run(job).results())[-1].n == 4


def test_bounds_are_kept_until_the_time_limit_is_longer(tmp_path):
    def resumed(seconds):
        grid = {
            "family": "random",
            "n": 600,
            "tests": 300,
            "measures": "gbs",
            "time_limit": seconds,
        }
        summary = gbs_dist.run({"grid": [grid]}, tmp_path, workers=0).summary
        assert summary["bounded"] == 1
        return summary["resumed"]

    assert [resumed(seconds) for seconds in (0.1, 0.1, 0.05, 0.2)] == [0, 1, 1, 0]


def test_files_of_others_are_not_overwritten(job):
    (job.parent / "out").mkdir()
    (job.parent / "out/results.csv").write_text("mine")
    with pytest.raises(InputError, match="no journal"):
        run(job)
    assert [path.read_text() for path in (job.parent / "out").iterdir()] == ["mine"]


def test_a_file_name_is_no_formula(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "=SUM(1).csv").write_text("1,0\n0,1\n")
    gbs_dist.run({"grid": [{"table": "*.csv"}]}, "out", workers=0)
    assert (tmp_path / "out/results.csv").read_text().splitlines()[1].startswith("'=SUM(1).csv,")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("measures = [", "mesures = [", "unknown key 'mesures': did you mean 'measures'"),
        ('"beta"]', '"beat"]', "did you mean 'beta'"),
        (
            '"disjunction"',
            '"disjuncton"',
            "grid 1: unknown family 'disjuncton': did you mean 'disjunction'",
        ),
        ("m = [2, 3]", "mm = [2, 3]", "did you mean 'm'"),
        ("m = [2, 3]", "", "needs m"),
        ("m = [2, 3]", "m = []", "m has no values"),
        ("m = [2, 3]", "m = [2, 2.5]", "m=2.5: must be a whole number"),
        ("m = [2, 3]", "m = [[2]]", "not a number or text"),
        ("m = [2, 3]", "m = [2, 3", "job.toml: "),
        ("step = 2", "step = 0", "range of d is empty"),
        ("step = 2", "stpe = 2", "did you mean 'step'"),
        ("to = 6, ", "", "needs numbers for from and to"),
        ("to = 6", "to = 60", "disjunction:d=20,m=3: .* limit"),
        ("to = 6", "to = 999999999", "limit"),
        ("ignore", "ingore", "grid 2: unknown key 'ingore': did you mean 'ignore'"),
        ("*.csv", "*.tsv", "no file matches"),
        ("measures = [", "time_limit = -1\nmeasures = [", "positive number"),
        (
            "measures = [",
            'time_limit = "long"\nmeasures = [',
            "time_limit: input should be a valid number",
        ),
        ("measures = [", 'kind = "gird"\nmeasures = [', "kind"),
        ("measures = [", "noise = { p = 0.1 }\nmeasures = [", "delta"),
    ],
)
def test_a_bad_job_is_refused_before_anything_is_written(job, old, new, message):
    job.write_text(JOB.replace(old, new))
    with pytest.raises(InputError, match=message):
        run(job)
    assert not (job.parent / "out").exists()
