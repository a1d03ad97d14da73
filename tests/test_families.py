"""Families against their definitions, written the slow way."""

from collections import Counter
from fractions import Fraction
from itertools import combinations, product
from math import comb

import numpy as np
import pytest
from naive import rows_of
from support import ROOT, build

import gbs_dist
from gbs_dist import InputError, Reading
from gbs_dist.errors import NoProblemError
from gbs_dist.sources.families.arrangement import cells
from gbs_dist.sources.source import source_of


def feasible(rows):
    """Whether some x has row·x > 0 for every row, by Fourier–Motzkin elimination."""
    while rows and len(rows[0]):
        rows = list(
            {row[1:] for row in rows if row[0] == 0}
            | {
                tuple(a * -low[0] + b * high[0] for a, b in zip(high[1:], low[1:], strict=True))
                for high in rows
                for low in rows
                if high[0] > 0 > low[0]
            }
        )
    return not rows


def naive_cells(normals, walls=()):
    return {
        sides
        for sides in product((False, True), repeat=len(normals))
        if feasible(
            [
                *walls,
                *(
                    tuple(x if up else -x for x in one)
                    for one, up in zip(normals, sides, strict=True)
                ),
            ]
        )
    }


@pytest.mark.parametrize("seed", range(60))
def test_cells_in_degenerate_positions(seed):
    generator = np.random.default_rng(seed)
    d = int(generator.integers(1, 4))
    planes = [
        tuple(row)
        for row in generator.integers(-1, 2, (generator.integers(1, 7), d + 1)).tolist()
        if any(row)
    ]
    planes = planes or [(1,) * (d + 1)]
    walls = [
        (*(sign * (at == axis) for at in range(d)), 1) for axis in range(d) for sign in (1, -1)
    ]
    walls = walls if seed % 2 and d < 3 else []
    found = [tuple(cell) for cell in cells([*walls, *planes], len(walls)).tolist()]
    assert sorted(found) == sorted(naive_cells(planes, walls))


def test_cells_that_floats_would_miss():
    tiny = Fraction(1, 10**30)
    assert len(cells([(1, 0, 0), (0, 1, 0), (1, 1, 0)])) == 6
    assert len(cells([(1, 0, 0), (0, 1, 0), (1, 1, tiny)])) == 8


@pytest.mark.parametrize(("d", "points"), [(1, 6), (2, 9), (3, 8), (4, 7)])
def test_a_random_pool_has_covers_count(d, points):
    expected = 2 * sum(comb(points - 1, i) for i in range(d + 1)) - 2
    assert build(f"pool:d={d},points={points}").n == expected


def test_a_pool_from_a_file(tmp_path):
    (tmp_path / "square.txt").write_text("0 0\n0 1\n1 0\n1 1\n")
    assert (
        build(f"pool:file={tmp_path}/square.txt").n == 12
    )  # all but the constants and the two XORs
    lattice = [(x, y, 1) for x in range(3) for y in range(3)]
    found = rows_of(build(f"pool:file={ROOT}/jobs/data/lattice.csv"))
    assert set(found) == {cell for cell in naive_cells(lattice) if 0 < sum(cell) < 9}


def test_a_convex_pool_is_the_polygon(tmp_path):
    (tmp_path / "parabola.csv").write_text("".join(f"{x},{x * x}\n" for x in range(7)))
    pool = build(f"pool:file={tmp_path}/parabola.csv")
    assert sorted(rows_of(pool)) == sorted(rows_of(build("polygon:m=7,balance=0")))


def test_hyperplanes():
    assert build("hyperplanes:d=2,count=5,origin=true").tests == 10
    assert build("hyperplanes:d=1,count=5").tests == 6
    lines = build(f"hyperplanes:file={ROOT}/jobs/data/concurrent_lines.csv")
    planes = [(1, 0, 0), (0, 1, 0), (1, 1, 0), (1, -1, 0), (2, 0, 1), (1, 1, 1)]
    walls = [(1, 0, 1), (-1, 0, 1), (0, 1, 1), (0, -1, 1)]
    assert sorted(map(tuple, lines.table[::2].T.tolist())) == sorted(naive_cells(planes, walls))
    assert (lines.table[::2] != lines.table[1::2]).all()


