"""Trees as users meet them: drawn, stepped through, and asked at the prompt."""

import csv
import io
import json
from fractions import Fraction
from xml.etree import ElementTree

import naive
import numpy as np
import pytest
from support import ROOT, random_problem

import gbs_dist
from gbs_dist import InputError, Problem

PUMP = ROOT / "jobs/data/pump.csv"
HOSTILE = [
    "<script>alert(1)</script>",
    'say "hi" \\N',
    "=SUM(1)",
    "[bold]&amp;[/]",
    "bell\a",
    "$x_{1}$ 100%",
]


@pytest.mark.parametrize("seed", range(25))
def test_each_policy_attains_its_figure_and_identifies_every_hypothesis(seed):
    problem = random_problem(seed, 40, 12)
    figures = gbs_dist.analyze(problem, "gbs,first,optimal")
    for policy, name in {
        "worst": "{}_max",
        "best": "{}_min",
        "first": "{}_first",
        "optimal": "optimal_{}",
    }.items():
        for by in ("worst", "average"):
            tree = gbs_dist.tree(problem, policy, by)
            assert getattr(tree, by) == figures[name.format(by)].value
            for row, names in enumerate(problem.names):
                answers = {
                    problem.test_names[test]: problem.answer(row, test)
                    for test in range(problem.tests)
                }
                assert tree.identify(answers.get) == list(names)


def test_a_session_step_by_step():
    session = gbs_dist.tree(PUMP, "first").start()
    first = session.question
    session.undo()
    assert (len(session.remaining), session.question) == (12, first)
    session.answer(True)
    assert len(session.remaining) < 12 and session.answers == [(first, True)]
    session.undo()
    assert (session.question, session.answers) == (first, [])
    with pytest.raises(ValueError, match="True or False"):
        session.answer("no")


def test_ask(cli, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("y\nmaybe\nU\n" + "no\n" * 5))
    status, out, talk = cli("ask", PUMP, "--policy", "optimal")
    assert (status, out) == (0, "no power\n")
    assert talk.count("12 left, at most 4 more questions") == 2 and "'maybe' is not" in talk
    monkeypatch.setattr("sys.stdin", io.StringIO("y\n"))
    assert cli("ask", PUMP)[0] == 2
    monkeypatch.setattr("sys.stdin", io.StringIO("q\n"))
    assert cli("ask", PUMP)[:2] == (0, "")


def test_the_worst_case_is_told_as_a_story(cli):
    out = cli("analyze", PUMP)[1]
    assert "in 5 questions. The best ties find it in 4." in out and "others as even" in out
    assert not any(line.endswith(" ") for line in out.splitlines())


def test_the_deepest_path_is_marked(cli):
    text, data = (
        cli("tree", PUMP, "--policy", "worst", "--format", kind)[1] for kind in ("text", "json")
    )
    marked = [node for node in json.loads(data)["nodes"] if node["deepest"]]
    assert [node["depth"] for node in marked] == [0, 1, 2, 3, 4, 5]
    assert sum(line.endswith(" *") for line in text.splitlines()) == 6


def test_names_stay_text_in_every_format(tmp_path):
    with (tmp_path / "t.csv").open("w", newline="") as file:
        rows = (
            [name, *row] for name, row in zip(HOSTILE, np.eye(6, dtype=int).tolist(), strict=True)
        )
        csv.writer(file).writerows([["name", *HOSTILE], *rows])
    tree = gbs_dist.tree(tmp_path / "t.csv")
    shown = {name.replace("\a", "\\x07") for name in HOSTILE}
    svg = ElementTree.fromstring(tree._repr_svg_())
    assert shown <= {element.text for element in svg.iter()}
    assert {element.tag.partition("}")[2] for element in svg.iter()} == {
        "svg",
        "title",
        "rect",
        "text",
        "path",
    }
    assert {
        name
        for node in json.loads(gbs_dist.draw(tree, "json"))["nodes"]
        for name in node.get("names", ())
    } == set(HOSTILE)
    assert r'"say \"hi\" \\N"' in gbs_dist.draw(tree, "dot") and "&amp;amp;" in gbs_dist.draw(
        tree, "dot"
    )
    assert "\a" not in gbs_dist.draw(tree)


@pytest.mark.parametrize("kind", ["text", "json", "dot", "svg"])
@pytest.mark.parametrize("n", [1, 1500])
def test_the_shallowest_and_very_deep_trees(n, kind):
    drawn = gbs_dist.draw(gbs_dist.tree(f"disjoint_intervals:n={n}", "first"), kind)
    assert f"interval {n}" in drawn and len(drawn) < 1000 * (n + 1)


def test_a_tree_that_the_time_limit_cuts_off():
    with pytest.raises(InputError, match="policy first"):
        gbs_dist.tree("random:n=900,tests=300", "worst", time_limit=0.2)


@pytest.mark.parametrize("seed", range(120))
def test_a_tree_chosen_by_one_depth_is_best_by_the_other(seed):
    generator = np.random.default_rng(seed)
    problem = Problem.from_table(
        generator.random((14 + seed % 12, 8)) < generator.uniform(0.15, 0.4)
    )
    for policy, choose in (("optimal", min), ("best", min), ("worst", max)):
        pairs = naive.tree_depths(naive.rows_of(problem), greedy=policy != "optimal")
        for by, order in (("worst", 1), ("average", -1)):
            found = gbs_dist.tree(problem, policy, by, workers=0)
            wanted = choose(pairs, key=lambda pair, order=order: pair[::order])
            assert (found.worst, found.average * problem.n) == wanted
            assert next(gbs_dist.verify_results(found.result)).faults == []


def test_the_optimal_tree_of_a_table_with_a_tie_by_worst_depth():
    found = gbs_dist.tree(ROOT / "tests/data/cases/tie_by_worst.csv", "optimal")
    assert (found.worst, found.average) == (4, Fraction(29, 9))
