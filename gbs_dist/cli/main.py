"""The commands."""

import sys
from collections.abc import Callable
from functools import partial
from io import TextIOWrapper
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Exit, Option, Typer

import gbs_dist
from gbs_dist.cli import cluster, options, trees
from gbs_dist.cli.status import REFUTED, end_with_job, guarded, results_screen, until_interrupted
from gbs_dist.errors import InputError
from gbs_dist.jobs.settings import DEFAULT_MEMORY_MIB, DEFAULT_RUNS, DEFAULT_SECONDS
from gbs_dist.output.notebook import Result
from gbs_dist.output.terminal.families import show_families
from gbs_dist.output.terminal.job import show_plan
from gbs_dist.output.terminal.noisy import show_noisy
from gbs_dist.output.terminal.result import show_result
from gbs_dist.output.terminal.screen import Screen
from gbs_dist.output.terminal.verification import show_verifications
from gbs_dist.sources.tables.reading import Reading

app = Typer(
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _present(
    result: Result, status: int, as_json: bool, show: Callable[[Screen, Result], None]
) -> None:
    screen = results_screen()
    if as_json:
        print(result.to_json(), flush=True)
    else:
        show(screen, result)
    simulation = result.document.get("noisy", {}).get("simulation", {})
    refuted = result.violations or not simulation.get("agrees", True)
    raise Exit(status or (REFUTED if refuted else 0))


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"gbs-dist {gbs_dist.__version__}")
        raise Exit


_Version = Annotated[
    bool, Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
]


@app.callback()
def _root(_version: _Version = False) -> None:
    """Exactly how bad Generalized Binary Search can get, over every hypothesis and tie-break."""


@app.command(epilog="Example: gbs-dist analyze disjunction:d=8,m=2 --measure gbs,beta")
@options.reads_tables
def analyze(
    source: options.Source,
    *,
    measures: options.Measures = None,
    time_limit: options.TimeLimit = DEFAULT_SECONDS,
    workers: options.Workers = None,
    memory: options.Memory = DEFAULT_MEMORY_MIB,
    address: options.Address = None,
    install: options.Install = True,
    as_json: options.Json = False,
    witnesses: options.WitnessLevel = "all",
    claims: Annotated[
        bool, Option("--claims", help="List the published claims for a table, as for a family.")
    ] = False,
    reading: Reading,
) -> None:
    """Measure one problem, and check the published bounds on it."""
    result, status = until_interrupted(
        gbs_dist.analyze,
        source,
        measures,
        time_limit=time_limit,
        workers=workers,
        address=address,
        install=install,
        witnesses=witnesses if as_json or witnesses == "none" else "small",
        reading=reading,
        memory=memory,
    )
    _present(result, status, as_json, partial(show_result, with_claims=claims))


@app.command(epilog="Example: gbs-dist run jobs/quickstart.toml --out out/quickstart")
def run(
    job: options.Job,
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="The folder for results. The same one again resumes."),
    ] = None,
    dry_run: Annotated[
        bool, Option("--dry-run", help="List the cells, their sizes and what is done.")
    ] = False,
    workers: options.Workers = None,
    address: options.Address = None,
    install: options.Install = True,
    memory: options.Memory = DEFAULT_MEMORY_MIB,
) -> None:
    """Run a job on Ray."""
    if dry_run:
        show_plan(results_screen(), gbs_dist.plan(job, out))
        return
    if out is None:
        raise InputError("run needs --out DIR, the folder for its results")
    result, status = until_interrupted(
        gbs_dist.run, job, out, workers=workers, address=address, install=install, memory=memory
    )
    end_with_job(results_screen(), result, status)


@app.command(epilog="Example: gbs-dist verify out/quickstart")
def verify(
    path: Annotated[Path, Argument(metavar="RESULT.json|DIR", help="A result, or a job's folder.")],
    time_limit: Annotated[
        float,
        Option(metavar="S", help="Seconds for the checker's own search on each result, or inf."),
    ] = DEFAULT_SECONDS,
    strict: Annotated[
        bool, Option("--strict", help="Also fail if anything is left on trust.")
    ] = False,
    workers: Annotated[
        int | None,
        Option(
            metavar="N",
            help="Processes for a job's results. 0 stays in this one.",
            show_default="one a core",
        ),
    ] = None,
) -> None:
    """Check results by their witnesses and by a search of its own, without trusting the first."""
    reports = gbs_dist.verify_results(
        path, time_limit=time_limit, strict=strict, workers=workers, progress=True
    )
    raise Exit(0 if show_verifications(results_screen(), reports) else REFUTED)


@app.command(epilog="Example: gbs-dist noisy thresholds:n=100 --p 0.1 --delta 0.05")
@options.reads_tables
def noisy(
    source: options.Source,
    *,
    p: Annotated[str, Option("--p", metavar="P", help="The chance that an answer is wrong.")],
    delta: Annotated[str, Option(metavar="D", help="The chance of failure that is allowed.")],
    runs: Annotated[int, Option(metavar="N", help="Simulated runs, as a check.")] = DEFAULT_RUNS,
    seed: Annotated[int, Option(metavar="N", help="The seed of the simulation.")] = 0,
    time_limit: options.TimeLimit = DEFAULT_SECONDS,
    workers: options.Workers = None,
    memory: options.Memory = DEFAULT_MEMORY_MIB,
    as_json: options.Json = False,
    reading: Reading,
) -> None:
    """GBS against an oracle that errs: the chance of failure, and the number of queries."""
    result, status = until_interrupted(
        gbs_dist.noisy,
        source,
        p,
        delta,
        runs=runs,
        seed=seed,
        time_limit=time_limit,
        workers=workers,
        reading=reading,
        memory=memory,
    )
    _present(result, status, as_json, show_noisy)


@app.command(epilog="Example: gbs-dist report out/quickstart --plots pdf --latex")
def report(
    folder: Annotated[
        Path, Argument(metavar="DIR", help="A job's folder. The job may still be running.")
    ],
    plots: Annotated[
        Literal["svg", "pdf"] | None, Option(help="Also save each plot by itself.")
    ] = None,
    latex: Annotated[bool, Option("--latex", help="Also save the table for LaTeX.")] = False,
    x: Annotated[
        str | None,
        Option("--x", metavar="PARAMETER", help="Plot against this, not the number of hypotheses."),
    ] = None,
) -> None:
    """Write a job's results as one HTML file that opens offline."""
    for path in gbs_dist.report(folder, plots=plots, latex=latex, x=x):
        results_screen().say(str(path))


@app.command(epilog="Example: gbs-dist families")
def families() -> None:
    """List the built-in families of problems, with their parameters."""
    show_families(results_screen(), gbs_dist.families())


app.add_typer(trees.app)
app.add_typer(cluster.app)


def main() -> None:
    if isinstance(sys.stdout, TextIOWrapper):  # a name that the terminal cannot show is no error
        sys.stdout.reconfigure(errors="backslashreplace")
    guarded(lambda: app(prog_name="gbs-dist"))
