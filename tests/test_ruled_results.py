"""Results under the rules, as users get them: by command, by call and by job."""

import csv
import json
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from support import ROOT

import gbs_dist
from gbs_dist import InputError
from gbs_dist.kinds.grid.plots.gallery import figures
from gbs_dist.kinds.grid.plots.series import families_of
from gbs_dist.output.lines import Line
from gbs_dist.output.plots import PlotRequest

CASES = ROOT / "tests/data/cases"
NAMES = ["worst_max", "worst_min", "average_max", "average_min", "optimal_worst", "optimal_average"]


@pytest.fixture(autouse=True)
def among_the_cases(monkeypatch):
    monkeypatch.chdir(CASES)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("variable_words.csv", "3 2 - - - -"),
        ("variable_signs.csv", "3 2 - - - -"),
        ("polymorphic.csv --multiway all", "2 2 - - 2 -"),
        ("repeated_diagnosis.csv --label Diagnosis", "3 1 - - 1 -"),
        ("weight_column.csv --weight weight", "5 4 13/5 13/5 3 13/5"),
        ("rate_column.csv --weight rate", "3 3 8/3 8/3 3 8/3"),
        ("cost_row.csv --cost cost", "25 25 33/2 33/2 25 33/2"),
        ("coins3.csv --multiway all", "2 2 - - 2 -"),
        ("disjunction:d=6,m=2 --min-split 1/5", "9 5 109/21 94/21 - -"),
        ("polygon:m=12 --min-split 0.2", "11 7 307/42 136/21 - -"),
        ("coins:n=5", "3 3 14/5 12/5 3 12/5"),
        ("coins:n=10", "3 3 3 29/10 - -"),
        ("mastermind:pegs=3,colours=6", "5 4 798/216 708/216 - 690/216"),
        ("mastermind:pegs=4,colours=4", "3 3 741/256 726/256 3 713/256"),
    ],
)
def test_figures_from_a_brute_force(cli, source, expected):
    wanted = {k: Fraction(v) for k, v in zip(NAMES, expected.split(), strict=True) if v != "-"}
    options = "--json", "--workers", 0, "--measure", ",".join(wanted)
    status, out, _ = cli("analyze", *source.split(), *options)
    assert status == 0 and gbs_dist.Result(json.loads(out)).measures == wanted


@pytest.mark.parametrize(
    ("name", "pairs"),
    [
        ("variable_words.csv", "alpha and beta; beta and zeta; gamma and epsilon"),
        ("variable_signs.csv", "alpha and beta; beta and zeta; gamma and epsilon"),
        ("dont_care.csv", "k1 and k2; k3 and k4"),
        ("polymorphic.csv", "sp a and sp b; sp b and sp c"),
    ],
)
def test_what_cannot_be_told_apart_comes_before_the_guarantee(cli, name, pairs):
    out = cli("analyze", name)[1]
    assert out.index(f"for certain: {pairs}\n") < out.index("GBS ends within")
    assert "identifies" not in out and "Left out: average_max, average_min, optimal_average" in out
    assert pairs in gbs_dist.analyze(name)._repr_html_()
    assert cli("analyze", name, "--measure", "average_max")[0] == 2


@pytest.mark.parametrize(
    ("arguments", "said", "unsaid"),
    [
        ("coins3.csv", ["within 3 yes/no questions", "--multiway"], []),
        ("coins3.csv --multiway all --measure gbs", ["within 2 questions"], ["fewer", "--multi"]),
        ("cost_row.csv --cost cost", ["a cost of 25", "highest cost"], ["questions on", "informa"]),
        ("repeated_diagnosis.csv --label 1 --measure gbs", ["finds the diagnosis"], ["fewer"]),
        ("repeated_diagnosis.csv --label 1 --ignore wet", ["finds the diagnosis", "(belt)"], []),
        ("repeated_diagnosis.csv --label 1 --ignore noisy", ["(belt or valve)"], ["finds the"]),
        ("wxyz.csv", ["count as one: Y = Z", "GBS ends within"], ["identifies"]),
        ("rate_column.csv --weight rate --witnesses none", ["by weight"], []),
        ("polygon:m=8 --min-split 1/5", ["a share of 1/5"], ["ml-theorem-3.2"]),
    ],
)
def test_the_summary_speaks_in_the_tables_terms(cli, arguments, said, unsaid):
    status, out, _ = cli("analyze", *arguments.split())
    assert status == 0
    assert [text for text in said if text not in out] == []
    assert [text for text in unsaid if text in out] == []


def test_a_narrowed_problem_is_no_longer_its_familys():
    whole = gbs_dist.analyze("thresholds:n=8", "gbs")
    test, table = whole.problem().test_names[3], whole.problem().table
    part = gbs_dist.analyze("thresholds:n=8", "gbs", given={test: True})
    assert part.measures == gbs_dist.analyze(table[table[:, 3]], "gbs").measures
    assert part.family == "narrowed thresholds" and part.claims.keys() < whole.claims.keys()
    assert next(gbs_dist.verify_results(part)).faults == []


