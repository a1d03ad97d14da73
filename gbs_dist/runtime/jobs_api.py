"""A client of the Ray Jobs REST API. It needs no Ray here, and never waits without a limit."""

from __future__ import annotations

import hashlib
import io
import re
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import requests
from packaging.specifiers import SpecifierSet

from gbs_dist.errors import InputError
from gbs_dist.runtime.cluster import (
    CONNECT_SECONDS,
    TOKEN_REMEDY,
    supported_ray,
    token,
    unreachable,
)
from gbs_dist.work import Document

MAX_UPLOAD_BYTES = 100 << 20
_READ_SECONDS = 120


class MissingFileError(InputError):
    """The node does not have the file, or is gone."""


def _archive(files: Mapping[str, Path | bytes]) -> bytes:
    """The same files give the same bytes, so nodes keep what they unpacked and compiled."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, content in sorted(files.items()):
            data = content if isinstance(content, bytes) else content.read_bytes()
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


class JobsApi:
    def __init__(self, address: str) -> None:
        if not re.fullmatch(r"https?://[^\s@]+", address):
            raise InputError("jobs go to the dashboard's URL, such as http://127.0.0.1:8265")
        self._address, self._token = address.rstrip("/"), token()
        if self._token and not re.fullmatch(r"[!-~]+", self._token):
            raise InputError(f"the token holds spaces or other characters. {TOKEN_REMEDY}")

    def _authorise(self, request: Any) -> Any:
        if self._token:
            request.headers["Authorization"] = f"Bearer {self._token}"
        return request

    def _request(self, method: str, path: str, **options: Any) -> requests.Response:
        limits = CONNECT_SECONDS, _READ_SECONDS
        try:
            reply = requests.request(
                method, self._address + path, auth=self._authorise, timeout=limits, **options
            )
        except requests.RequestException as error:
            cause = "it does not answer" if isinstance(error, requests.Timeout) else "no connection"
            raise unreachable(self._address, cause) from None
        if reply.status_code in (401, 403):
            cause = "refused the token" if self._token else "needs a token"
            none = "; a cluster without tokens takes none" * bool(self._token)
            raise InputError(f"{self._address} {cause}. {TOKEN_REMEDY}{none}")
        return reply

    def _json(self, method: str, path: str, **options: Any) -> Document:
        reply = self._request(method, path, **options)
        try:
            reply.raise_for_status()
            return dict(reply.json())
        except (requests.RequestException, ValueError, TypeError):
            said = (reply.text.strip().splitlines() or [""])[-1][:300]
            raise InputError(
                f"{self._address}{path} answered {reply.status_code}: {said}"
            ) from None

    def check_version(self) -> None:
        theirs, ours = self._json("GET", "/api/version").get("ray_version", "0"), supported_ray()
        if not SpecifierSet(ours).contains(theirs, prereleases=True):
            raise InputError(
                f"the cluster runs Ray {theirs}, but gbs-dist needs ray{ours}: "
                "use an image or an install of such a version"
            )

    def upload(self, files: Mapping[str, Path | bytes]) -> str:
        """Return the URI by which a runtime environment names these files."""
        archive = _archive(files)
        if len(archive) > MAX_UPLOAD_BYTES:
            raise InputError(
                f"the job's files pack to {len(archive) >> 20} MiB, and Ray takes at most 100. "
                "Copy them to the head, and use `run --address auto` there"
            )
        name = f"_ray_pkg_{hashlib.sha256(archive).hexdigest()[:16]}.zip"
        reply = self._request("PUT", f"/api/packages/gcs/{name}", data=archive)
        if not reply.ok:
            raise InputError(f"{self._address} did not take the upload: {reply.text[-300:]}")
        return f"gcs://{name}"

    def submit(self, job_id: str, entrypoint: str, runtime_env: Document) -> None:
        body = {"submission_id": job_id, "entrypoint": entrypoint, "runtime_env": runtime_env}
        self._json("POST", "/api/jobs/", json=body)

    def about(self, job_id: str, part: str = "", method: str = "GET") -> Document:
        if not re.fullmatch(r"[\w.-]+", job_id):
            raise InputError(f"{job_id!r} is not a job's id")
        return self._json(method, f"/api/jobs/{job_id}{part}")

    def node_file(self, node: str, name: str) -> Iterator[bytes]:
        """A file in a node's folder of logs. Without lines=-1, Ray would cut it short."""
        query = {"node_id": node, "filename": name, "lines": -1}
        with self._request("GET", "/api/v0/logs/file", params=query, stream=True) as reply:
            if not reply.ok:
                raise MissingFileError(f"the job's node has no {name}, or is gone")
            try:
                yield from reply.iter_content(1 << 20)
            except requests.RequestException:
                raise unreachable(self._address, "the download broke off") from None
