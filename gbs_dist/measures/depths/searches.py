"""Which searches the wanted depth figures need."""

from gbs_dist.measures.depths import BY_HYPOTHESIS, first_saves
from gbs_dist.measures.depths.climbing import Climbing
from gbs_dist.measures.depths.exact import OnePass, SteppingSearch, WindowSearch
from gbs_dist.measures.depths.hints import Hints
from gbs_dist.measures.depths.known import LEAST_ROWS_FOR_BOUNDS, REACHED, WINDOWS, Known
from gbs_dist.measures.depths.tracing import BestTrees, FirstTree, RandomTree, RefinedTree
from gbs_dist.measures.measure import Context
from gbs_dist.measures.search import Search
from gbs_dist.measures.subsets import floor_searches
from gbs_dist.rules import Rule


def depth_searches(context: Context) -> dict[str, Search]:
    known, has_open_cells = context.part(Known), Rule.OPEN_CELLS in context.problem.rules
    searches: dict[str, Search] = {"depths": known, "first": FirstTree(known)}
    for name, tree in first_saves.trees_in(context.saved):
        known.first = tree if name == "first" else known.first
        known.offer(tree)
    windows = [name for name in known.wanted if name in WINDOWS]
    greedy, one_pass = [name for name in windows if WINDOWS[name].is_greedy], None
    # One pass costs little more than one window, so it serves any two figures.
    if len(greedy) > 1 or {REACHED, BY_HYPOTHESIS} & {*context.measures} or "gbs" in context.saved:
        searches["gbs"] = one_pass = OnePass(known)
    for name in windows:
        if not (one_pass and name in greedy):
            searches[name] = WindowSearch(known, name)
    if context.problem.n >= LEAST_ROWS_FOR_BOUNDS and (windows or one_pass):
        # Each hypothesis's depth is bounded by the worst.
        stepped = {*windows, *["worst_max"] * (BY_HYPOTHESIS in context.measures)}
        searches |= {
            f"steps of {name}": SteppingSearch(known, name) for name in WINDOWS if name in stepped
        }
        searches |= {} if has_open_cells else {"climbing": Climbing(known)}
        if (greedy or one_pass) and known.takes_floors:
            floors = floor_searches(context)
            searches |= {"floors": floors["floors"]} if context.problem.answers else floors
    if context.tree_seed is not None:
        searches["random tree"] = RandomTree(known, context.tree_seed)
    if context.witnesses != "none":
        searches["trees"] = BestTrees(known, one_pass)
    if context.witnesses == "proof":
        searches["hints"] = Hints(known)
    if context.refines_tree and known.wanted and not has_open_cells:
        searches["refined tree"] = RefinedTree(known)
    return searches
