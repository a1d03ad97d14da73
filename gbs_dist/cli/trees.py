"""The commands that take one decision tree: to draw it, or to run it."""

import sys
from typing import Annotated, Any, Literal

from typer import Option, Typer

import gbs_dist
from gbs_dist.cli import options
from gbs_dist.cli.status import results_screen
from gbs_dist.jobs.settings import DEFAULT_SECONDS
from gbs_dist.measures.depths import Policy
from gbs_dist.output.terminal import asking
from gbs_dist.output.terminal.result import show_problem
from gbs_dist.output.terminal.screen import Screen
from gbs_dist.output.trees import TreeFormat, check_leaves, draw
from gbs_dist.rules import Rule
from gbs_dist.sources.source import build_source
from gbs_dist.sources.tables.reading import Reading

app = Typer()

_Policy = Annotated[
    Policy, Option(help="GBS with its worst, best, leftmost or random ties, or an optimum.")
]
_Seed = Annotated[int, Option(metavar="N", help="The seed of random ties.")]
_By = Annotated[Literal["worst", "average"], Option(help="The depth by which it is so.")]


def _chosen(source: object, *choice: Any, **named: Any) -> "gbs_dist.DecisionTree":
    found = gbs_dist.tree(source, *choice, **named, progress=True)
    show_problem(Screen(stderr=True), found.result)
    return found


@app.command(
    epilog="Example: gbs-dist tree jobs/data/pump.csv --policy worst --format svg > tree.svg"
)
@options.reads_tables
def tree(
    source: options.Source,
    *,
    policy: _Policy = "best",
    by: _By = "worst",
    seed: _Seed = 0,
    kind: Annotated[TreeFormat, Option("--format")] = "text",
    time_limit: options.TimeLimit = DEFAULT_SECONDS,
    workers: options.Workers = None,
    reading: Reading,
) -> None:
    """Draw a decision tree, with its deepest path marked."""
    built = build_source(source, reading)
    if not built.rules & (Rule.LABELS | Rule.OPEN_CELLS):  # or its leaves are not known yet
        check_leaves(built.problem.n, kind)
    found = _chosen(built, policy, by, seed=seed, time_limit=time_limit, workers=workers)
    results_screen()
    sys.stdout.buffer.write(draw(found, kind).encode())


@app.command(epilog="Example: gbs-dist ask jobs/data/pump.csv --policy optimal")
@options.reads_tables
def ask(
    source: options.Source,
    *,
    policy: _Policy = "best",
    by: _By = "worst",
    seed: _Seed = 0,
    time_limit: options.TimeLimit = DEFAULT_SECONDS,
    workers: options.Workers = None,
    reading: Reading,
) -> None:
    """Identify a hypothesis by answering a tree's questions at the prompt."""
    found = _chosen(
        source, policy, by, seed=seed, time_limit=time_limit, workers=workers, reading=reading
    )
    asking.ask(Screen(stderr=True), found)
