"""Checks a result's list of the pairs that no test tells apart for certain."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce
from itertools import compress
from operator import or_

from gbs_dist.result import StoredResult
from gbs_dist.verify.table import Rows, Table, expect

_MOST_LISTED = 1000


def _later_rivals(table: Table) -> Iterator[Rows]:
    """For each row, the later ones with other labels that share an answer with it in every test."""
    kept = [list(map(table.mask, table.may_give[:, test].T)) for test in range(table.tests)]
    for row in range(table.n):
        left = (1 << table.n) - (2 << row)
        for by_answer, cell in zip(kept, table.may_give[row].tolist(), strict=True):
            if not (left := left & reduce(or_, compress(by_answer, cell))):
                break
        rows = table.rows_in(left)
        yield rows[table.labels[rows] != table.labels[row]]


def check_inseparable(table: Table, result: StoredResult) -> None:
    pairs, count = list[tuple[int, int]](), 0
    for row, rivals in enumerate(_later_rivals(table) if table.is_open else ()):
        pairs += [(row, other) for other in rivals[: _MOST_LISTED - len(pairs)].tolist()]
        count += len(rivals)
    expect(result.document.get("inseparable_count", 0) == count, f"there are {count:,} such pairs")
    listed = [(table.row(a), table.row(b)) for a, b in result.inseparable]
    expect(listed == pairs, "the pairs are not the table's")
