"""From a file to its text or its array."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gbs_dist.errors import InputError

MAX_FILE_BYTES = 1 << 31
_BLOCK_BYTES = 1 << 16


@contextmanager
def reading(path: Path, *faults: type[Exception], limited: bool = True) -> Iterator[None]:
    """Turn the faults of reading a file into an error that names it."""
    caught: tuple[type[Exception], ...] = (OSError, *faults)
    try:
        if limited and path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path} is larger than the limit of {MAX_FILE_BYTES:,} bytes")
        yield
    except InputError:
        raise
    except caught as error:
        raise InputError(
            f"cannot read {path}: {getattr(error, 'strerror', None) or error}"
        ) from None


def encoding_of(path: Path) -> str:
    from chardet import EncodingEra, detect  # noqa: PLC0415 (only files need it)

    with reading(path), path.open("rb") as file:
        # The first block and those that are not ASCII tell as much as a large file's whole.
        blocks = iter(lambda: file.read(_BLOCK_BYTES) + file.readline(_BLOCK_BYTES), b"")
        sample = next(blocks, b"") + b"".join(
            islice((one for one in blocks if not one.isascii()), 16)
        )
    found = detect(sample, encoding_era=EncodingEra.MODERN_WEB, max_bytes=len(sample) + 1)
    if found["encoding"] is None:
        raise InputError(f"{path} is a binary file, not text")
    return found["encoding"]


def read_text(path: Path) -> str:
    with reading(path, UnicodeError):
        return path.read_bytes().decode(encoding_of(path))


def read_array(path: Path) -> NDArray[Any]:
    with reading(path, ValueError, EOFError, SyntaxError, TokenError):
        return np.lib.format.open_memmap(path, mode="r")  # never unpickles
