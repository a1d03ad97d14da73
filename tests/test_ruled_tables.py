"""Tables with labels, weights, costs, several answers and open cells, as they are read."""

import time
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import gbs_dist
from gbs_dist import InputError, Reading
from gbs_dist.sources.source import source_of


def problem_of(source, **options):
    return source_of(source, Reading(**options)).build()


@pytest.fixture
def read(tmp_path):
    def read(*lines, **options):
        (tmp_path / "t.csv").write_text("\n".join(lines))
        return problem_of(tmp_path / "t.csv", **options)

    return read


def cells(problem, test=0):
    """Each hypothesis's answers to a test."""
    kept = problem.divide(np.arange(problem.n), test)
    pairs = list(zip(problem.answers_of(test), kept, strict=True))
    return [" ".join(name for name, rows in pairs if row in rows) for row in range(problem.n)]


def with_column(title, values, separator=","):
    """Its rows stay distinct, whatever that column holds."""
    rows = [[f"h{at}", one, *f"{at:03b}"] for at, one in enumerate(values)]
    return [separator.join(row) for row in (["name", title, "x", "y", "z"], *rows)]


@pytest.mark.parametrize(
    ("values", "options", "expected"),
    [
        ("yes no ? N/A Unknown", {}, "yes,no,no yes,no yes,no yes"),
        ("+ - V +/-", {}, "yes,no,no yes,no yes"),
        ("+ + +/- +", {}, "yes,yes,no yes,yes"),
        ("1 0 * 0", {}, "yes,no,no yes,no"),
        ("x  ? x", {}, "yes,no,no yes,yes"),
        ("*  * ", {}, "yes,no,yes,no"),
        ("1 0 u 1", {"map": {"u": "any"}}, "yes,no,no yes,yes"),
        ("1 0  1", {"map": {"": "any"}}, "yes,no,no yes,yes"),
        ("oval lobed oval/lobed oval", {}, "no,yes,no yes,no"),
        ("a b c a/c ? b;c", {"multiway": "t"}, "a,b,c,a c,a b c,b c"),
        ("Red blue RED pink", {"multiway": "all"}, "Red,blue,Red,pink"),
        ("10 2 2.0 0", {"multiway": "t"}, "10,2,2,0"),
        ("Na K Ca Na", {"multiway": "t"}, "Na,K,Ca,Na"),
        ("+/+ +/- -/- +/+", {"multiway": "t"}, "+/+,+/-,-/-,+/+"),
        ("a b ? a/b", {"multiway": "t", "exact": "t"}, "a,b,?,a/b"),
        ("rde red blue pink", {"multiway": "t", "map": {"rde": "red"}}, "red,red,blue,pink"),
        ("y n y n", {"multiway": "t"}, "yes,no,yes,no"),
    ],
)
def test_cells(read, values, options, expected):
    problem = read(*with_column("t", values.split(" ")), **options)
    assert (problem.tests, cells(problem)) == (4, expected.split(","))
    assert ("open cells" in problem.rules.words) == any("open cell" in n for n in problem.notes)


def test_an_open_cell_of_a_categorical_column_is_open_for_the_values_that_it_allows(read):
    problem = read(*with_column("t", ["a", "b", "c", "a/b", "?"]), categorical="t")
    assert cells(problem, 0) == ["yes", "no", "no", "no yes", "no yes"]
    assert cells(problem, 2) == ["no", "no", "yes", "no", "no yes"]
    assert "t: an open cell may say yes to several of these, or to none" in problem.notes


@pytest.mark.parametrize(
    ("values", "separator", "expected"),
    [
        ("0.1|0.25|3", ",", "1/10 1/4 3"),
        ("10%|12.5 %|0.2", ",", "1/10 1/8 1/5"),
        ("1e-3|1/3|.5", ",", "1/1000 1/3 1/2"),
        ("1.125|2.250|3", ",", "9/8 9/4 3"),
        ("0,1|1,250|3", ";", "1/10 5/4 3"),
        ("1.250,5|1 000|3", ";", "2501/2 1000 3"),
        ('"1,250.5"|"1,000"|3', ",", "2501/2 1000 3"),
        ("0.125|1.250|3", ";", "1/8 5/4 3"),
        ("$5|$2.50|$1", ",", "5 5/2 1"),
    ],
)
def test_weights_are_exact_as_written(read, values, separator, expected):
    problem = read(*with_column("w", values.split("|"), separator), weight="w")
    assert (problem.tests, problem.weights) == (3, tuple(map(Fraction, expected.split())))