def run(folder, *grids, **keys):
    return gbs_dist.run({"measures": "gbs", "grid": list(grids), **keys}, folder, workers=0)


@pytest.mark.parametrize(
    ("old", "new"), [("b,2,", "b,9,"), ("cost,,,1,1", "cost,,,1,7"), ("h,c,", "h,b,")]
)
def test_a_changed_weight_cost_or_label_is_never_answered_from_the_journal(tmp_path, old, new):
    text = "name,kind,p,s,t\nf,a,1,0,0\ng,b,2,1,0\nh,c,1,1,1\ni,a,1,0,1\ncost,,,1,1\n"
    keys = {"label": "kind", "weight": "p", "cost": "cost"}
    found = []
    for content, resumed in ((text, 0), (text, 1), (text.replace(old, new), 0)):
        (path := tmp_path / "t.csv").write_text(content)
        job = run(tmp_path / "out", {"table": str(path), **keys})
        found.append(next(job.results()).measures)
        assert job.summary["resumed"] == resumed
        assert found[-1] == gbs_dist.analyze(path, "gbs", **keys).measures
    assert found[0] != found[2]


def chain(places):
    return np.tri(places, dtype=bool)


@pytest.mark.parametrize(
    ("grid", "source", "test"),
    [
        ({"table": "tie_by_worst.csv"}, "tie_by_worst.csv", "t1"),
        ({"family": "sorting", "items": 4}, "sorting:items=4", "a<b"),
        ({"family": chain, "places": 9}, chain(9), "test 2"),
    ],
)
def test_min_split_and_given_in_every_kind_of_grid(tmp_path, grid, source, test):
    for given in ({}, {test: "yes"}, {test: False}):
        job = run(tmp_path, grid | {"min_split": [0.1, "1/3"], "given": given})
        results = list(job.results())
        assert job.summary["resumed"] == 0 and len({one.source for one in results}) == 2
        for result, share in zip(results, (Fraction(1, 10), Fraction(1, 3)), strict=True):
            alone = gbs_dist.analyze(source, "gbs", min_split=share, given=given)
            assert (result.parameters["min_split"], result.measures) == (share, alone.measures)
        assert job.to_frame(floats=True).min_split.tolist() == [0.1, 1 / 3]
    assert run(tmp_path, grid, min_split="1/3").summary["resumed"] == 1


@pytest.mark.parametrize(
    ("grid", "cause"),
    [
        ({"table": "dont_care.csv", "measures": "average_max"}, "average_max is not offered"),
        ({"family": "coins", "n": 3, "measures": "beta"}, "beta is not offered"),
        ({"family": "polygon", "m": 8, "min_split": 0, "noise": {"p": 0.1, "delta": 0.1}}, "noisy"),
        ({"family": lambda: [[0, 1], [1, 0], [np.nan, 0]], "measures": "c"}, "c is not offered"),
        ({"table": "wxyz.csv", "given": {"d": "yes"}}, "unknown test 'd'"),
        ({"family": "polygon", "m": 8, "min_split": [0.2, 3]}, "min_split must lie"),
    ],
)
def test_a_job_is_refused_before_it_starts(tmp_path, grid, cause):
    with pytest.raises(InputError, match=cause):
        run(tmp_path / "out", {"family": "polygon", "m": 6}, grid)
    assert not (tmp_path / "out").exists()


def test_a_jobs_files_say_which_rules_each_cell_has(tmp_path):
    job = run(
        tmp_path,
        {"table": "cost_row.csv", "cost": "cost", "min_split": [0, 0.5]},
        {"table": ["dont_care.csv", "wxyz.csv"], "min_split": [0, 0.5]},
        {"family": "polygon", "m": [6, 8], "min_split": [0, 0.2]},
    )
    with Path(tmp_path / "results.csv").open() as file:
        row = list(csv.DictReader(file))[2]
    assert (row["rules"], row["inseparable"]) == ("open cells, loose greed", "2")
    assert (
        row["average_max_lower"] == ""
        and "a sum of costs" in (tmp_path / "report.html").read_text()
    )
    lines = list(map(Line.of, job.results()))
    drawn = [one for one in figures(lines, PlotRequest(None, None, "", 0)) if one.kind == "depth"]
    assert {one.family: "cost" in one.figure.axes[-1].get_ylabel() for one in drawn} == {
        "table files with costs": True,
        "table files": False,
        "polygon": False,
    }
    series = {family.name: family.series("n") for family in families_of(lines)}
    assert series["polygon"].names == ["min_split"] and not series["table files"].may_join
    asked = gbs_dist.conjecture(lambda p: p.average_max <= p.worst_max, job=job)
    assert asked.holds is None and len(asked.open) == 2
