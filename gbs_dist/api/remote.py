"""Jobs that run on a cluster by themselves, through the Ray Jobs API."""

from __future__ import annotations

import gzip
import hashlib
import json
import re
import secrets
import shutil
import tempfile
import time
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import msgpack

from gbs_dist.api.folders import PathLike, ledger_of, open_folder
from gbs_dist.api.job_result import JobResult
from gbs_dist.errors import InputError, WorkerError
from gbs_dist.jobs.files import open_bundle
from gbs_dist.jobs.folder import JOURNAL, draft_prefix
from gbs_dist.jobs.job import Job
from gbs_dist.jobs.ledger import cell_key
from gbs_dist.jobs.records import CellRecords, check_sizes
from gbs_dist.jobs.settings import DEFAULT_MEMORY_MIB, check_workers, search_bytes
from gbs_dist.kinds import JobGiven, load_job
from gbs_dist.output.terminal.progress import Progress
from gbs_dist.runtime.cluster import PACKAGE, UnreachableError, requirements
from gbs_dist.runtime.jobs_api import JobsApi, MissingFileError
from gbs_dist.runtime.journal import Journal, read_records
from gbs_dist.runtime.segments import Extent, download
from gbs_dist.text import cells_done
from gbs_dist.work import Document

OPTIONS, EARLIER = "options.json", "earlier.msgpack"  # these travel beside the job's own bundle
STATE = "state.json"  # in which its driver publishes its progress, and what there is to download

_ENDED = ("succeeded", "failed", "stopped")
_POLL_SECONDS = 1
_OFFLINE_SECONDS = 300
_STOP_SECONDS = 120
_SETUP_SECONDS = 900  # to install on a node. The head gives up on a job's start after as long


@dataclass(frozen=True)
class JobStatus:
    state: str  # pending, running, succeeded, failed or stopped
    message: str
    ended: int = 0  # cells
    cells: int = 0
    share: float = 0  # of the whole job; an estimate
    workers: int = 0
    violations: int = 0  # of claims; known once the job has ended


@dataclass(frozen=True)
class RemoteJob:
    """A submitted job. It goes on whether or not this process does."""

    id: str
    address: str

    def _file(self, api: JobsApi, about: Document, name: str, least_bytes: int = 0) -> bytes:
        if not (node := about.get("driver_node_id")):
            raise MissingFileError(f"{self.id} has not started")
        return api.node_file(node, f"{self.id}/{name}", least_bytes)

    def _state(self, api: JobsApi, about: Document) -> Document:
        try:
            return dict(json.loads(self._file(api, about, STATE, least_bytes=1)))
        except json.JSONDecodeError:
            raise InputError(f"{STATE} did not arrive as it was written: try again") from None

    def status(self) -> JobStatus:
        return self._status(JobsApi(self.address))

    def _status(self, api: JobsApi) -> JobStatus:
        about, state = api.about(self.id), {}
        with suppress(InputError):
            state = self._state(api, about)["progress"]
        message = about.get("message") or ""
        if about["status"] == "FAILED" and re.search("Requires-Python|'tomllib'", message):
            message = "the cluster's Python is older than 3.11: use an image with a newer one"
        elif about["status"] == "FAILED" and "ModuleNotFoundError" in message:
            message += "\nThe nodes lack our requirements: submit without --no-install."
        return JobStatus(about["status"].lower(), message, **state)

    def logs(self) -> str:
        return str(JobsApi(self.address).about(self.id, "/logs")["logs"])

    def cancel(self) -> JobStatus:
        """Stop the job and wait for that. What it has found can still be fetched."""
        (api := JobsApi(self.address)).about(self.id, "/stop", "POST")
        deadline = time.monotonic() + _STOP_SECONDS
        while (status := self._status(api)).state not in _ENDED and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS / 2)
        return status

    def follow(self, out: PathLike, *, progress: bool = False) -> JobResult:
        """Wait for the job's end, then fetch it. Ctrl-C leaves the job running."""
        api = JobsApi(self.address)
        with Progress(progress) as display:
            display.note(f"Following {self.id}. It goes on if this command ends.")
            status, heard = self._status(api), time.monotonic()
            while status.state not in _ENDED:
                display.update(status.share, cells_done(status.ended, status.cells))
                time.sleep(_POLL_SECONDS)
                try:
                    status, heard = self._status(api), time.monotonic()
                except UnreachableError:
                    if time.monotonic() - heard > _OFFLINE_SECONDS:
                        raise
        failure = WorkerError(f"{self.id} ended as {status.state}: {status.message[-600:]}")
        try:
            result = self._fetch(api, Path(out), progress)
        except MissingFileError:
            raise failure from None
        if result.summary["pending"]:
            raise WorkerError(f"{failure}. What it found is in {out}")
        return result

    def fetch(self, out: PathLike, *, progress: bool = False) -> JobResult:
        """Add what the job has found so far to the folder `out`, and write the results there.

        What an earlier fetch into that folder has downloaded is not downloaded again.
        """
        return self._fetch(JobsApi(self.address), Path(out), progress)

    def _fetch(self, api: JobsApi, folder: Path, progress: bool) -> JobResult:
        about = api.about(self.id)
        if "journal" not in (state := self._state(api, about)):
            raise InputError(f"{self.id} was submitted by an earlier gbs-dist: fetch it with that")
        downloads = folder / f".download-{self.id}"

        def downloaded(part: str) -> Path:
            with Progress(progress) as display:
                tell = partial(display.update, what=f"of the {part} downloaded")
                try:
                    return download(
                        Extent(*state[part]), downloads, partial(self._file, api, about), tell
                    )
                except UnreachableError as error:
                    raise UnreachableError(
                        f"{error}. Fetching {self.id} into {folder} goes on where this stopped"
                    ) from None

        with open_folder(folder) as journal:
            downloads.mkdir(exist_ok=True)
            result = _add_to_folder(downloaded("bundle"), downloaded("journal"), folder, journal)
            if about["status"].lower() in _ENDED:
                shutil.rmtree(downloads)
        return result


