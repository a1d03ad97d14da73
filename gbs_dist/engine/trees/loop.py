"""The tree search: a loop over an explicit stack, which stops when its budget is spent.

It is compiled once for each pair of rules and values that is used.
"""

from gbs_dist.engine.jit import Record, inline, kernel
from gbs_dist.engine.table import list_rows, words_for
from gbs_dist.engine.trees import state as states
from gbs_dist.engine.trees.opening import (
    Rules,
    Values,
    close_set,
    open_set,
    room_needed,
    write_part,
)
from gbs_dist.engine.trees.state import (
    ANSWERED,
    ASKING,
    BETWEEN,
    CHOOSING,
    DESCENDING,
    FINISHED,
    PAUSED,
    SEARCHING,
    SHORT_OF_SPACE,
    TREE_COLUMNS,
    WANTS_FLOORS,
    State,
    part_at,
    table_of,
)


@inline
def _emit_node(state: State, rules: Rules, frame: Record) -> None:
    """Add the frame's current part to the tree, as a leaf until it has chosen a test."""
    space, control, record = state.space, state.control[0], part_at(frame, frame.part)
    list_rows(space, frame.end, words_for(frame.table_rows), state.rows)
    tree, at = state.tree, control.traced * TREE_COLUMNS
    tree[at + states.TEST], tree[at + states.SPLIT] = states.LEAF, 0
    tree[at + states.LEVEL], tree[at + states.DEPTH] = control.height - 1, frame.depth + frame.cost
    tree[at + states.ROW] = space[frame.table_at + state.rows[0]]
    tree[at + states.MASS] = space[record + states.WEIGHT]
    tree[at + states.BRANCH] = rules.branch(table_of(space, frame), space[record + states.SIDE])
    control.traced += 1


@inline
def _descend(state: State, rules: Rules, frame: Record) -> None:
    """Keep only the chosen option, to trace its parts. Its node is the tree's last."""
    space, at = state.space, (state.control[0].traced - 1) * TREE_COLUMNS
    space[frame.options_at] = test = space[frame.options_at + frame.best_option]
    frame.role, frame.options, frame.option = DESCENDING, 1, 0
    state.tree[at + states.TEST] = rules.test_number(table_of(space, frame), test)
    state.tree[at + states.SPLIT], frame.depth = frame.smaller, state.tree[at + states.DEPTH]


@inline
def _begin_option(state: State, rules: Rules, values: Values, frame: Record) -> bool:
    """Return whether the frame has one left to try."""
    if state.control[0].height > 1:
        if frame.role == CHOOSING and values.has_chosen(state, frame):
            _descend(state, rules, frame)
        elif frame.option == frame.options or values.is_answered(
            values.read(state.space, frame.value_at), frame.limit
        ):
            return False
        rules.list_parts(state, frame, state.space[frame.options_at + frame.option])
    frame.part = -1
    values.begin_option(state, rules, frame)
    return True


@kernel
def advance(state: State, rules: Rules, values: Values, nodes: int, work: int) -> int:
    """Search on, for at most that many nodes and about that much work."""
    control, space = state.control[0], state.space
    last_node, last_work = control.nodes + nodes, control.work + work
    while True:
        frame = state.frames[control.height - 1]
        if frame.phase == BETWEEN and not _begin_option(state, rules, values, frame):
            close_set(state, values, frame)
            continue
        if frame.phase != ASKING:
            if frame.role == DESCENDING:
                frame.part = frame.part + 1 if frame.part + 1 < frame.parts else -1
            else:
                frame.part = values.choose_part(state, frame)
            if frame.part < 0 and control.height == 1:
                return FINISHED
            if frame.part < 0:
                frame.option += frame.role == DESCENDING or values.end_option(state, frame)
                frame.phase = BETWEEN
                continue
            frame.phase = ASKING
        if control.nodes >= last_node or control.work >= last_work:
            return PAUSED
        if frame.end + room_needed(frame.size, frame.table_tests) > len(space) or (
            frame.role == DESCENDING and control.traced * TREE_COLUMNS == len(state.tree)
        ):
            return SHORT_OF_SPACE
        control.nodes += 1
        control.work += 8
        write_part(state, rules, frame, frame.part)
        role = control.first_role if control.height == 1 else SEARCHING
        if frame.role == DESCENDING:
            role = CHOOSING
            _emit_node(state, rules, frame)
        frame.phase = ANSWERED  # by the time that this frame is on top again
        if role == CHOOSING and rules.is_traced(state, frame):
            continue
        if not values.settle(state, rules, frame, role):
            open_set(state, rules, values, frame, role)
            if control.wants_floors:
                return WANTS_FLOORS
