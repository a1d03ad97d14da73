"""The search under rules other than the papers'."""

import os
from dataclasses import replace

import numpy as np

from benchmarks.peers import against
from benchmarks.tools import ratio, scratch, searched, seconds, show, timed
from gbs_dist import Problem
from gbs_dist.engine.trees.extremes import Extremes
from gbs_dist.measures.search import Workspace
from gbs_dist.sources.source import family_source

RANDOM = [(500, 150, 3), (300, 250, 3), (1000, 200, 3), (900, 200, 4), (700, 400, 4)]
PUZZLES = [
    ("mastermind:pegs=4,colours=6", "gbs"),
    ("mastermind:pegs=4,colours=6", "optimal"),
    ("coins:n=13", "optimal_worst"),
]


def _random(rows, tests, answers):
    given = np.random.default_rng(rows).integers(answers, size=(rows, tests))
    table = (given[:, :, None] == np.arange(answers)).reshape(rows, -1)
    return Problem.from_table(table, answers=["abcd"[:answers]] * tests)


def _as_numbers(problem):
    by_test = np.split(problem.table, problem.first_columns[1:-1], axis=1)
    np.savetxt(path := scratch("table.txt"), np.transpose([one.argmax(1) for one in by_test]), "%d")
    return path


def several_answers():
    """MANY may name a program to compare with: see docs/performance.md."""
    if program := os.environ.get("MANY"):
        problems = {"random {} × {}, {} answers".format(*one): _random(*one) for one in RANDOM}
        source = "mastermind:pegs=4,colours=5"
        problems[f"`{source}`"] = family_source(source).build()
        rows = ((name, *against(program, _as_numbers(one), one)) for name, one in problems.items())
        show(("`gbs` of", "C++", "ours", "ratio"), rows)
    rows = (
        (f"`{one}`", f"`{what}`", seconds(searched(one, what).seconds)) for one, what in PUZZLES
    )
    show(("problem", "measures", "time"), rows)


def cost_of_a_node():
    def per_node(problem):
        engine = Workspace(problem, 1 << 29).engine
        engine.start(Extremes(), np.arange(problem.n))
        engine.advance(1)
        return timed(engine.advance, work=200_000_000)[1] / engine.nodes

    def rows():
        for source in ("random:n=128,tests=100", "random:n=2000,tests=40"):
            plain, drawn = family_source(source).build(), np.random.default_rng(0).integers
            others = (
                replace(plain, weights=drawn(1, 3, plain.n).tolist()),
                replace(plain, costs=drawn(1, 3, plain.tests).tolist()),
                replace(plain, labels=[(str(one),) for one in drawn(10, size=plain.n)]),
            )
            least = per_node(plain)
            ratios = (ratio(per_node(one.settled()), least) for one in others)
            yield f"`{source}`", f"{least * 1e9:.0f} ns", *ratios

    show(("a node of", "plain", "weights", "costs", "labels"), rows())