@pytest.mark.parametrize(
    ("values", "options", "message"),
    [
        ("1|0|2", {"weight": "t"}, r"t \(line 3\): '0' is not a positive number. Use skip"),
        ("1|-2|2", {"weight": "t"}, "'-2' is not a positive"),
        ("1||2", {"weight": "t"}, "a blank is not a positive"),
        ("1|<5|2", {"weight": "t"}, "'<5' is not a positive"),
        ("1|2-3|2", {"weight": "t"}, "'2-3' is not a positive"),
        ("1,250|7|2", {"weight": "t"}, "a decimal mark or a thousands mark. Use decimal"),
        ("1.250|7|2", {"weight": "t"}, "a decimal mark or a thousands mark"),
        ("0,5|0.25|0,1", {"weight": "t"}, "'0.25' has another decimal mark"),
        ("5%|20|3%", {"weight": "t"}, "'20' lacks the unit"),
        ("5 s|2 min|3 s", {"weight": "t"}, "'2 min' lacks the unit"),
        ("a||b", {"label": "t"}, "it has no diagnosis"),
        ("belt|belt.|fan|belt", {"label": "t"}, "may be a slip"),
        ("a|b|c|?", {}, "may be one question, or a yes/no question each. Use multiway"),
        ("a|b|a/d|a", {"multiway": "t"}, "'a/d' may list several answers"),
        ("a|b||c", {"multiway": "all"}, "a blank may be a value or a gap"),
        ("a|b|a", {"label": "t", "weight": "t"}, "t cannot be both label and weight"),
        ("a|b|a", {"multiway": "all", "categorical": "all"}, "only one of"),
        ("a|b|a", {"label": "tt"}, "did you mean 't'"),
        ("0|1|0", {"cost": "price"}, "unknown row 'price'"),
        ("1|1|0", {"cost": "h1"}, "as a cost, '0' is not a positive"),
    ],
)
def test_stops(read, values, options, message):
    with pytest.raises(InputError, match=message):
        read(*with_column("t", values.split("|"), ";"), **options)


def test_the_decimal_mark_settles_it(read):
    lines = with_column("w", ["1,250", "7"], ";")
    assert read(*lines, weight="w", decimal=",").weights == (Fraction(5, 4), 7)
    assert read(*lines, weight="w", decimal=".").weights == (1250, 7)


WIDE = ["fault,part,p,hums,hue", "Cost (€),,,2.5,4", "f,Belt,1,u,a", "g,belt,2,y,b", "h,fan,3,n,c"]
LONG = ["fault,part,p,test,answer,Cost (€)"] + [
    f"{row},{test},{answer},{cost}"
    for row, answers in (("f,Belt,1", "ua"), ("g,belt,2", "yb"), ("h,fan,3", "nc"))
    for test, answer, cost in zip(("hums", "hue"), answers, (2.5, 4), strict=True)
]


@pytest.mark.parametrize(
    ("lines", "layout"),
    [
        (WIDE, {}),
        (
            list(map(",".join, zip(*(one.split(",") for one in WIDE), strict=True))),
            {"transpose": True},
        ),
        (LONG, {"long": "fault,test,answer"}),
    ],
)
def test_every_rule_in_every_layout(read, lines, layout):
    options = {"label": "part", "weight": "p", "cost": "cost (€)", "map": "u=any"}
    problem = read(*lines, **options, multiway="hue", **layout)
    assert (problem.names, problem.labels) == (
        (("f",), ("g",), ("h",)),
        (("Belt",),) * 2 + (("fan",),),
    )
    assert (problem.weights, problem.costs) == ((1, 2, 3), (Fraction(5, 2), 4))
    assert (cells(problem), cells(problem, 1)) == (["no yes", "yes", "no"], list("abc"))


def test_a_row_of_costs_among_numbers_is_not_a_hypothesis(read):
    lines = "name,a,b", "p,1,2", "q,2,3", "r,3,1", "s,1,1", "Cost (min),2,3"
    with pytest.raises(InputError, match="row of costs"):
        read(*lines)
    assert read(*lines, cost="6").costs == (2, 2, 2, 3, 3, 3)


def test_labels_are_neither_open_nor_mapped_to_answers(read):
    lines = with_column("t", ["u", "unknown", "a", "b", "a/b", "x"])
    problem = read(*lines, label="t", map={"u": "any", "a": "no", "b": "no", "x": "a"})
    assert [one for (one,) in problem.labels] == ["u", "unknown", "a", "b", "a/b", "a"]


@pytest.mark.parametrize("label", ["outcome", 3])
def test_a_header_that_names_only_the_label(read, label):
    lines = "2,0,outcome", "2,0,D1", "1,1,D1", "0,1,D2", "2,1,D2", "0,0,D2"
    assert read(*lines, label=label, multiway="all").n == 5


def test_a_number_names_a_column_even_where_headers_are_numbers(read):
    lines = "2,2,1", "a,0,1", "b,1,0", "a,1,1"
    assert read(*lines, header=True, label="#1").labels == (("a",), ("b",), ("a",))
    with pytest.raises(InputError, match="several columns are headed '2'"):
        read(*lines, header=True, label="2")


