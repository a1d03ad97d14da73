"""The commands for jobs that run on a cluster by themselves."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import gbs_dist
from gbs_dist.cli import options
from gbs_dist.cli.status import end_with_job, results_screen
from gbs_dist.jobs.settings import DEFAULT_MEMORY_MIB
from gbs_dist.text import counted

app = Typer()

_AT = "--address http://127.0.0.1:8265"
_Id = Annotated[str, Argument(metavar="ID", help="What `submit` printed.")]
_Url = Annotated[str, Option(metavar="URL", help="The cluster's dashboard.")]


@app.command(epilog=f"Example: gbs-dist submit jobs/papers.toml {_AT}")
def submit(
    job: options.Job,
    address: _Url,
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="Resume from this folder, follow the job, then fetch into it."),
    ] = None,
    keep: Annotated[
        str | None,
        Option(metavar="DIR", help="A durable folder on the cluster for the journal and results."),
    ] = None,
    install: options.Install = True,
    workers: options.Workers = None,
    memory: options.Memory = DEFAULT_MEMORY_MIB,
) -> None:
    """Send a job to a cluster, where it goes on without this machine. Prints its id."""
    remote = gbs_dist.submit(
        job, address, out, keep=keep, workers=workers, install=install, memory=memory
    )
    print(remote.id, flush=True)
    if out:
        result = remote.follow(out, progress=True)
        end_with_job(results_screen(), result)


def _show(status: "gbs_dist.JobStatus") -> None:
    cells = f": {status.ended:,} of {status.cells:,} cells done" * (status.cells > 1)
    busy = f", about {status.share:.0%}, on {status.workers:,} workers" * (
        status.state == "running" and bool(status.cells)
    )
    screen = results_screen()
    screen.say(f"{status.state}{cells}{busy}")
    if status.violations:
        screen.say(f"{counted(status.violations, 'violated claim')}: fetch the job to see", "red")
    for line in status.message.splitlines() if status.state in ("pending", "failed") else ():
        screen.say(line)


@app.command(epilog=f"Example: gbs-dist status ID {_AT}")
def status(job_id: _Id, address: _Url) -> None:
    """Say how a submitted job stands."""
    _show(gbs_dist.RemoteJob(job_id, address).status())


@app.command(epilog=f"Example: gbs-dist logs ID {_AT}")
def logs(job_id: _Id, address: _Url) -> None:
    """Print what a submitted job has printed."""
    text, screen = gbs_dist.RemoteJob(job_id, address).logs(), results_screen()
    for line in text.splitlines():
        screen.say(line)


@app.command(epilog=f"Example: gbs-dist cancel ID {_AT}")
def cancel(job_id: _Id, address: _Url) -> None:
    """Stop a submitted job. What it has found can still be fetched."""
    _show(gbs_dist.RemoteJob(job_id, address).cancel())


@app.command(epilog=f"Example: gbs-dist fetch ID {_AT} --out out/papers")
def fetch(
    job_id: _Id,
    address: _Url,
    out: Annotated[
        Path | None,
        Option(metavar="DIR", help="The folder to add the results to.", show_default="ID"),
    ] = None,
) -> None:
    """Download what a submitted job has found so far."""
    result = gbs_dist.RemoteJob(job_id, address).fetch(out or job_id, progress=True)
    end_with_job(results_screen(), result)
