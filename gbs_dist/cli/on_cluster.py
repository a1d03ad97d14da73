"""The driver of a submitted job. Ray starts it on the head, in the job's unpacked bundle.

It publishes its journal in the node's folder of logs, which the dashboard serves, so that results
get back without a shared disk.
"""

import hashlib
import json
import signal
import zipfile
from collections.abc import Iterator
from pathlib import Path

import msgpack

from gbs_dist.api.jobs import run_loaded
from gbs_dist.api.remote import BUNDLE, EARLIER, OPTIONS, STATE
from gbs_dist.cli.status import end_with_job, guarded, until_interrupted
from gbs_dist.jobs.files import open_bundle
from gbs_dist.jobs.folder import JOURNAL, replacing
from gbs_dist.jobs.job import Job
from gbs_dist.kinds import load_job
from gbs_dist.output.terminal.screen import Screen
from gbs_dist.runtime import session
from gbs_dist.runtime.cluster import Cluster
from gbs_dist.runtime.driver import Staffing
from gbs_dist.runtime.journal import Journal
from gbs_dist.work import Document


def _publish_bundle(job: Job, path: Path) -> str:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name in job.files.bundle(job.keys):
            archive.writestr(name, Path(name).read_bytes())
    return hashlib.sha256(path.read_bytes()).hexdigest()


def _earlier() -> Iterator[Document]:
    with Path(EARLIER).open("rb") as file:
        yield from msgpack.Unpacker(file, max_buffer_size=0)


def _main() -> None:
    options, job = json.loads(Path(OPTIONS).read_bytes()), load_job(*open_bundle(Path()))
    session.join("auto", None)
    signal.signal(signal.SIGINT, signal.default_int_handler)  # which is how a job is cancelled
    (published := session.logs_folder() / options["id"]).mkdir()
    folder, bundle = Path(options["keep"] or published), _publish_bundle(job, published / BUNDLE)
    if folder != published:
        (published / JOURNAL).symlink_to(folder / JOURNAL)

    def publish(journal: Journal, progress: Document) -> None:
        length, digest = journal.fingerprint()
        with replacing(published, STATE) as file:
            json.dump(
                {"length": length, "sha256": digest, "bundle_sha256": bundle, "progress": progress},
                file,
            )

    staffing = Staffing(options["workers"], Cluster("auto"))
    result, status = until_interrupted(
        run_loaded, job, folder, staffing, options["memory"], earlier=_earlier(), publish=publish
    )
    end_with_job(Screen(), result, status)


if __name__ == "__main__":
    guarded(_main)
