"""Run the benchmarks that are named, or all of them. Each prints tables in Markdown."""

import sys

import gbs_dist
from benchmarks import census, checking, greed, intervals, peers, releases, rules, scaling, sizes

BENCHMARKS = {
    benchmark.__name__: benchmark
    for benchmark in (
        peers.twin,
        peers.programs,
        peers.one_tree,
        peers.worst_split,
        peers.lp_search,
        rules.several_answers,
        rules.cost_of_a_node,
        greed.optimal_trees,
        greed.hunt,
        census.census,
        checking.checking,
        sizes.commands,
        sizes.stages,
        sizes.frontier,
        intervals.intervals,
        sizes.large_grid,
        scaling.two_workers,
        scaling.predicted,
        scaling.small_memories,
        scaling.tiny_cells,
        scaling.simulated,
        releases.other_checkout,
    )
}

if unknown := set(sys.argv[1:]) - set(BENCHMARKS):
    sys.exit(f"unknown: {', '.join(unknown)}. Known: {', '.join(BENCHMARKS)}")
gbs_dist.analyze("three_points", progress=True)
for name in sys.argv[1:] or BENCHMARKS:
    BENCHMARKS[name]()
