"""The driver of a submitted job. Ray starts it on the head, in the job's unpacked bundle.

It publishes its journal in the node's folder of logs, which the dashboard serves, so that results
get back without a shared disk.
"""

import gzip
import json
import signal
from collections.abc import Iterator
from pathlib import Path

import msgpack

from gbs_dist.api.jobs import run_loaded
from gbs_dist.api.remote import EARLIER, OPTIONS, STATE
from gbs_dist.cli.status import as_ray_job, end_with_job, guarded, until_interrupted
from gbs_dist.jobs.files import open_bundle
from gbs_dist.jobs.folder import replacing
from gbs_dist.jobs.job import Job
from gbs_dist.kinds import load_job
from gbs_dist.output.terminal.screen import Screen
from gbs_dist.runtime import session
from gbs_dist.runtime.cluster import Cluster
from gbs_dist.runtime.driver import Staffing
from gbs_dist.runtime.jobs_api import zipped
from gbs_dist.runtime.journal import Journal
from gbs_dist.runtime.segments import SegmentWriter
from gbs_dist.work import Document


class _Publisher:
    """Keeps a folder up to date with all that `status` and `fetch` read."""

    def __init__(self, folder: Path, job: Job) -> None:
        self._folder, self._copied = folder, 0
        self._progress: Document = {}
        self._journal = SegmentWriter(folder, "journal.gz")
        self._bundle = SegmentWriter(folder, "job.zip")
        self._bundle.append(zipped({name: Path(name) for name in job.files.bundle(job.keys)}))

    def publish(self, journal: Journal, progress: Document) -> None:
        for chunk in journal.bytes_from(self._copied):
            self._journal.append(gzip.compress(chunk, compresslevel=1))  # joined, they are one gzip
            self._copied += len(chunk)
        self.report(progress)

    def report(self, progress: Document) -> None:
        self._progress |= progress
        extents = {"bundle": self._bundle.extent, "journal": self._journal.extent}
        with replacing(self._folder, STATE) as file:
            json.dump({"progress": self._progress, **extents}, file)


def _earlier() -> Iterator[Document]:
    with Path(EARLIER).open("rb") as file:
        yield from msgpack.Unpacker(file, max_buffer_size=0)


def _main() -> None:
    options, job = json.loads(Path(OPTIONS).read_bytes()), load_job(*open_bundle(Path()))
    session.join("auto", None)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # which is how a job is cancelled
    (published := session.logs_folder() / options["id"]).mkdir()
    publisher = _Publisher(published, job)
    result, status = until_interrupted(
        run_loaded,
        job,
        Path(options["keep"] or published),
        Staffing(options["workers"], Cluster("auto")),
        options["memory"],
        earlier=_earlier(),
        publish=publisher.publish,
    )
    publisher.report({"violations": len(result.summary["violations"])})
    end_with_job(Screen(), result, status)


if __name__ == "__main__":
    as_ray_job(lambda: guarded(_main))
