"""Hints spare the checker work, and a false or hostile one can only fail."""

import base64
import time
import tracemalloc
import zlib
from copy import deepcopy
from functools import cache

import numpy as np
import pytest
from support import build, in_stages, scatter, shuffled, symmetric_problem
from test_confirmation import EVERY_DEPTH, report

import gbs_dist
from gbs_dist import Problem, Result
from gbs_dist.jobs.analysis import Analysis
from gbs_dist.jobs.settings import Settings
from gbs_dist.measures.catalog import resolve
from gbs_dist.measures.depths import hints
from gbs_dist.result import MAX_HINT_NUMBERS
from gbs_dist.verify import sets
from gbs_dist.verify.hints import read_hints
from gbs_dist.verify.table import Table

SOURCE = "polygon:m=24"  # both of its searches have both kinds of hint


@cache
def hinted(source=SOURCE):
    return gbs_dist.analyze(source, EVERY_DEPTH, workers=0, witnesses="proof").document


def classes_in(document, search):
    return read_hints(Table(document), document["witnesses"]["hints"][search])


def stored(numbers):
    data = np.asarray(numbers, "<i4").tobytes()
    return {"numbers": len(numbers), "lists": base64.b64encode(zlib.compress(data)).decode()}


def with_classes(classes, search="gbs"):
    document = deepcopy(hinted())
    lists = [[~number, *rows] for number, lists in enumerate(classes) for rows in lists]
    document["witnesses"]["hints"][search] = stored(np.concatenate(lists))
    return document


def test_they_spare_most_of_the_work(monkeypatch):
    shapes, shape = [], sets.shape
    monkeypatch.setattr(sets, "shape", lambda *given: shapes.append(1) or shape(*given))
    assert report(hinted(), strict=True).faults == []
    with_hints, bare = len(shapes), deepcopy(hinted())
    del bare["witnesses"]["hints"]
    assert report(bare, strict=True).faults == [] and len(shapes) > 2 * with_hints


def twice_over(seed):
    """The first question leaves one of two copies of a table whose rows have different depths."""
    half = build(f"random:n=30,tests=12,density=0.2,seed={seed}").table
    which = np.repeat([[False], [True]], len(half), axis=0)
    return shuffled(Problem.from_table(np.hstack([np.vstack([half, half]), which])), seed)


@pytest.mark.parametrize("seed", range(24))
def test_they_are_true_and_keep_each_depth_with_its_hypothesis(seed):
    problem = symmetric_problem(seed) if seed > 3 else twice_over(seed)
    result = gbs_dist.analyze(problem, EVERY_DEPTH, workers=0, witnesses="proof")
    assert report(result, strict=True).faults == []


def test_they_come_after_a_shared_or_resumed_search_too():
    problem, measures = build(SOURCE), resolve(EVERY_DEPTH)
    shared = Analysis("table", problem, Settings(measures, None, "proof"))
    assert len(set(scatter(shared, 0, quantum=20_000))) == 3
    resumed, stages = in_stages(problem, measures, 0, 10, 50_000, "proof")
    assert stages > 1
    for result in (Result(shared.result(0, None)), resumed):
        assert result.witnesses["hints"] == hinted()["witnesses"]["hints"]
    assert "hints" not in gbs_dist.analyze(SOURCE, "gbs", workers=0).witnesses


def test_past_the_cap_the_first_ones_are_kept(monkeypatch):
    hinted_in_full = hinted()["witnesses"]["hints"]["gbs"]["numbers"]
    monkeypatch.setattr(hints, "MAX_HINT_NUMBERS", 1500)
    result = gbs_dist.analyze(SOURCE, "gbs", workers=0, witnesses="proof")
    assert 0 < result.witnesses["hints"]["gbs"]["numbers"] <= 1500 < hinted_in_full
    assert report(result, strict=True).faults == []


@pytest.mark.parametrize("search", ["gbs", "optimal_average"])
@pytest.mark.parametrize("is_symmetry", [True, False])
@pytest.mark.parametrize(
    ("fault", "alter"),
    [
        ("a hint is false", lambda rows: np.roll(rows, 1)),
        ("a hint is false", lambda rows: rows[:-1]),
        ("a row twice", lambda rows: np.append(rows[:-1], rows[0])),
        ("out of range", lambda rows: rows + 1000),
        ("too few rows", lambda rows: rows[:1]),
    ],
)
def test_an_altered_hint_is_refused(search, is_symmetry, fault, alter):
    classes = classes_in(hinted(), search)
    lists, place = next(
        (lists, place)
        for lists in classes
        for place in range(1, len(lists))
        if (set(lists[place]) == set(lists[0])) == is_symmetry
    )
    lists[place] = alter(lists[place])
    assert fault in report(with_classes(classes, search)).faults[0]


def test_true_hints_that_run_in_circles_do_no_harm():
    classes = classes_in(hinted(), "gbs")
    circles = [lists[turn:] + lists[:turn] for lists in classes for turn in (0, 1)]
    assert report(with_classes(circles), strict=True).faults == []


def test_as_many_as_are_allowed_take_no_more_than_the_time_limit():
    model = max(classes_in(hinted(), "gbs"), key=lambda lists: len(lists[0]))[0]
    document = with_classes([[model] * (MAX_HINT_NUMBERS // (1 + len(model)))])
    started, found = time.perf_counter(), report(document, time_limit=0.3)
    assert time.perf_counter() - started < 3 and found.timed_out and found.faults == []


@pytest.mark.parametrize("numbers", [10, MAX_HINT_NUMBERS, 1 << 23, -1])
def test_they_are_never_unpacked_past_their_stated_size_or_the_cap(numbers):
    document = deepcopy(hinted())
    document["witnesses"]["hints"]["gbs"] = stored(np.zeros(1 << 23, "<i4")) | {"numbers": numbers}
    tracemalloc.start()
    faults = report(document).faults
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert ("stated size" in faults[0] or "out of range" in faults[0]) and peak < 1 << 24
