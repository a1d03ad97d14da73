"""A bound that comes from floors on splits carries their certificate, and the checker counts."""

from copy import deepcopy
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import combinations

import msgpack
import numpy as np
import pytest
from support import MEMORY, build, random_problem
from test_confirmation import report

import gbs_dist
from gbs_dist import Problem, Result, Verification
from gbs_dist.jobs.analysis import Analysis
from gbs_dist.jobs.settings import Settings
from gbs_dist.verify.floors import certified_floors, with_even_fours
from gbs_dist.verify.table import RefusedError, Table
from gbs_dist.work import Budget, Request

SOURCES = {
    "distances": "random:n=300,tests=100,density=0.3",
    "split": "box:d=2,radius=5",
    "fours": "random:n=60,tests=300",
    "first": "random:n=100,tests=12,density=0.3",
}
SEARCHES = {"split": "rising split"}


def cut_short(problem, measures, *searches, witnesses="all"):
    """Only these searches have run. It has been resumed, which must lose no certificate."""
    settings = Settings.checked(measures, None, witnesses)
    analysis = Analysis("table", problem, settings)
    workspace = analysis.workspace(MEMORY)
    for name in ("first", *searches):
        search = analysis._searches[name]
        while not search.done:
            shard = search.take(Request())
            search.fold(shard, shard.run(workspace, Budget(1)))
        analysis._unsaved.add(name)
    saved = msgpack.unpackb(msgpack.packb(analysis.save(1)))
    return Analysis("table", problem, settings, saved).result(0, "time limit")


@cache
def from_source(key, measures="gbs"):
    return cut_short(build(SOURCES[key]), measures, SEARCHES.get(key, key))


@pytest.mark.parametrize("measures", ["gbs", "gbs,beta_star"])
@pytest.mark.parametrize("key", SOURCES)
def test_each_source_proves_its_ceilings(key, measures):
    document = from_source(key, measures)
    found, ground = report(document, time_limit=0.5 * (key == "fours")), "certificate"
    assert found.faults == [] and not Result(document)["average_max"].exact
    assert found.grounds["average_max"]["upper"] == ("confirmed" if key == "fours" else ground)
    far = {("worst_max", "upper"), ("beta_reached", "lower"), ("beta_star", "lower")}
    assert not far & set(found.on_trust)
    bare = deepcopy(document)
    bare["witnesses"].pop("floors")
    bare["witnesses"].pop("beta_star", None)
    assert ("average_max", "upper") in report(bare, time_limit=0).on_trust


@pytest.mark.parametrize("seed", range(16))
def test_no_ceiling_is_below_the_true_figure(seed):
    table = np.random.default_rng(seed).random((24 + seed, 12 + seed)) < 0.15 + seed % 4 / 10
    labels = [str(row % 20) for row in range(len(table))] if seed % 5 == 0 else None
    problem = replace(
        Problem.from_table(table, labels=labels), min_split=None if seed % 3 else Fraction(1, 3)
    )
    document = cut_short(problem, "gbs", "distances", "rising split")
    truth, found = gbs_dist.analyze(problem, "gbs", workers=0), report(document, time_limit=0)
    assert found.faults == []
    for name in ("worst_max", "average_max"):
        assert truth[name] <= found.proven[name, "upper"].value <= Result(document)[name].upper


@pytest.mark.parametrize("seed", range(12))
def test_no_floor_is_above_the_true_one(seed):
    problem = random_problem(seed, 10, 12)
    document = gbs_dist.analyze(problem, "optimal_worst", workers=0).document
    stored = {"distances": document["problem"]["tests"], **document["witnesses"]["optimal_worst"]}
    witnesses = document["witnesses"] | {"floors": stored if problem.n > 1 else {}}
    floors = certified_floors(Verification(""), Table(document), witnesses)
    for size in range(2, problem.n + 1):
        yes = [problem.table[list(rows)].sum(0) for rows in combinations(range(problem.n), size)]
        assert floors[size] <= np.minimum(yes, size - np.array(yes)).max(axis=1).min()


@pytest.mark.parametrize("rule", ["weights", "costs"])
def test_floors_give_no_ceiling_if_gbs_does_not_count_rows(rule):
    table = build("disjunction:d=4,m=2").table
    amounts = range(1, 1 + table.shape[rule == "costs"])
    result = gbs_dist.analyze(Problem.from_table(table, **{rule: amounts}), "beta_star", workers=0)
    assert report(result).proven["worst_max", "upper"].ground == "counting"


def test_a_bound_beyond_its_certificate_is_on_trust_and_the_reach_is_shown(cli, tmp_path):
    document = deepcopy(from_source("distances", "worst_max"))
    reach = document["measures"]["worst_max"]["upper"]
    document["witnesses"]["floors"]["distances"][3:] = []
    assert report(document, time_limit=0).on_trust == [("worst_max", "upper")]
    analysis = Analysis("table", build(SOURCES["distances"]), Settings(("worst_max",), None, "all"))
    analysis.finish(MEMORY)
    exact = analysis.result(0, None)
    exact["witnesses"]["floors"] = {"distances": exact["problem"]["tests"]}
    (tmp_path / "exact.json").write_text(Result(exact).to_json())
    out = cli("verify", tmp_path / "exact.json", "--time-limit", 0)[1]
    assert f"rests on exhaustive search; at most {reach} is proven" in out


@pytest.mark.parametrize(
    ("key", "fault", "alter"),
    [
        ("distances", "must be distinct", lambda f: f["distances"].append(f["distances"][0])),
        ("distances", "no test", lambda f: f["distances"].append("another")),
        ("split", "proves too little", lambda f: f["split"]["tests"].reverse()),
        ("split", "floors: ", lambda f: f["split"]["proof"].update(split="1/2")),
        ("first", "floors: ", lambda f: f.update(tree=0)),
        ("first", "do not split evenly", lambda f: f.update(fours=True)),
    ],
)
def test_an_altered_certificate_is_refused(key, fault, alter):
    document = deepcopy(from_source(key))
    alter(document["witnesses"]["floors"])
    if "fours" in document["witnesses"]["floors"]:  # so that something is left to prove
        del document["witnesses"]["floors"]["tree"]
    assert fault in report(document, time_limit=1).faults[0]


def test_fours_are_found_even_exactly_if_they_are():
    verdicts = set()
    for seed in range(60):
        problem = random_problem(seed, 9, 30)
        fours = map(list, combinations(range(problem.n), 4))
        verdicts.add(are_even := all(2 in problem.table[rows].sum(axis=0) for rows in fours))
        table = Table(gbs_dist.analyze(problem, "first", workers=0).document)
        try:
            with_even_fours(table, np.zeros(problem.n + 1, int), lambda: None)
        except RefusedError:
            assert not are_even
        else:
            assert are_even
    assert verdicts == {False, True}
