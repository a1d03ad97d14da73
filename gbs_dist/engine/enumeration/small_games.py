"""c of a table of one word, by the packing programme.

Give each demand, which is a row and an answer, a weight, such that the demands that any one test
meets weigh at most 1/2. The greatest total is 1 / (2c), and the duals are a best distribution
over the tests. Both are rounded, and c is the value on which their bounds meet in integers.
"""

from gbs_dist.engine.jit import inline, inner
from gbs_dist.engine.subsets import packing
from gbs_dist.engine.subsets.packing import Packing
from gbs_dist.engine.table import Table, full_word, test_at

_CAP = 0.5  # below 1, so that no weight ends at its own upper bound, which has no dual here
_SCALE = 2520  # a multiple of the determinant of every 0/1 matrix of up to 6 rows


@inline
def _rounded(value: float) -> int:
    return max(0, int(value * _SCALE + 0.5))


@inline
def _proven_value(lp: Packing, tests: int) -> tuple[int, int]:
    demands, ours, theirs, least, most = len(lp.fixed), 0, 0, 1 << 40, 0
    for demand in range(demands):
        lp.covered[demand] = 0
    for test in range(tests):
        chance = _rounded(-lp.gain[demands + test])
        ours += chance
        for demand in range(demands):
            lp.covered[demand] += chance * lp.sides[test, demand]
        lp.weights[test] = _rounded(lp.basic_value[test] / _CAP) if lp.basis[test] < demands else 0
        theirs += lp.weights[test]
    for demand in range(demands):
        least = min(least, lp.covered[demand])
    for test in range(tests):
        met = 0
        for place in range(tests):
            if lp.weights[place]:
                met += lp.weights[place] * lp.sides[test, lp.basis[place]]
        most = max(most, met)
    if ours == 0 or theirs == 0 or least * theirs != most * ours:
        raise ArithmeticError("the bounds on c do not meet")
    return least, ours


@inner
def coherence(table: Table, lp: Packing) -> tuple[int, int]:
    """Its numerator and denominator. `lp` has room for twice the rows, and for all tests."""
    everyone = always = full_word(table.rows, 0)
    ever = 0
    for test in range(table.tests):
        answers = table.space[test_at(table, test)]
        always, ever = always & answers, ever | answers
        for other in range(test):
            if table.space[test_at(table, other)] ^ answers == everyone:
                return 1, 2
    if always or ever != everyone:
        return 0, 1
    lp = packing.with_free_rows(lp, 2 * table.rows)
    packing.reset(lp)
    for test in range(table.tests):
        answers = table.space[test_at(table, test)]
        for row in range(table.rows):
            lp.sides[test, row] = answers >> row & 1
            lp.sides[test, table.rows + row] = ~answers >> row & 1
        packing.add_constraint(lp, test, _CAP)
    packing.solve(lp, table.tests, 0.0)
    return _proven_value(lp, table.tests)
