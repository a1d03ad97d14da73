"""The commands."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, TypeVar

from typer import Argument, Exit, Option, Typer

import gbs_dist
from gbs_dist.cli import options
from gbs_dist.errors import InputError, Interrupted, WorkerError
from gbs_dist.output.terminal.families import show_families
from gbs_dist.output.terminal.job import show_job
from gbs_dist.output.terminal.noisy import show_noisy
from gbs_dist.output.terminal.result import show_result
from gbs_dist.output.terminal.screen import Screen
from gbs_dist.output.terminal.verification import show_verifications
from gbs_dist.result import Result
from gbs_dist.sources.tables import Reading
from gbs_dist.studies.settings import DEFAULT_MEMORY_MIB, DEFAULT_RUNS, DEFAULT_SECONDS

REFUTED, BAD_INPUT, FAILED, INTERRUPTED = 1, 2, 3, 130

_T = TypeVar("_T")

app = Typer(
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _until_interrupted(call: Callable[..., _T], *arguments: Any, **named: Any) -> tuple[_T, int]:
    """What was found, with the exit status so far."""
    try:
        return call(*arguments, **named, progress=True), 0
    except Interrupted as stop:
        return stop.result, INTERRUPTED


def _present(
    result: Result, status: int, as_json: bool, show: Callable[[Screen, Result], None]
) -> None:
    if as_json:
        print(result.to_json())
    else:
        show(Screen(), result)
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
    as_json: options.Json = False,
    witnesses: options.WitnessLevel = "all",
    reading: Reading,
) -> None:
    """Measure one problem, and check the published bounds on it."""
    result, status = _until_interrupted(
        gbs_dist.analyze,
        source,
        measures,
        time_limit=time_limit,
        workers=workers,
        witnesses=witnesses if as_json or witnesses == "none" else "small",
        reading=reading,
        memory=memory,
    )
    _present(result, status, as_json, show_result)


@app.command(epilog="Example: gbs-dist run jobs/quickstart.toml --out out/quickstart")
def run(
    job: options.Job,
    out: options.Out,
    workers: options.Workers = None,
    memory: options.Memory = DEFAULT_MEMORY_MIB,
) -> None:
    """Run a grid of problems on Ray."""
    result, status = _until_interrupted(gbs_dist.run, job, out, workers=workers, memory=memory)
    show_job(Screen(), result)
    summary = result.summary
    raise Exit(status or (REFUTED if summary["violations"] else FAILED if summary["failed"] else 0))


@app.command(epilog="Example: gbs-dist verify out/quickstart")
def verify(
    path: Annotated[Path, Argument(metavar="RESULT.json|DIR", help="A result, or a job's folder.")],
) -> None:
    """Check results against their witnesses, without trusting the search."""
    raise Exit(0 if show_verifications(Screen(), gbs_dist.verify_results(path)) else REFUTED)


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
    result, status = _until_interrupted(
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


@app.command(epilog="Example: gbs-dist families")
def families() -> None:
    """List the built-in families of problems, with their parameters."""
    show_families(Screen(), gbs_dist.families())


def main() -> None:
    try:
        app(prog_name="gbs-dist")
    except (InputError, WorkerError, MemoryError) as error:
        Screen(stderr=True).say(f"error: {str(error) or 'out of memory'}", "red")
        sys.exit(BAD_INPUT if isinstance(error, InputError) else FAILED)