@pytest.mark.parametrize(("d", "r"), [(3, 4), (4, 3), (5, Fraction(5, 2))])
def test_linear(d, r):
    expected = {
        tuple(int(np.dot(w, x) > b) for x in product((0, 1), repeat=d))
        for w in product((-1, 0, 1), repeat=d)
        for b in range(-3 * d, 3 * d)
        if w.count(1) - b <= r * (w.count(-1) + b) - Fraction(d, 8)
        and w.count(-1) + b <= r * (w.count(1) - b - 1) - Fraction(d, 8)
    }
    assert set(rows_of(build(f"linear:d={d},r={r}"))) == expected


def test_names_say_what_rows_and_tests_are():
    problem = build("cnf:d=5,m=2,l=2")
    for row, test in product(range(problem.n), range(problem.tests)):
        bits = problem.test_names[test].removeprefix("x=")
        clauses = [clause.strip("()").split("|") for clause in problem.name(row).split("&")]
        expected = all(any(bits[int(name[1:]) - 1] == "1" for name in clause) for clause in clauses)
        assert problem.answer(row, test) == expected


@pytest.mark.parametrize(
    ("source", "inside"),
    [
        ("box:d=2,radius=1x2", lambda x, y: abs(x) <= 1 and abs(y) <= 2),
        ("ball:d=2,radius=3,p=3", lambda x, y: abs(x) ** 3 + abs(y) ** 3 <= 27),
        ("ball:d=2,radius=1,p=inf", lambda x, y: max(abs(x), abs(y)) <= 1),
        (
            f"shape:mask={ROOT}/jobs/data/cross.txt",
            lambda x, y: max(abs(x), abs(y)) <= (3 if x * y == 0 else 1),
        ),
    ],
)
def test_localization(source, inside):
    def point(name):
        return np.array(name[3:-1].split(","), int)

    problem = build(source)
    assert problem.n == sum(inside(x, y) for x, y in product(range(-9, 10), repeat=2))
    for row, test in product(range(problem.n), range(problem.tests)):
        offset = point(problem.test_names[test]) - point(problem.name(row))
        assert problem.answer(row, test) == inside(*offset)


@pytest.mark.parametrize(
    ("mask", "fault"),
    [
        ("##.\n###\n###", "not symmetric"),
        ("##\n##", "not symmetric"),
        ("###\n#.#\n###", "not axis-convex"),
        ("...", "at least one"),
        ("#x#", "lines of one length"),
    ],
)
def test_a_mask_is_checked(tmp_path, mask, fault):
    (tmp_path / "mask.txt").write_text(mask)
    with pytest.raises(InputError, match=fault):
        build(f"shape:mask={tmp_path}/mask.txt")


def test_a_mask_of_three_dimensions(tmp_path):
    np.save(tmp_path / "mask.npy", np.pad(np.ones((3, 3, 3)), 2))
    assert build(f"shape:mask={tmp_path}/mask.npy").digest == build("box:d=3,radius=1").digest


def test_intervals_meet_every_cell():
    problem = build("intervals:n=9,min_length=0.3,seed=4")
    intervals = [[Fraction(end) for end in names[0][1:-1].split(", ")] for names in problem.names]
    ends = sorted({0, 1, *(end for interval in intervals for end in interval)})
    points = ends + [(a + b) / 2 for a, b in combinations(ends, 2)]
    assert len(ends) == 20 and all(b - a >= Fraction(3, 10) for a, b in intervals)
    assert set(zip(*rows_of(problem), strict=True)) == {
        tuple(a <= x < b for a, b in intervals) for x in points
    }


@pytest.mark.parametrize("family", gbs_dist.families(), ids=lambda family: family.name)
def test_each_example_builds_within_its_stated_size(family, monkeypatch):
    monkeypatch.chdir(ROOT / "jobs/data")
    source = source_of(family.example, Reading())
    (rows, tests), problem = source.size(), source.build()
    assert 1 < problem.n <= rows and problem.tests <= tests


