import csv
import json
import shutil
import signal
from collections import Counter, defaultdict
from fractions import Fraction
from itertools import islice

import msgpack
import numpy as np
import pytest
from small_problems import BOTH, brute_force, smallest, twin_figures
from support import MEMORY, ROOT, scatter, values

import gbs_dist
from gbs_dist import Bounds, InputError
from gbs_dist.claims import CLAIMS, judge
from gbs_dist.claims.claim import Claim
from gbs_dist.engine.enumeration import counting as kernels
from gbs_dist.kinds.census.counting import Counting, analyse_example
from gbs_dist.kinds.census.counts import FIGURES, MEASURES, Counts
from gbs_dist.kinds.census.scope import Scope, count_classes
from gbs_dist.runtime import worker
from gbs_dist.runtime.journal import Journal, read_records

A003180 = {1: 4, 2: 12, 3: 80, 4: 3984, 5: 37_333_248, 6: 25_626_412_338_274_304}


def census(folder, workers=0, **size):
    return gbs_dist.run({"kind": "census", **size}, folder, workers=workers)


def rows_in(text):
    return [tuple(map(int, row)) for row in text.split()]


def verdicts(figures):
    bounds = {name: Bounds.of(figures[name]) for name in MEASURES}
    return {name: one["verdict"] for name, one in judge(int(figures["n"]), bounds, None).items()}


@BOTH
@pytest.mark.parametrize("size", [1, 2, 3, 4])
def test_it_equals_brute_force(fixed, size, tmp_path):
    job, (problems, skipped) = census(tmp_path, **{fixed: size}), brute_force(fixed, size)
    summary, every = job.summary, [figures for _, figures, _ in problems]
    assert summary["complete"] and summary["classes"] == A003180[size] == len(problems) + skipped
    assert (summary["sets"], len(summary["skipped"])) == (2**2**size, skipped)

    expected = defaultdict(lambda: np.zeros(2, int))
    for _, figures, orbit in problems:
        expected[tuple(figures.values())] += 1, orbit
    lines = list(job.distribution())
    assert {key: tuple(counts) for key, counts in expected.items()} == {
        tuple(line[name] for name in FIGURES): (line["classes"], line["sets"]) for line in lines
    }
    for line in lines[::5]:
        assert twin_figures(rows_in(line["example"])).items() <= line.items()

    judged = defaultdict(list)
    for figures in every:
        for finding in verdicts(figures).items():
            judged[finding].append(figures)
    assert {finding: len(found) for finding, found in judged.items()} == {
        (name, verdict): count
        for name, tally in summary["claims"].items()
        for verdict, count in tally.items()
    }

    def shown(one):
        return one["classes"], one["n"], one["tests"]

    assert {(one["claim"], one["verdict"]): shown(one) for one in summary["examples"]} == {
        key: smallest(found) for key, found in judged.items() if key[1] in ("tight", "violated")
    }
    objectives = {
        "worst_ratio": lambda one: one["worst_max"] / one["optimal_worst"],
        "average_ratio": lambda one: one["average_max"] / one["optimal_average"],
        "tie_gap": lambda one: one["worst_max"] - one["worst_min"],
        "nowak-linear-search": lambda one: one["worst_max"] / one["n"],
    }
    extremes = {one["objective"]: one for one in summary["extremes"]}
    for name, value in objectives.items() if every else ():
        most = max(map(value, every))
        assert Fraction(extremes[name]["value"]) == most
        assert shown(extremes[name]) == smallest([one for one in every if value(one) == most])
    splits = defaultdict(list)
    for one in every:
        splits[str(one["c"]), str(one["alpha"])].append(one["beta_star"])
    assert {key: (str(min(found)), found.count(min(found))) for key, found in splits.items()} == {
        (one["c"], one["alpha"]): (one["beta_star"], one["classes"])
        for one in summary["least_beta_star"]
    }
    assert Counter((str(one["n"]), str(one["worst_max"])) for one in every) == {
        (n, depth): count
        for n, counts in summary["worst_max_by_n"].items()
        for depth, count in counts.items()
    }

    for result in job.results():
        assert values(gbs_dist.analyze(tmp_path / result.source, MEASURES)) == values(result)
    assert not any(report.faults for report in gbs_dist.verify_results(tmp_path))


@BOTH
def test_classes_of_size_five_agree_with_the_twins_and_the_searches(fixed):
    scope, generator = Scope(fixed, 5), np.random.default_rng(5)
    counter, twins = kernels.ClassCounter(5, scope.points_are_rows, MEMORY, apart=True), 0
    counts = Counts(scope, kernels.KEY_FIELDS)
    for density in np.linspace(0.1, 0.8, 40):
        # The mask of a class has its bits high up.
        start = int((generator.random(32) < density) @ (1 << np.arange(32)))
        counter.count(start | -1 << int(32 - 9 * density) & 0xFFFFFFFF, scope.sets, 2000)
        lines = counter.collect()
        counts.add(generator.permutation(lines)[:6].tolist())
    for case in counts.cases():
        analyse_example(case, MEMORY)
        if case.figures["n"] <= 10:
            assert twin_figures(rows_in(case.example)) == case.figures
            twins += 1
    assert twins >= 20 and counts.classes > 200