def _add_to_folder(bundle: Path, packed_journal: Path, folder: Path, journal: Journal) -> JobResult:
    with tempfile.TemporaryDirectory(prefix=draft_prefix(), dir=folder) as scratch:
        unpacked, fetched = Path(scratch, "job"), Path(scratch, JOURNAL)
        with zipfile.ZipFile(bundle) as archive:
            archive.extractall(unpacked)
        with gzip.open(packed_journal) as packed, fetched.open("wb") as plain:
            shutil.copyfileobj(packed, plain)
        job = load_job(*open_bundle(unpacked))
        _merge(fetched, journal)
        records = CellRecords(job, folder, journal)
        for _ in records.to_do():
            pass
        return JobResult(folder, records.write_up(resumed=0))


def _merge(fetched: Path, journal: Journal) -> None:
    """Append the records that the journal lacks, so that fetching twice adds nothing."""

    def mark(record: Document) -> bytes:
        packed = msgpack.packb(record, unicode_errors="surrogateescape")
        return hashlib.sha256(packed).digest()[:12]

    held = {mark(record) for _, record in journal.recover()}
    for _, record in read_records(fetched):
        if record["kind"] in ("cell", "progress") and mark(record) not in held:
            journal.append(record)


def _earlier(job: Job, out: PathLike | None) -> bytes:
    """Records that tell the cluster which cells `out` answers, and what it saved of others."""
    ledger, records, wanted = ledger_of(out), bytearray(), set[int]()
    for source, settings in job if len(ledger) or ledger.saves else ():
        standing = ledger.standing(key := cell_key(source, settings))
        if standing.answers(settings):
            records += msgpack.packb({"kind": "elsewhere", "key": key, "covers": standing.covers})
        else:
            wanted.update(ledger.saves.get(key, ()))
    for at, record in read_records(Path(out or "") / JOURNAL) if wanted else ():
        records += msgpack.packb(record) if at in wanted else b""
    return bytes(records)


def submit(
    job: JobGiven,
    address: str,
    out: PathLike | None = None,
    *,
    keep: str | None = None,
    workers: int | None = None,
    install: bool = True,
    memory: int = DEFAULT_MEMORY_MIB,
) -> RemoteJob:
    """Send a job, its files and this package to the cluster whose dashboard is at `address`.

    What the local folder `out` holds is not computed again; fetch into it to add the rest. `keep`
    is a durable folder on the cluster, from which submitting again resumes too. With `install`,
    Ray installs this package's requirements on each node.
    """
    check_workers(workers, address)
    search_bytes(memory)
    loaded, api = load_job(job), JobsApi(address)
    check_sizes(loaded)
    if keep is not None and not keep.startswith("/"):
        raise InputError(f"--keep is a folder on the cluster, and must be absolute, not {keep}")
    api.check_version()
    if out is not None:
        with open_folder(Path(out)):  # refuse it now rather than in a week
            pass
    job_id = f"gbs-{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}"
    options = {"id": job_id, "keep": keep, "workers": workers, "memory": memory}
    inputs = loaded.files.bundle(loaded.keys) | {
        OPTIONS: json.dumps(options).encode(),
        EARLIER: _earlier(loaded, out),
    }
    code = {
        str(path.relative_to(PACKAGE.parent)): path
        for path in PACKAGE.rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    runtime_env: Document = {
        "working_dir": api.upload(inputs),
        "py_modules": [api.upload(code)],  # apart, or each new job would compile the kernels again
        "env_vars": {
            "RAY_JOB_STOP_SIGNAL": "SIGINT",
            "RAY_JOB_STOP_WAIT_TIME_S": "60",
            "OPENBLAS_NUM_THREADS": "1",
        },
        "config": {"setup_timeout_seconds": _SETUP_SECONDS},
    } | ({"pip": requirements()} if install else {})
    api.submit(job_id, "python -m gbs_dist.cli.on_cluster", runtime_env)
    return RemoteJob(job_id, address)
