"""What a journal says about each cell, in a few bytes a cell."""

from __future__ import annotations

import hashlib
import struct
from collections import defaultdict
from collections.abc import Iterable
from math import inf
from typing import NamedTuple

import numpy as np

from gbs_dist.jobs.settings import Settings
from gbs_dist.sources.source import Source
from gbs_dist.work import Document

NO_RECORD = -1
_ENTRY = np.dtype([("key", "S16"), ("covers", "<f8"), ("at", "<i8")])


def cell_key(source: Source, settings: Settings) -> bytes:
    """What decides a finished result. The time limit does not."""
    text = f"{source.identity} {','.join(settings.measures)} {settings.witnesses}"
    text += f" {settings.noise.p} {settings.noise.delta}" if settings.noise else ""
    return hashlib.sha256(text.encode()).digest()[:16]


def covers(record: Document) -> float:
    """The longest time limit that a cell's record answers for. Below 0, it holds no result."""
    if record["kind"] == "elsewhere":
        return float(record["covers"])
    if "result" not in record:
        return -1
    stopped = record["result"]["stopped"]
    return float({"time limit": record["time_limit"], "interrupted": 0}.get(stopped, inf))


class Standing(NamedTuple):
    covers: float = -1
    at: int = NO_RECORD

    def answers(self, settings: Settings) -> bool:
        return self.covers >= (settings.time_limit or inf)


class Ledger:
    def __init__(self, records: Iterable[tuple[int, Document]]) -> None:
        packed = bytearray()
        self.saves: defaultdict[bytes, list[int]] = defaultdict(list)  # of unfinished cells
        self.listings: dict[bytes, int] = {}  # by hash
        self.job: Document = {}  # the latest record that says which cells make up the job
        for at, record in records:
            if record["kind"] == "job":
                self.job = record
            elif record["kind"] == "ended":
                self.job |= {"ended": True}
            elif record["kind"] == "listing":
                self.listings[record["hash"]] = at
            elif record["kind"] == "progress":
                self.saves[record["key"]].append(at)
            elif record["kind"] in ("cell", "elsewhere"):
                packed += struct.pack("<16sdq", record["key"], covers(record), at)
                if covers(record) == inf:
                    self.saves.pop(record["key"], None)
        entries = np.frombuffer(packed, _ENTRY)
        entries = entries[np.lexsort([entries[name] for name in ("at", "covers", "key")])]
        self._keys, self._entries = entries["key"].copy(), entries

    def __len__(self) -> int:
        return len(self._keys)

    def standing(self, key: bytes) -> Standing:
        """The record that answers for most, and of those, the latest."""
        place = int(self._keys.searchsorted(np.array(key, "S16"), side="right")) - 1
        if place < 0 or self._keys[place] != key.rstrip(b"\0"):  # numpy drops trailing zeros
            return Standing()
        return Standing(*self._entries[place].item()[1:])