def test_the_counts_are_the_published_ones():
    assert {size: count_classes(size) for size in A003180} == A003180


def test_a_census_from_the_command_line(tmp_path, cli):
    (tmp_path / "job.toml").write_text('kind = "census"\ntests = 4')
    assert "to do" in cli("run", tmp_path / "job.toml", "--dry-run")[1]
    status, out, _ = cli("run", tmp_path / "job.toml", "--out", tmp_path, "--workers", 0)
    assert status == 0 and "nowak-trivial-split is tight" in out and "violated" not in out
    assert "3,984 classes: 3,978 exact, 6 skipped" in out and "is complete" in out
    job = gbs_dist.load(tmp_path)
    (found,) = (one for one in job.summary["examples"] if one["claim"] == "nowak-trivial-split")
    assert found["rows"] == "0 1"
    assert gbs_dist.analyze(tmp_path / found["table"]).verdicts[found["claim"]] == "tight"
    page = (tmp_path / "report.html").read_text()
    assert found["table"] in page and "least beta_star" in page
    assert found["table"] in job._repr_html_()
    status, out, _ = cli("verify", tmp_path)
    assert status == 0 and "Verified 20 results" in out and "rest on exhaustive search." in out
    gbs_dist.report(tmp_path)
    assert (tmp_path / "report.html").read_text() == page
    assert census(tmp_path, tests=4).summary == job.summary | {"resumed": 3984}


def test_a_false_claim_is_caught_with_its_smallest_counterexample(tmp_path, cli, monkeypatch):
    halving = Claim("halving", "", "worst_max", "<=", lambda e: (e.n - 1).bit_length())
    monkeypatch.setitem(CLAIMS, halving.id, halving)
    (tmp_path / "job.toml").write_text('kind = "census"\ntests = 4')
    status, out, _ = cli("run", tmp_path / "job.toml", "--out", tmp_path, "--workers", 0)
    (violation,) = gbs_dist.load(tmp_path).summary["violations"]
    assert status == 1 and f"violated: halving on {violation['source']}" in out
    result = gbs_dist.analyze(tmp_path / violation["source"])
    assert (result.problem().table.shape, result.violations) == ((4, 3), ["halving"])


def test_a_census_that_is_not_complete_fails(tmp_path, monkeypatch):
    collect = kernels.ClassCounter.collect
    monkeypatch.setattr(kernels.ClassCounter, "collect", lambda self: collect(self)[:-1])
    summary = census(tmp_path / "lost", tests=3).summary
    assert not summary["complete"] and "there are 80 with 256" in summary["failed"][0]["reason"]

    def one_more_set(self):
        (lines := collect(self))[-1, -2] += 1
        return lines

    monkeypatch.setattr(kernels.ClassCounter, "collect", one_more_set)
    with pytest.raises(gbs_dist.WorkerError, match="80 classes with 257 sets"):
        gbs_dist.conjecture(lambda p: True, tests=3)


def test_a_figure_that_the_searches_do_not_confirm_fails(tmp_path, monkeypatch):
    def deeper(self, collect=kernels.ClassCounter.collect):
        (lines := collect(self))[:, kernels.KEY_FIELDS.index("worst_max")] += 1
        return lines

    monkeypatch.setattr(kernels.ClassCounter, "collect", deeper)
    assert "disagree" in census(tmp_path, tests=2).summary["failed"][0]["reason"]


def finished(reducer):
    result = reducer.result(0, None)
    return result["census"], [one["source"] for one in result["examples"]]


@BOTH
def test_shards_fold_in_any_order_and_it_goes_on_from_any_save(fixed, tmp_path):
    census(tmp_path, **{fixed: 4})
    (stored,) = (
        one["result"] for _, one in read_records(tmp_path / "journal.msgpack") if "result" in one
    )
    saved, stages = {}, 0
    while not (reducer := Counting(Scope(fixed, 4), saved)).done and stages < 1000:
        for _ in islice(scatter(reducer, stages, workers=5, quantum=40_000), 15):
            pass
        saved, stages = msgpack.unpackb(msgpack.packb(reducer.save(0))), stages + 1
        if reducer.done:
            break
    assert stages > 5
    assert finished(reducer) == (stored["census"], [one["source"] for one in stored["examples"]])


def test_full_counts_are_collected_and_nothing_is_lost(monkeypatch, tmp_path):
    whole = list(census(tmp_path / "whole", hypotheses=4).distribution())
    monkeypatch.setattr(kernels, "_COUNTS_BYTES", 1 << 13)
    assert list(census(tmp_path / "in parts", hypotheses=4).distribution()) == whole