def test_a_frame():
    frame = pd.DataFrame(
        {
            "kind": ["a", "a", "b"],
            "p": [0.1, 0.2, 0.7],
            "hums": [1, np.nan, 0],
            "hot": pd.array([True, False, None], "boolean"),
            "marked": ["x", None, "x"],
            "legs": [2, 4, 6],
        },
        ["f", "g", "h"],
    )
    costs = pd.Series({"legs": 4, "marked": 3, "hot": 2, "hums": 0.1})
    problem = problem_of(frame, label="kind", weight="p", cost=costs, multiway="legs")
    assert problem.weights == tuple(Fraction(one, 10) for one in (1, 2, 7))
    assert problem.costs == (Fraction(1, 10), 2, 3, 4)
    assert [cells(problem, test) for test in range(4)] == [
        ["yes", "no yes", "no"],
        ["yes", "no", "no yes"],
        ["yes", "no", "yes"],
        ["2", "4", "6"],
    ]
    assert problem_of(frame[["hums"]], weight=frame.p[::-1]).weights == problem.weights
    with pytest.raises(InputError, match="a value or a gap"):  # pandas reads "None" as NaN
        problem_of(frame[["hums"]].assign(hue=["red", None, "blue"]))


def test_arrays():
    lists = {"label": ["a", "b", "a"], "weight": np.float32([0.1, 0.2, 0.3]), "cost": ["1/3", 2]}
    for table, options in (
        ([[0, 1], [1, 1], [1, 0]], {}),
        ([[0, 1], [1, 1], [2, 0]], {"multiway": "all"}),
    ):
        problem = problem_of(table, **lists, **options)
        assert problem.weights == tuple(Fraction(one, 10) for one in (1, 2, 3))
        assert (problem.costs, problem.labels) == ((Fraction(1, 3), 2), (("a",), ("b",), ("a",)))
    assert cells(problem) == ["0", "1", "2"]
    assert cells(problem_of([[1, 0], [np.nan, 1], [0, 1]])) == ["yes", "no yes", "no"]
    assert problem_of(np.float32([[0.1, 1], [0.3, 0]]), weight=1).weights[0] == Fraction(1, 10)


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ([[0], [1]], {"weight": [1]}, "weight has 1 values, and there are 2 rows"),
        ([[0], [1]], {"weight": [1, np.nan]}, "weight has no value for the row 'row 2'"),
        ([[0], [1]], {"weight": [1, np.inf]}, "weight: 'inf' is not a positive"),
        ([[0], [1]], {"cost": {"hums": 1}}, "cost has no value for the test 'test 1'"),
        ([[0], [1]], {"cost": 2.5}, "cost takes a name"),
        ([[0], [1]], {"wieght": [1, 2]}, "did you mean 'weight'"),
        ([[0], [1]], {"min_split": 2}, "min_split must lie from 0 to 1"),
        ([[0], [1]], {"min_split": "a"}, "min_split: 'a' is not a number"),
        ([[0], [1]], {"given": "test 1"}, "write TEST=ANSWER"),
        ([[0], [1]], {"given": {"test": True}}, "did you mean 'test 1'"),
        ([[0], [1]], {"given": {"test 1": "maybe"}}, "Known: no, yes"),
        ([[0], [1]], {"given": ["test 1=y", "test 1=n"]}, "two answers"),
        ([[0, 0], [1, 1]], {"given": {"test 1": 0, "test 2": 1}}, "no hypothesis fits"),
        ("thresholds:n=2", {"weight": [1, 2]}, "do not apply to a family"),
        ("thresholds:n=2,min_split=0", {"min_split": 1}, "given twice"),
        (gbs_dist.Problem.from_table(np.eye(2, dtype=bool)), {"label": "a"}, "to a Problem"),
    ],
)
def test_bad_arguments(source, options, message):
    with pytest.raises(InputError, match=message) as stop:
        gbs_dist.analyze(source, **options)
    assert "--" not in str(stop.value)


def test_given_answers_whose_names_hold_an_equals_sign(read):
    lines = with_column("t", [">=5", "<5", "=0", ">=5"])
    for options in ({"multiway": "t"}, {}):
        assert read(*lines, given=["t=>=5"], **options).names == (("h0",), ("h3",))
    assert read(*lines, given=["t=>=5=no", "Z=1"]).names == (("h1",),)


def test_very_long_names_are_read_quickly(read):
    lines = (f"{'abc.d' * 4800}{at},{at % 2},{at // 2 % 2}" for at in range(200))
    start = time.process_time()
    assert read("name,a,b", *lines).n == 4
    assert time.process_time() - start < 10
