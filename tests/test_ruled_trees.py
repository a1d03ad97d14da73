"""Trees under the rules: drawn, stepped through, and asked at the prompt."""

import io
import json
from fractions import Fraction
from itertools import product
from xml.etree import ElementTree

import numpy as np
import pytest
from support import ROOT
from test_rules import drawn

import gbs_dist
from gbs_dist import InputError, Problem
from gbs_dist.output import trees

PUMP = ROOT / "jobs/data/pump.csv"
MEASURES = {"worst": "{}_max", "best": "{}_min", "first": "{}_first", "optimal": "optimal_{}"}


def may_answer(problem, row, name):
    test = [problem.test_names[at] for at in range(problem.tests)].index(name)
    kept = problem.divide(np.array([row]), test)
    return [one for one, rows in zip(problem.answers_of(test), kept, strict=True) if len(rows)]


@pytest.mark.parametrize("mixture", range(1, 64))
def test_each_policy_attains_the_twins_figure_and_never_loses_the_true_row(mixture):
    problem, truth, *_ = drawn(mixture, 2 + mixture % 2)
    generator = np.random.default_rng(mixture)
    for (policy, name), by in product(MEASURES.items(), ("worst", "average")):
        if name.format(by) not in truth:
            with pytest.raises(InputError, match="with open cells"):
                gbs_dist.tree(problem, policy, by)
            continue
        tree = gbs_dist.tree(problem, policy, by, workers=0)
        assert getattr(tree, by) == truth[name.format(by)]
        assert len(gbs_dist.draw(tree, "paths").splitlines()) == tree.root.leaves
    tree = gbs_dist.tree(problem, "random", workers=0)
    for row in range(problem.n):
        session = tree.start()
        while test := session.question:
            if row < 4 and generator.random() < 0.4:
                session.skip()
            else:
                session.answer(generator.choice(may_answer(problem, row, test)))
        assert set(problem.names[row]) <= set(session.remaining)
        assert len(dict(session.answers)) == len(session.answers)
        assert row < 4 or session.spent <= tree.worst


@pytest.fixture
def motors(tmp_path):
    (path := tmp_path / "motors.csv").write_text(
        'fault,part,p,sound,hot\nf,belt,5,u,no\ng,belt,1,<q>,no\nh,fan,1,"a ""b",no\n'
        "i,seal,1,u,yes\ncost,,,0.5,10\n"
    )
    return path, "--label", "part", "--weight", "p", "--cost", "cost", "--multiway", "sound"


def test_every_format_shows_answers_costs_and_diagnoses(cli, motors):
    text, paths, data, dot, svg = (
        cli("tree", *motors, "--format", kind)[1]
        for kind in ("text", "paths", "json", "dot", "svg")
    )
    assert "at most a cost of 10.5, 8 on average by weight" in text
    assert "├─ <q>: belt (g) [0.5 in all]" in text and "└─ u: hot? [costs 10] *" in text
    assert "seal (i) [10.5 in all]: sound? [costs 0.5] u; hot? [costs 10] yes\n" in paths
    root, *nodes = (data := json.loads(data))["nodes"]
    hot = data["nodes"][root["answers"]["u"]]
    assert (data["worst"], data["average"], root["cost"]) == ("21/2", "8", "1/2")
    assert "yes" not in root and hot["answers"] == {"yes": hot["yes"], "no": hot["no"]}
    assert nodes[-1] == {
        "depth": 2,
        "deepest": False,
        "names": ["f"],
        "labels": ["belt"],
        "spent": "21/2",
    }
    assert r'[label="a \"b"]' in dot
    shown = {element.text for element in ElementTree.fromstring(svg).iter()}
    assert {"<q>", "hot? [costs 10]", "Key:", "the costliest path"} <= shown


def test_ask_puts_an_answer_before_a_command_of_the_same_name(cli, motors, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("<Q\nu\n:u\nU\ny\n"))
    status, out, talk = cli("ask", *motors)
    assert (status, out) == (0, "seal\n") and "after 2 questions that cost 10.5" in talk
    assert talk.count('[<q>/a "b/u/?/:u/q]') == 3


def test_ask_goes_on_without_a_test(cli, motors, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("don't know\nn\n"))
    status, out, talk = cli("ask", *motors)
    assert (status, out) == (0, "belt\nfan\n") and "after 1 question that cost 10," in talk
    monkeypatch.setattr("sys.stdin", io.StringIO("?\n?\n"))
    assert sorted(cli("ask", *motors)[1].split()) == ["belt", "fan", "seal"]
    monkeypatch.setattr("sys.stdin", io.StringIO("y\n"))
    assert cli("ask", *motors, "--given", "sound=u")[1] == "seal\n"


@pytest.mark.parametrize("policy", ["worst", "first", "optimal"])
def test_a_skip_is_a_new_search_on_the_rows_left_and_can_be_taken_back(policy):
    session = gbs_dist.tree(PUMP, policy).start()
    first = session.question
    session.answer(True)
    second, left = session.question, session.remaining
    session.skip()
    alone = gbs_dist.tree(PUMP, policy, given={first: True}, ignore=second)
    assert (session.question, session.most_questions_left) == (alone.root.test, alone.worst)
    assert sorted(session.remaining) == sorted(left) and session.answers[-1] == (second, None)
    session.answer(False)
    session.undo()
    session.undo()
    assert (session.question, session.remaining, session.answers) == (second, left, [(first, True)])


def test_an_answer_that_no_row_gives_is_refused():
    session = gbs_dist.tree("mastermind:pegs=2,colours=3", "first").start()
    for answer in ("1B1W", True, None):
        with pytest.raises(InputError, match="the hypotheses that are left answer"):
            session.answer(answer)
    session.answer("2b0w")
    assert session.diagnoses == [session.answers[0][0]] and session.question is None


def test_a_tree_that_is_too_large_to_unfold_is_still_measured_and_asked():
    """Each test rules out one row, whether it is answered b or c."""
    n, table = 26, np.zeros((26, 25, 3), bool)
    table[:, :, 1:] = True
    table[range(25), range(25)] = True, False, False
    problem = Problem.from_table(table.reshape(n, -1), answers=[("a", "b", "c")] * 25)
    tree = gbs_dist.tree(problem, "first", workers=0)
    assert tree.root.leaves > 2**25 and tree._repr_svg_() is None
    assert (tree.worst, tree.average) == (25, Fraction(sum(range(26)) + 25, n))
    assert tree.identify(lambda _: "b") == ["row 26"]
    with pytest.raises(InputError, match="limit of 2,000,000"):
        gbs_dist.draw(tree, "json")


def test_paths_have_a_limit(monkeypatch):
    monkeypatch.setattr(trees, "MAX_PATH_QUESTIONS", 23)
    with pytest.raises(InputError, match="hold 24 questions"):
        gbs_dist.draw(gbs_dist.tree("thresholds:n=8"), "paths")