def test_an_unfinished_census_is_reported_as_such_and_resumes(tmp_path):
    whole = census(tmp_path / "whole", tests=4).summary
    (key,) = (
        one["key"] for _, one in read_records(tmp_path / "whole/journal.msgpack") if "key" in one
    )
    reducer = Counting(Scope("tests", 4), {})
    for _ in scatter(reducer, 0, quantum=100_000):
        if reducer.progress > 0.3:
            break
    with Journal(tmp_path / "journal.msgpack") as journal:
        journal.append({"kind": "progress", "key": key, "saved": reducer.save(0)})
    page = gbs_dist.report(tmp_path)[0].read_text()
    assert "is not complete" in page and "not reached" in page and "census/" in page
    assert next(gbs_dist.plan({"kind": "census", "tests": 4}, tmp_path)).status == "begun"
    resumed = census(tmp_path, workers=2, tests=4).summary
    assert resumed == whole | {"resumed": round(3984 * reducer.progress)}


def test_an_interrupted_census_says_so_and_leaves_no_table_behind(tmp_path, cli, monkeypatch):
    def fold_then_interrupt(self, *arguments, fold=Counting.fold):
        fold(self, *arguments)
        signal.raise_signal(signal.SIGINT)

    with monkeypatch.context() as patch, pytest.raises(gbs_dist.Interrupted) as stop:
        patch.setattr(Counting, "fold", fold_then_interrupt)
        patch.setattr(worker, "drive", lambda *_: None)  # so that the driver does the folding
        census(tmp_path, hypotheses=5)
    summary = stop.value.result.summary
    assert not summary["complete"] and summary["classes"] + summary["pending"] == A003180[5]
    status, out, _ = cli("verify", tmp_path)
    assert status == 0 and "NOT complete" in out
    census(tmp_path, tests=4)
    (changed := next(tmp_path.glob("census/8x4*"))).write_text("mine")
    job = census(tmp_path, tests=2)
    kept = {tmp_path / one.source for one in job.results()} | {changed}
    assert set(tmp_path.glob("census/*")) == kept


def edit_line(folder, edit):
    lines = list(csv.DictReader((folder / "distribution.csv").read_text().splitlines()))
    edit(lines)
    with (folder / "distribution.csv").open("w") as file:
        writer = csv.DictWriter(file, lines[0])
        writer.writeheader()
        writer.writerows(lines)


def edit_summary(folder, edit):
    edit(summary := json.loads((folder / "summary.json").read_text()))
    (folder / "summary.json").write_text(json.dumps(summary))


def edit_folder(folder, edit):
    edit(folder)


def drop_results(folder):
    (folder / "results.jsonl").write_text("")
    (folder / "results.csv").write_text((folder / "results.csv").read_text().splitlines()[0])


@pytest.mark.parametrize(
    ("change", "edit"),
    [
        (edit_folder, drop_results),
        (edit_folder, lambda folder: shutil.rmtree(folder / "census")),
        (edit_folder, lambda folder: shutil.copy(*sorted(folder.glob("census/*"))[:2])),
        (edit_line, lambda lines: lines.pop()),
        (edit_line, lambda lines: lines[9].update(sets="1000")),
        (edit_line, lambda lines: lines[0].update(beta_reached="1/9")),
        (edit_line, lambda lines: lines[3].update(c="x")),
        (edit_summary, lambda summary: summary["claims"]["ml-lemma-3.1"].update(tight=1)),
        (edit_summary, lambda summary: summary["least_beta_star"][0].update(beta_star="1/2")),
        (edit_summary, lambda summary: summary["skipped"].pop()),
        (edit_summary, lambda summary: summary.update(tests=4)),
        (edit_summary, lambda summary: summary.update(tests=40)),
    ],
)
def test_an_altered_census_is_refused(change, edit, tmp_path, cli):
    census(tmp_path, tests=3)
    change(tmp_path, edit)
    assert cli("verify", tmp_path)[0] == 1


def test_a_stored_census_opens_and_resumes_also_once_there_are_more_claims(tmp_path, monkeypatch):
    monkeypatch.setitem(CLAIMS, "later", Claim("later", "", "k", "<=", lambda e: 3, since="0.2.0"))
    stored = ROOT / "tests/data/format1/census"
    assert not any(report.faults for report in gbs_dist.verify_results(stored))
    shutil.copy(stored / "journal.msgpack", tmp_path)
    for size, status in (({"hypotheses": 3}, "begun"), ({"tests": 2}, "done")):
        assert next(gbs_dist.plan({"kind": "census", **size}, tmp_path)).status == status
        fresh = census(tmp_path / status, **size)
        assert list(census(tmp_path, **size).distribution()) == list(fresh.distribution())
        assert not any(report.faults for report in gbs_dist.verify_results(tmp_path))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"tests": 6}, "25,626,412,338,274,304 classes"),
        ({"hypotheses": 7}, "67,516,342,973,185,974,328,175,690,087,661,568 classes"),
        ({"hypotheses": 10**18}, "cannot finish"),
        ({"tests": 0}, "whole number from 1"),
        ({"tests": True}, "valid integer"),
        ({"tests": 3, "hypotheses": 3}, "either tests or hypotheses"),
        ({}, "either tests or hypotheses"),
        ({"hypothesis": 3}, "did you mean 'hypotheses'"),
    ],
)
def test_a_bad_census(keys, message, tmp_path):
    with pytest.raises(InputError, match=message):
        census(tmp_path / "out", **keys)
    assert not (tmp_path / "out").exists()
