"""The journal: an append-only msgpack stream that a crash cannot turn into a wrong result.

Each record is two msgpack objects: a frame of 12 bytes (the record's length, its CRC-32, and the
CRC-32 of those 8 bytes), then the record as a map. The first record names the format.
"""

from __future__ import annotations

import fcntl
import os
import struct
import time
from collections.abc import Iterator
from pathlib import Path
from types import TracebackType
from typing import BinaryIO
from zlib import crc32

import msgpack

from gbs_dist.errors import InputError
from gbs_dist.work import Document

FORMAT = 1
_HEADER = {"kind": "gbs_dist journal", "format": FORMAT}
_FRAME_START = b"\xc4\x0c"  # msgpack's mark for 12 bytes
_FRAME_BYTES = 14
_SYNC_SECONDS = 2
_CHUNK_BYTES = 1 << 20


def _framed(record: Document) -> bytes:
    body: bytes = msgpack.packb(record, unicode_errors="surrogateescape")
    sizes = struct.pack(">II", len(body), crc32(body))
    return _FRAME_START + sizes + struct.pack(">I", crc32(sizes)) + body


def _read(file: BinaryIO, at: int) -> tuple[Document, int] | None:
    """The record at a place, and its end. None at the end of the file, or if that is torn."""
    file.seek(at)
    frame = file.read(_FRAME_BYTES)
    if len(frame) < _FRAME_BYTES:
        return None
    length, checksum, frame_checksum = struct.unpack(">III", frame[2:])
    if frame[:2] == _FRAME_START and crc32(frame[2:10]) == frame_checksum:
        body = file.read(length)
        if len(body) < length:
            return None
        if crc32(body) == checksum:
            return msgpack.unpackb(body, unicode_errors="surrogateescape"), file.tell()
    elif not any(frame) and not any(map(any, iter(lambda: file.read(1 << 16), b""))):
        return None  # a power cut can leave a tail of zeros
    raise InputError(
        f"{file.name} is damaged at byte {at:,}. Nothing was changed. To keep the records before "
        f"it, cut the file to {at:,} bytes; or use another folder"
    )


def read_at(file: BinaryIO, at: int) -> Document:
    """The record at a place where a whole one has been seen."""
    found = _read(file, at)
    assert found
    return found[0]


def read_records(path: Path) -> Iterator[tuple[int, Document]]:
    """Every whole record with its place, without changing or locking the journal."""
    with path.open("rb") as file:
        at = len(_framed(_HEADER))
        _missing_header(file)
        while found := _read(file, at):
            yield at, found[0]
            at = found[1]


def _missing_header(file: BinaryIO) -> bytes:
    """What a new journal still lacks of its first record."""
    header = _framed(_HEADER)
    file.seek(0)
    if header.startswith(start := file.read(len(header))):
        return header[len(start) :]
    found = _read(file, 0) if start.startswith(_FRAME_START) else None
    if found is None or found[0].get("kind") != _HEADER["kind"]:
        raise InputError(f"{file.name} is not a gbs-dist journal")
    raise InputError(f"{file.name} has format {found[0].get('format')}: it needs a newer gbs-dist")


class Journal:
    """Open for reading and appending, by one process at a time."""

    def __init__(self, path: Path) -> None:
        self._file, self._synced = path.open("a+b"), time.monotonic()
        try:
            self._lock(path)
            self._file.write(_missing_header(self._file))
            self._file.flush()
            self._end = len(_framed(_HEADER))
        except BaseException:
            self._file.close()
            raise

    def _lock(self, path: Path) -> None:
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"another run is using {path.parent}") from None

    def recover(self) -> Iterator[tuple[int, Document]]:
        """Every record with its place. Read to the end before appending: that drops a torn tail."""
        self._end = len(_framed(_HEADER))
        while found := _read(self._file, self._end):
            at, self._end = self._end, found[1]
            yield at, found[0]
        self._file.truncate(self._end)

    def append(self, record: Document) -> int:
        """Write a record, and return its place."""
        at = self._end
        self._end += self._file.write(_framed(record))
        self._file.flush()
        if time.monotonic() - self._synced > _SYNC_SECONDS:
            os.fsync(self._file.fileno())
            self._synced = time.monotonic()
        return at

    def read(self, at: int) -> Document:
        return read_at(self._file, at)

    def bytes_from(self, at: int) -> Iterator[bytes]:
        """The file from that place to the end of its last record, in chunks."""
        while chunk := os.pread(self._file.fileno(), min(_CHUNK_BYTES, self._end - at), at):
            yield chunk
            at += len(chunk)

    def __enter__(self) -> Journal:
        return self

    def __exit__(self, kind: object, error: object, trace: TracebackType | None) -> None:
        with self._file:
            os.fsync(self._file.fileno())
