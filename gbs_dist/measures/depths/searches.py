"""Which searches the wanted depth figures need."""

from gbs_dist.measures.depths import BY_HYPOTHESIS, first_saves
from gbs_dist.measures.depths.exact import OnePass, WindowSearch
from gbs_dist.measures.depths.known import REACHED, WINDOWS, Known
from gbs_dist.measures.depths.tracing import BestTrees, FirstTree, RefinedTree
from gbs_dist.measures.measure import Context
from gbs_dist.measures.search import Search


def depth_searches(context: Context) -> dict[str, Search]:
    known = context.part(Known)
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
    if context.witnesses != "none":
        searches["trees"] = BestTrees(known, one_pass)
    if context.refines_tree and known.wanted:
        searches["refined tree"] = RefinedTree(known)
    return searches
