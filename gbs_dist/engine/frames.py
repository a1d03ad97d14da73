"""The state of a depth search: its switches, its stack and its memory."""

from enum import IntEnum, IntFlag
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbs_dist.engine.jit import Record, Words, inline
from gbs_dist.engine.memo import VALUE, Memo, new_memo
from gbs_dist.engine.outcome import OUTCOME_WORDS
from gbs_dist.engine.shapes import Labelling, new_labelling
from gbs_dist.engine.table import Table, new_words, padded, table_size, words_for


class Technique(IntFlag):
    """What makes the search fast. No combination changes an answer."""

    MEMO = 1
    COMPACTION = 2
    SMALL_SETS = 4
    SHAPES = 8
    ORBITS = 16
    COMMUTING = 32
    THRIFT = 64  # label shapes only at the sizes where that has been paying
    ALL = 127


class Aim(IntEnum):
    """What a traced tree is to attain."""

    LEFTMOST = 0
    WORST_MAX = 1
    WORST_MIN = 2
    TOTAL_MAX = 3
    TOTAL_MIN = 4
    LEAST_SPLIT = 5


# A frame's role. Searching frames try all ties and are remembered; a part has only some of its
# ties. To trace a tree, a frame first chooses a tie, then descends into both its sides.
SEARCHING, PART, CHOOSING, DESCENDING = range(4)

FINISHED, PAUSED, SHORT_OF_SPACE = range(3)  # how a call of a search ends


def _record(*fields: str) -> np.dtype[np.void]:
    return np.dtype([(field, np.int64) for field in fields])


CONTROL = _record(
    *(name.lower() for name in Technique.__members__ if name != "ALL"),
    "aim",
    "traced",  # the length of the tree so far
    "by_hypothesis",  # entries also hold each row's depth
    "root_words",
    "shape_room",  # no shape is drafted above this place
    "height",
    "nodes",
    "shape_work",  # the part of the work that went on labelling
    "work",  # a few nanoseconds each, and the same count on every machine
)

# A version space whose ties are being tried. Each `_at` is a place in `Search.space`, or -1.
FRAME = _record(
    "role",
    "table_at",
    "table_rows",
    "table_tests",
    "mask_at",
    "size",
    "smaller",
    "ties_at",
    "ties",
    "dropped_ties",
    "best_tie",
    "step",  # twice the ties done, plus one if the next tie's first side is done
    "first_side_at",  # the outcome of that side
    "set_entry_at",
    "entry_at",  # keyed by shape or else by rows; its value covers the ties done
    "members_at",  # the problem's rows, in the order of that entry's depths
    "orbits_at",  # for each member, a row that stands for its orbit
    "end",
    "started",
    "shapes_started",
    # For optimal trees, where the "ties" are all the tests that may be best:
    "limit",  # only a cost below this matters
    "lower",
    "upper",
    "floor",  # no test that has been tried or left out costs less
    "first_lower",  # the current test's smaller side
    "first_upper",
    "second_lower",
)


class Search(NamedTuple):
    control: NDArray[np.void]  # one CONTROL
    frames: NDArray[np.void]
    space: Words  # what the frames point to, as a stack
    memo: Memo
    labelling: Labelling
    shape_credit: Words  # by bit length of the size: work that shapes saved, less their cost
    depths: Words  # by row of the problem: its depth in the latest version space that held it
    tree: Words  # in preorder: a test's number, or the complement of a leaf's row
    rows: Words  # scratch
    sides: Words  # scratch


def new_search(rows: int, tests: int, memory: int, techniques: Technique) -> Search:
    """For tables of up to that size. It has no space yet."""
    control = np.zeros(1, CONTROL)
    control["root_words"], control["shape_room"] = words_for(rows), memory // 3 // 8
    for name, technique in Technique.__members__.items():
        if technique != Technique.ALL:
            control[name.lower()] = technique in techniques
    return Search(
        control=control,
        frames=np.zeros(rows + 2, FRAME),
        space=new_words(0),
        memo=new_memo(memory * 2 // 3),
        labelling=new_labelling(rows, tests),
        shape_credit=np.zeros(64, np.int64),
        depths=np.zeros(rows, np.int64),
        tree=np.empty(2 * rows, np.int64),
        rows=np.empty(rows, np.int64),
        sides=new_words(padded(tests)),
    )


@inline
def lay_bottom(search: Search, rows: int, tests: int) -> None:
    """Set up the bottom frame, whose one side is all of the table at the start of the space."""
    bottom, size, words = search.frames[0], table_size(rows, tests), words_for(rows)
    for word in range(words):
        search.space[size + word] = -1 if rows >= 64 * (word + 1) else ~(-1 << rows % 64)
    bottom["table_rows"], bottom["table_tests"] = rows, tests
    bottom["size"], bottom["mask_at"] = rows, size
    bottom["first_side_at"], bottom["end"] = size + words, size + words + OUTCOME_WORDS


@inline
def restart(search: Search, role: int) -> None:
    search.frames[0]["role"], search.frames[0]["step"], search.control[0]["height"] = role, 0, 1


@inline
def table_of(space: Words, frame: Record) -> Table:
    return Table(space, frame["table_at"], frame["table_rows"], frame["table_tests"])


@inline
def outcome_at(words: Words, entry_at: int) -> int:
    return entry_at + int(words[entry_at + VALUE])


@inline
def depths_at(words: Words, entry_at: int) -> int:
    return outcome_at(words, entry_at) + OUTCOME_WORDS


@inline
def level_orbits(depths: Words, orbits: Words, scratch: Words) -> None:
    """Give each row the greatest depth in its orbit: some skipped tie would have done so."""
    for orbit in orbits:
        scratch[orbit] = 0
    for place in range(len(orbits)):
        scratch[orbits[place]] = max(scratch[orbits[place]], depths[place])
    for place in range(len(orbits)):
        depths[place] = scratch[orbits[place]]
