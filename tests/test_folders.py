"""A job's folder never shows the figures of an earlier job."""

import json
import os
import shutil

import pytest
from support import ROOT

import gbs_dist
from gbs_dist import InputError
from gbs_dist.jobs.records import CellRecords

HUNT = {"kind": "hunt", "n": 6, "tests": 4, "objective": "tie_gap", "evaluations": 200}
GRID = {"grid": [{"family": "thresholds", "n": [4, 10]}]}


def run(job, folder):
    return gbs_dist.run(job, folder, workers=0)


def files(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*")}


def reported(folder):
    page = gbs_dist.report(folder)[0].read_text()
    data = json.loads(page.split('application/json">')[1].split("</")[0])
    return [[source, data["texts"][n]] for source, n, *_ in data["rows"]]


def test_while_an_edited_table_runs_the_report_shows_none_of_its_old_figures(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a.csv", "b.csv"):
        (tmp_path / name).write_text("0,0\n0,1\n1,1\n")
    run(job := {"grid": [{"table": "*.csv"}]}, "out")
    (tmp_path / "a.csv").write_text("0,0\n0,1\n1,1\n1,0\n")
    seen = []

    def deliver(records, *cell, usual=CellRecords.deliver):
        seen.append(reported(tmp_path / "out"))
        with pytest.raises(InputError, match="has not ended"):
            gbs_dist.load("out")
        usual(records, *cell)
        seen.append(reported(tmp_path / "out"))

    monkeypatch.setattr(CellRecords, "deliver", deliver)
    run(job, "out")
    assert seen == [[["b.csv", "3"]], [["a.csv", "4"], ["b.csv", "3"]]]
    os.utime(tmp_path / "out/summary.json", (0, 0))
    assert reported(tmp_path / "out") == seen[1]


def test_a_changed_job_removes_what_we_wrote_for_the_last_and_nothing_else(tmp_path):
    run(GRID, tmp_path)
    usual = files(tmp_path)
    gbs_dist.report(tmp_path, plots="svg", latex=True)
    exported = files(tmp_path)
    run(GRID, tmp_path)
    assert files(tmp_path) == exported > usual
    run(HUNT, tmp_path)
    run(HUNT | {"chains": 2}, tmp_path)
    assert files(tmp_path) - usual == {
        ".written.json",
        "hunt",
        *(f"hunt/chain-{n}.csv" for n in "12"),
    }
    (tmp_path / "hunt/chain-2.csv").write_text("my notes")
    for name in ("report-mine.svg", ".gbs-draft-99999999-ab", ".results.csv.99999999"):
        (tmp_path / name).touch()
    run({"kind": "census", "tests": 2}, tmp_path)
    run(GRID, tmp_path)
    assert files(tmp_path) - usual == {"hunt", "hunt/chain-2.csv", "report-mine.svg"}


def test_a_hunts_table_is_verified(cli, tmp_path):
    run(HUNT, tmp_path)
    assert cli("verify", tmp_path)[0] == 0
    (tmp_path / "hunt/chain-3.csv").write_text("junk")
    assert cli("verify", tmp_path)[0] == 1


def test_a_file_name_cannot_steer_a_terminal_or_pass_for_a_family(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("\x1b[2Jx", "three_points"):
        (tmp_path / name).write_text("1,0\n0,1\n")
    run({"grid": [{"table": ["*Jx", "three_points"]}]}, "out")
    assert "\x1b" not in (tmp_path / "out/results.csv").read_text()
    assert cli("verify", "out")[0] == 0


@pytest.mark.parametrize(("stored", "results"), [("", 2), ("census", 4)])
def test_a_journal_that_lists_no_cells_still_gives_a_report(tmp_path, stored, results):
    shutil.copy(ROOT / "tests/data/format1" / stored / "journal.msgpack", tmp_path)
    assert 2 <= len(reported(tmp_path)) <= results
