import math
import operator
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gbs_dist import Bounds, UndecidedError
from gbs_dist.jobs.conjectures.figure import Unsettled

ARITHMETIC = [
    getattr(operator, name) for name in ("add", "sub", "mul", "truediv", "floordiv", "mod")
]
RELATIONS = [getattr(operator, name) for name in ("lt", "le", "gt", "ge", "eq", "ne")]
TRIPLES = st.lists(st.fractions(-4, 4, max_denominator=3), min_size=3, max_size=3).map(sorted)


def test_an_exact_figure_is_a_number():
    seven, third = Bounds.of(7), Bounds.of(Fraction(1, 3))
    assert (int(seven), len(range(seven)), round(third), math.ceil(third)) == (7, 7, 0, 1)
    assert (seven + 1, 1 - third, seven / 2) == (8, Fraction(2, 3), Fraction(7, 2))
    assert (2**seven, seven**2, seven % 4, -seven, abs(-seven)) == (128, 49, 3, -7, 7)
    assert (sum([third] * 3).value, round(third, 2).value) == (1, Fraction(33, 100))
    assert type(seven * 0.5) is float and math.log2(seven + 1) == 3
    assert (seven * np.int64(2**62)).value == 7 * 2**62 and seven == np.int64(7)
    assert f"{third:.3f} {third:.0%} {seven:03d} {seven * 1000:,} {seven:.1f}" == (
        "0.333 33% 007 7,000 7.0"
    )
    assert f"{third}|{third:>5}|{Bounds.of(1, 2):<7}|" == "1/3|  1/3|[1, 2] |"
    with pytest.raises(TypeError, match="not a whole number"):
        range(third)
    with pytest.raises(ZeroDivisionError):
        seven / 0


@pytest.mark.parametrize("use", [int, float, round, "{:.1f}".format, lambda one: 1 / (one - 5)])
def test_a_range_is_never_taken_for_one_number(use):
    with pytest.raises(UndecidedError):
        use(Bounds.of(4, 9))


@given(TRIPLES, TRIPLES)
def test_what_ranges_give_is_true_of_every_value_in_them(left, right):
    (a, x), (b, y) = ((Unsettled(low, high), value) for low, value, high in (left, right))
    assert abs(x) in abs(a) and -x in -a
    for operation in [*ARITHMETIC, *RELATIONS]:
        for operands in ((a, b), (x, b), (a, y)):
            try:
                found = operation(*operands)
            except (UndecidedError, ZeroDivisionError):
                continue
            truth = operation(x, y)
            assert truth == found if operation in RELATIONS else truth in found
