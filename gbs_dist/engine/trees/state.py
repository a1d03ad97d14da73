"""The state of a tree search: its stack, and the memory that the stack points into.

A *frame* is a set of rows whose *options*, the tests that may be asked there, are being tried. An
option divides the set into *parts*, one for each answer. A part has a record in the frame's space,
into which its value is written, by the frame above it if it needs one.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gbs_dist.engine.jit import Record, Words, inline
from gbs_dist.engine.memo import Memo, new_memo
from gbs_dist.engine.symmetry.shapes import Labelling, new_labelling
from gbs_dist.engine.table import Table, new_words, padded, table_size, words_for
from gbs_dist.engine.trees.techniques import Technique

# A frame's role. A searching frame tries all its options, and is remembered. A partial one has
# been given some of them. To trace a tree, a frame chooses an option, then descends into its parts.
SEARCHING, PARTIAL, CHOOSING, DESCENDING = range(4)
# A frame's phase: between two options, about to open a part, or in possession of that part's value.
BETWEEN, ASKING, ANSWERED = range(3)
FINISHED, PAUSED, SHORT_OF_SPACE, WANTS_FLOORS = range(4)  # how a call of the search ends

# A part's record. SIDE tells the rules which part it is. LIMIT and ROOM are a window's.
SIDE, SIZE, WEIGHT, LIMIT, ROOM, VALUE = range(6)
VALUE_WORDS = 4
PART_WORDS = VALUE + VALUE_WORDS
WHOLE = -1  # the side of the bottom frame's one part
NO_TREE = 1 << 61  # more than any cost
UNASKED = -NO_TREE  # as a limit

# The columns of a traced tree, which has a line for each node, in preorder.
TEST, LEVEL, DEPTH, ROW, MASS, SPLIT, BRANCH = range(7)
TREE_COLUMNS = 7
LEAF, SAME = -1, -2  # as tests. Such a node stands for the earlier one whose place is its SPLIT


def _record(*fields: str) -> np.dtype[np.void]:
    return np.dtype([(field, np.int64) for field in fields])


CONTROL = _record(
    *(name.lower() for name in Technique.__members__),
    "root_words",
    "shape_room",  # no shape is drafted above this place
    "floor_sizes",  # a bit for each bit length of a size, at which a set asks for its own floors
    "wants_floors",
    "height",
    "first_role",  # of the frame above the bottom one
    "traced",  # the nodes of the tree so far
    "trace",  # a number that no other tree of this process has
    "nodes",
    "shape_work",  # the part of the work that went on finding shapes
    "work",  # a few nanoseconds each, and the same count on every machine
)

# Each `_at` is a place in `State.space`.
FRAME = _record(
    *("role", "phase", "table_at", "table_rows", "table_tests", "mask_at", "size", "weight"),
    "smaller",  # what its best test surely rules out
    *("options_at", "options", "dropped_options", "best_option"),
    *("option", "cost"),  # how many are done, and what the next one's test costs
    *("parts_at", "parts", "part"),
    "deep_part",  # the part that must reach the depth, where a window asks for one
    "skims",  # it first looks for a tree among what the memo knows, and searches no part
    *("limit", "room", "value_at"),  # from its record in the frame below
    "set_entry_at",  # the draft of a memo entry, keyed by its rows
    "entry_at",  # one that is keyed by its shape, or else the same
    "members_at",  # its rows in the order of that key, then each one's orbit, then each one's depth
    "depth",  # in the tree that is being traced
    *("end", "started", "shapes_started"),
)


class State(NamedTuple):
    control: NDArray[np.void]  # one CONTROL
    frames: NDArray[np.void]
    space: Words  # what the frames point to, as a stack
    tree: Words
    # Searches of one table may share the rest.
    memo: Memo
    labelling: Labelling
    shape_credit: Words  # by bit length of the size: work that shapes saved, less their cost
    searched: Words  # likewise: the work on sets that such floors did not end, and their number
    floors: Words  # by size, as in subsets/floors.py
    ceilings: Words  # that follow from them
    depths: Words  # by row of the problem: its depth in the latest set that held it
    rows: Words  # scratch
    scores: Words  # scratch: what each test surely rules out


def new_state(rows: int, tests: int, memory: int, techniques: Technique) -> State:
    """For tables of up to that size. It has no space yet."""
    control = np.zeros(1, CONTROL)
    control["root_words"], control["shape_room"] = words_for(rows), memory // 3 // 8
    for name, technique in Technique.__members__.items():
        control[name.lower()] = technique in techniques
    sizes = np.arange(rows + 1)
    return State(
        control=control,
        frames=np.zeros(rows + 2, FRAME),
        space=new_words(0),
        tree=new_words(0),
        memo=new_memo(memory * 2 // 3),
        labelling=new_labelling(rows, tests),
        shape_credit=np.zeros(64, np.int64),
        searched=np.zeros((2, 64), np.int64),
        floors=np.minimum(1, sizes // 2),
        ceilings=np.maximum(0, [sizes - 1, sizes * (sizes + 1) // 2 - 1]),
        depths=np.zeros(rows, np.int64),
        rows=np.empty(rows, np.int64),
        scores=new_words(padded(tests)),
    )


@inline
def lay_bottom(state: State, rows: int, tests: int, weight: int, options: int) -> None:
    """Set up the bottom frame, whose one part is all of the table at the start of the space.

    It has room to list that many options, for a partial frame above it.
    """
    bottom, size, words = state.frames[0], table_size(rows, tests), words_for(rows)
    for word in range(words):
        state.space[size + word] = -1 if rows >= 64 * (word + 1) else ~(-1 << rows % 64)
    bottom["table_rows"], bottom["table_tests"], bottom["mask_at"] = rows, tests, size
    bottom["size"], bottom["weight"], bottom["smaller"] = rows, weight, weight
    bottom["options_at"], bottom["options"] = size + words, options
    bottom["parts_at"] = at = size + words + options
    bottom["parts"], bottom["end"] = 1, at + PART_WORDS
    state.space[at + SIDE], state.space[at + SIZE], state.space[at + WEIGHT] = WHOLE, rows, weight


@inline
def restart(state: State, role: int, limit: int, room: int) -> None:
    """Begin anew on the bottom frame's part, which gets a frame of that role."""
    bottom, control = state.frames[0], state.control[0]
    bottom["role"] = DESCENDING if role == CHOOSING else SEARCHING
    bottom["phase"], bottom["limit"], bottom["room"] = BETWEEN, limit, room
    control["height"], control["first_role"], control["traced"] = 1, role, 0


@inline
def table_of(space: Words, frame: Record) -> Table:
    return Table(space, frame["table_at"], frame["table_rows"], frame["table_tests"])


@inline
def part_at(frame: Record, part: int) -> int:
    return int(frame["parts_at"] + part * PART_WORDS)