@pytest.mark.parametrize(
    "source",
    [
        "disjunction:d=999999999,m=999999999",
        "disjunction:d=22,m=5",
        "cnf:d=900000000,m=30000,l=30000",
        "linear:d=500,r=2",
        "linear_special:d=400000000",
        "box:d=999999999,radius=999999999",
        "ball:d=3,radius=99999,p=2",
        "sorting:items=999999999",
        "sample_rich:n=999999999",
        "polygon:m=999999999",
        "pool:d=30,points=999999999",
        "hyperplanes:d=30,count=2",
        "intervals:n=999999999",
        "random:n=1000000,tests=1000",
        "coins:n=16",
        "coins:n=999999999",
        "mastermind:pegs=5,colours=6",
        "mastermind:pegs=64,colours=999999999",
        "group_testing:n=999999999,defectives=500000000",
        "merging:m=999999999,n=999999999",
    ],
)
def test_past_the_limits_nothing_is_built(source):
    with pytest.raises(InputError, match="limit"):
        source_of(source, Reading()).size()


@pytest.mark.parametrize(
    "source",
    [
        "disjunction:d=3,m=4",
        "cnf:d=3,m=2,l=2",
        "linear:d=2,r=1",
        "polygon:m=5,balance=0.5",
        "thresholds:n=0",
        "sorting:items=1",
        "pool:d=2,points=1",
        "linear_special:d=6",
        "coins:n=1",
        "mastermind:pegs=0,colours=3",
        "group_testing:n=3,defectives=4",
        "merging:m=0,n=3",
        "box:d=3,radius=1x2",
    ],
)
def test_combinations_that_define_no_problem(source):
    with pytest.raises(NoProblemError):
        build(source)


def answer_of(problem, row, test):
    kept = problem.divide(np.array([row]), test)
    (answer,) = (one for one, rows in zip(problem.answers_of(test), kept, strict=True) if len(rows))
    return answer


def each_cell(problem):
    for row, test in product(range(problem.n), range(problem.tests)):
        yield problem.name(row), problem.test_names[test], answer_of(problem, row, test)


def test_coins():
    problem = build("coins:n=6")
    weighings = {frozenset(name.split(" v ")) for name in problem.test_names}
    assert (problem.n, problem.tests, len(weighings)) == (12, 70, 70)
    for name, test, answer in each_cell(problem):
        _, coin, fault = name.split()
        extra = {coin: 1 if fault == "heavy" else -1}
        left, right = (
            sum(10 + extra.get(one, 0) for one in pan.split("+")) for pan in test.split(" v ")
        )
        assert abs(left - right) <= 1 and answer == ("even", "left", "right")[left - right]


@pytest.mark.parametrize(("pegs", "colours"), [(1, 3), (3, 3), (4, 2)])
def test_mastermind(pegs, colours):
    problem, occurring = build(f"mastermind:pegs={pegs},colours={colours}"), set()
    for code, guess, answer in each_cell(problem):
        black = sum(a == b for a, b in zip(code, guess, strict=True))
        assert answer == f"{black}B{(Counter(code) & Counter(guess)).total() - black}W"
        occurring.add((guess, answer))
    assert (problem.n, len(occurring)) == (colours**pegs, sum(map(len, problem.answers)))


def test_group_testing():
    problem = build("group_testing:n=5,defectives=2")
    assert (problem.n, problem.tests) == (10, 31)
    for name, test, answer in each_cell(problem):
        shared = set(name.split()[0].split("+")) & set(test.split()[1].split("+"))
        assert (answer == "yes") == bool(shared)


@pytest.mark.parametrize(("m", "n"), [(2, 4), (3, 3), (4, 1)])
def test_merging(m, n):
    problem = build(f"merging:m={m},n={n}")
    assert (problem.n, problem.tests) == (comb(m + n, m), m * n)
    for name, test, answer in each_cell(problem):
        own = list(map(int, name[5:].split(",")))
        rest = [place for place in range(1, m + n + 1) if place not in own]
        a, b = (own, rest) if name[0] == "a" else (rest, own)
        assert (answer == "yes") == (a[int(test[1]) - 1] < b[int(test[4]) - 1])
