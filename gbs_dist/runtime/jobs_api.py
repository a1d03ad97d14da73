"""A client of the Ray Jobs REST API. It needs no Ray here."""

from __future__ import annotations

import hashlib
import io
import re
import zipfile
from collections.abc import Mapping
from http import HTTPStatus
from pathlib import Path

from packaging.specifiers import SpecifierSet
from requests import RequestException, Response

from gbs_dist.errors import InputError
from gbs_dist.runtime.cluster import supported_ray
from gbs_dist.runtime.dashboard import NO_SUCH_FILE, Dashboard, complaint
from gbs_dist.work import Document

MAX_UPLOAD_BYTES = 100 << 20
_LONGEST_STREAM_SECONDS = 300  # the dashboard allows no more, and only 30 unless it is asked


class MissingFileError(InputError):
    """The node does not have the file, or is gone."""


def zipped(files: Mapping[str, Path | bytes]) -> bytes:
    """The same files give the same bytes, so nodes keep what they unpacked and compiled."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in sorted(files.items()):
            data = content if isinstance(content, bytes) else content.read_bytes()
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _document(reply: Response) -> Document:
    try:
        reply.raise_for_status()
        return dict(reply.json())
    except (RequestException, ValueError, TypeError):
        raise InputError(f"{reply.url} {complaint(reply)}") from None


class JobsApi:
    def __init__(self, address: str) -> None:
        self._dashboard = Dashboard(address)

    def check_version(self) -> None:
        about = _document(self._dashboard.request("GET", "/api/version"))
        theirs, ours = about.get("ray_version", "0"), supported_ray()
        if not SpecifierSet(ours).contains(theirs, prereleases=True):
            raise InputError(
                f"the cluster runs Ray {theirs}, but gbs-dist needs ray{ours}: "
                "use an image or an install of such a version"
            )

    def upload(self, files: Mapping[str, Path | bytes]) -> str:
        """Return the URI by which a runtime environment names these files, for ten minutes."""
        archive = zipped(files)
        if len(archive) > MAX_UPLOAD_BYTES:
            raise InputError(
                f"the job's files pack to {len(archive) >> 20} MiB, and Ray takes at most 100. "
                "Copy them to the head, and use `run --address auto` there"
            )
        name = f"_ray_pkg_{hashlib.sha256(archive).hexdigest()[:16]}.zip"
        path = f"/api/packages/gcs/{name}"
        reply = self._dashboard.request("PUT", path, upload=archive)
        if reply.ok:  # Asking pins it. Or else it would go when another job that uses it ends.
            reply = self._dashboard.request("GET", path)
        if not reply.ok:
            raise InputError(f"the upload failed: {self._dashboard.address} {complaint(reply)}")
        return f"gcs://{name}"

    def submit(self, job_id: str, entrypoint: str, runtime_env: Document) -> None:
        body = {"submission_id": job_id, "entrypoint": entrypoint, "runtime_env": runtime_env}
        reply = self._dashboard.request("POST", "/api/jobs/", json=body)
        if f"{job_id} already exists" not in reply.text:  # as it does if a reply was lost
            _document(reply)

    def about(self, job_id: str, part: str = "", method: str = "GET") -> Document:
        if not re.fullmatch(r"[\w.-]+", job_id):
            raise InputError(f"{job_id!r} is not a job's id")
        reply = self._dashboard.request(method, f"/api/jobs/{job_id}{part}")
        if reply.status_code == HTTPStatus.NOT_FOUND and job_id in reply.text:
            raise InputError(
                f"{self._dashboard.address} knows no job {job_id}. Either the id is wrong, or the "
                "head has restarted, which makes Ray forget its jobs. If the job had --keep DIR, "
                "its results are still there: submit it again with the same --keep, and fetch "
                "the new job, which does only what is left"
            )
        return _document(reply)

    def node_file(self, node: str, name: str, least_bytes: int = 0) -> bytes:
        """A small file in a node's folder of logs. Without lines=-1, Ray would cut it short."""
        query = {"node_id": node, "filename": name, "lines": -1, "timeout": _LONGEST_STREAM_SECONDS}
        reply = self._dashboard.request(
            "GET", "/api/v0/logs/file", params=query, least_bytes=least_bytes
        )
        if reply.ok:
            return reply.content
        if NO_SUCH_FILE.search(reply.text):
            raise MissingFileError(f"the job's node has no {name}, or is gone")
        raise InputError(f"cannot download {name}: {self._dashboard.address} {complaint(reply)}")
