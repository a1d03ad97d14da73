"""A log of the row orders that gave shapes, from which the checker gets its hints.

Its first word counts the words that follow. An entry is the hash of a shape, made negative, and
then the problem's rows in that order. A search that keeps no log has an empty one.
"""

import numpy as np

from gbs_dist.engine.jit import Words, inner
from gbs_dist.engine.table import Table


def new_log(words: int) -> Words:
    log = np.empty(1 + words, np.int64)
    log[0] = 0
    return log


@inner
def note_order(log: Words, shape_hash: int, table: Table, order: Words) -> None:
    """What does not fit is left out."""
    if len(log) > 0 and log[0] + 1 + table.rows < len(log):
        at = log[0] + 1
        log[at] = shape_hash | -1 << 63
        for place in range(table.rows):
            log[at + 1 + place] = table.space[table.at + order[place]]
        log[0] += 1 + table.rows
