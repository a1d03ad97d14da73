"""A log of the row orders that gave shapes, from which the checker gets its hints.

An entry is the hash of a shape, made negative, and then the problem's rows in that order. The log
lies behind a colouring's counter of work, since one more array in the state slows every search.
"""

import numpy as np

from gbs_dist.engine.jit import Words, inline, inner
from gbs_dist.engine.symmetry.refinement import Colouring
from gbs_dist.engine.table import Table

_END, _FIRST = 1, 2  # the places of the log's end, and of its first entry


def with_log(scratch: Colouring, words: int) -> Colouring:
    work = np.empty(_FIRST + words, np.int64)
    work[:_FIRST] = scratch.work[0], _FIRST
    return scratch._replace(work=work)


def entries_of(scratch: Colouring) -> Words:
    return scratch.work[_FIRST : scratch.work[_END]]


@inline
def has_log(scratch: Colouring) -> bool:
    return len(scratch.work) > _END


@inner
def note_order(scratch: Colouring, shape_hash: int, table: Table, order: Words) -> None:
    """What does not fit is left out."""
    log = scratch.work
    if has_log(scratch) and log[_END] + table.rows < len(log):
        at = log[_END]
        log[at], log[_END] = shape_hash | -1 << 63, at + 1 + table.rows
        for place in range(table.rows):
            log[at + 1 + place] = table.space[table.at + order[place]]
