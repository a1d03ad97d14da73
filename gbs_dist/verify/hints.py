"""Reads the hints for one search. What they say is checked in sets.py."""

from __future__ import annotations

import base64
import zlib

import numpy as np

from gbs_dist.result import LEAST_HINTED_ROWS, MAX_HINT_NUMBERS
from gbs_dist.verify.table import Rows, Table, expect, whole
from gbs_dist.work import Document


def read_hints(table: Table, stored: Document) -> list[list[Rows]]:
    """Each class of lists that are said to have one shape, with its model first."""
    size = 4 * whole(stored["numbers"], MAX_HINT_NUMBERS + 1)
    data = zlib.decompressobj().decompress(base64.b64decode(stored["lists"]), size + 1)
    expect(len(data) == size, "the hints do not have their stated size")
    numbers = np.frombuffer(data, "<i4").astype(np.intp)
    starts = np.flatnonzero(numbers < 0)
    sizes = np.diff(starts, append=len(numbers)) - 1
    is_sound = numbers[0] < 0 and numbers.max() < table.n and sizes.min() >= LEAST_HINTED_ROWS
    expect(is_sound, "a hint has too few rows, or one that is out of range")
    classes: dict[int, list[Rows]] = {}
    for start, size in zip(starts.tolist(), sizes.tolist(), strict=True):
        rows = numbers[start + 1 : start + 1 + size]
        expect(len(set(rows.tolist())) == size, "a hint lists a row twice")
        classes.setdefault(int(numbers[start]), []).append(rows)
    return list(classes.values())
