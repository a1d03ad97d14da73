"""The commands."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import gbs_dist
from gbs_dist.cli import options
from gbs_dist.errors import InputError, Interrupted, WorkerError
from gbs_dist.measures.catalog import GROUPS, Witnesses
from gbs_dist.output.terminal import console, say, show_families, show_job, show_result
from gbs_dist.sources.tables import Reading, parse_map
from gbs_dist.studies.settings import DEFAULT_MEMORY_MIB, DEFAULT_SECONDS

REFUTED, BAD_INPUT, FAILED, INTERRUPTED = 1, 2, 3, 130

app = typer.Typer(
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"gbs-dist {gbs_dist.__version__}")
        raise typer.Exit


@app.callback()
def _root(
    _version: Annotated[
        bool,
        typer.Option(
            "--version", callback=_print_version, is_eager=True, help="Print the version."
        ),
    ] = False,
) -> None:
    """Exactly how bad Generalized Binary Search can get, over every hypothesis and tie-break."""


@app.command(epilog="Example: gbs-dist analyze disjunction:d=8,m=2 --measure gbs,beta")
def analyze(
    source: options.Source,
    measure: Annotated[
        list[str] | None,
        typer.Option(
            metavar="LIST",
            help=f"Measures and groups, with commas between: {', '.join(GROUPS)}.",
            show_default="every group",
        ),
    ] = None,
    time_limit: Annotated[
        float,
        typer.Option(
            metavar="S", help="Seconds until proven bounds are given instead; inf for none."
        ),
    ] = DEFAULT_SECONDS,
    workers: options.Workers = None,
    memory: options.Memory = DEFAULT_MEMORY_MIB,
    as_json: options.Json = False,
    witnesses: Annotated[
        Witnesses,
        typer.Option(
            help="What --json holds for `verify`. small leaves out the large certificates."
        ),
    ] = "all",
    name: options.Name = None,
    ignore: options.Ignore = None,
    categorical: options.Categorical = None,
    mapped: options.Map = None,
    transpose: options.Transpose = False,
    header: options.Header = None,
) -> None:
    """Measure one problem, and check the published bounds on it."""
    reading = Reading(
        name,
        tuple(ignore or ()),
        tuple(categorical or ()),
        parse_map(mapped or ()),
        transpose,
        header,
    )
    status = 0
    try:
        result = gbs_dist.analyze(
            source,
            measure,
            time_limit=time_limit,
            workers=workers,
            witnesses=witnesses if as_json or witnesses == "none" else "small",
            reading=reading,
            memory=memory,
            progress=True,
        )
    except Interrupted as stop:
        result, status = stop.result, INTERRUPTED
    if as_json:
        print(result.to_json())
    else:
        show_result(console(), result)
    raise typer.Exit(status or (REFUTED if result.violations else 0))


@app.command(epilog="Example: gbs-dist run jobs/quickstart.toml --out out/quickstart")
def run(
    job: Annotated[
        Path, typer.Argument(metavar="JOB.toml", help="The job file.", show_default=False)
    ],
    out: Annotated[
        Path,
        typer.Option(
            metavar="DIR",
            help="The folder for results. The same folder again resumes.",
            show_default=False,
        ),
    ],
    workers: options.Workers = None,
    memory: options.Memory = DEFAULT_MEMORY_MIB,
) -> None:
    """Run a grid of problems on Ray."""
    status = 0
    try:
        result = gbs_dist.run(job, out, workers=workers, memory=memory, progress=True)
    except Interrupted as stop:
        result, status = stop.result, INTERRUPTED
    show_job(console(), result)
    summary = result.summary
    raise typer.Exit(
        status or (REFUTED if summary["violations"] else FAILED if summary["failed"] else 0)
    )


@app.command(epilog="Example: gbs-dist families")
def families() -> None:
    """List the built-in families of problems, with their parameters."""
    show_families(console(), gbs_dist.families())


def main() -> None:
    try:
        app(prog_name="gbs-dist")
    except (InputError, WorkerError, MemoryError) as error:
        say(console(stderr=True), f"error: {str(error) or 'out of memory'}", "red")
        sys.exit(BAD_INPUT if isinstance(error, InputError) else FAILED)
