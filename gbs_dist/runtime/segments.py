"""A growing file as numbered segments, so that a download of any size can stop and go on.

Ray's dashboard serves a file only from its start, and for five minutes at most. A file here is only
appended to, so whatever has been downloaded of it stays good.
"""

from __future__ import annotations

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from gbs_dist.errors import InputError

SEGMENT_BYTES = 1 << 20  # the most that a broken connection costs


class Extent(NamedTuple):
    """How much of a file has been written. Its segments may hold more by the time they are read."""

    name: str
    length: int
    sha256: str
    segment_bytes: int


def _segment(name: str, number: int) -> str:
    return f"{name}.{number}"


class SegmentWriter:
    def __init__(self, folder: Path, name: str) -> None:
        self._folder, self._name = folder, name
        self._length, self._digest = 0, hashlib.sha256()

    def append(self, data: bytes) -> None:
        rest = memoryview(data)
        while rest:
            number, used = divmod(self._length, SEGMENT_BYTES)
            piece, rest = rest[: SEGMENT_BYTES - used], rest[SEGMENT_BYTES - used :]
            with (self._folder / _segment(self._name, number)).open("ab") as file:
                self._length += file.write(piece)
            self._digest.update(piece)

    @property
    def extent(self) -> Extent:
        return Extent(self._name, self._length, self._digest.hexdigest(), SEGMENT_BYTES)


def download(
    extent: Extent, folder: Path, read: Callable[[str, int], bytes], tell: Callable[[float], None]
) -> Path:
    """Complete the file's copy in `folder`, and check it. `tell` gets the share that has arrived.

    `read` gives at least so many bytes of the segment with that name.
    """
    path = folder / Path(extent.name).name
    with path.open("a+b") as file:
        while (held := file.tell()) < extent.length:
            tell(held / extent.length)
            number, start = divmod(held, extent.segment_bytes)
            end = min(extent.segment_bytes, extent.length - number * extent.segment_bytes)
            file.write(read(_segment(extent.name, number), end)[start:end])
            file.flush()
        file.seek(0)
        digest = hashlib.file_digest(file, "sha256")
    if digest.hexdigest() != extent.sha256:
        path.unlink()
        raise InputError(
            f"{extent.name} did not arrive as it was written, and was not used: fetch again"
        )
    return path
