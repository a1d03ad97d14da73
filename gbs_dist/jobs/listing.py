"""The records by which a journal says which cells make up its current job.

A `job` record names its `listing` records by their hashes, so a job that runs again repeats none.
"""

from __future__ import annotations

import hashlib
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import msgpack

from gbs_dist.jobs.job import Job
from gbs_dist.jobs.ledger import NO_RECORD, Ledger, cell_key
from gbs_dist.runtime.journal import Journal, read_at
from gbs_dist.work import Document

_CELLS_A_RECORD = 20_000


def declare(job: Job, journal: Journal, ledger: Ledger) -> bool:
    """Make this the journal's current job. Return whether it lists other cells than the last."""
    cells = ((cell_key(one, settings), one.label, one.membership) for one, settings in job)
    hashes = []
    while some := list(islice(cells, _CELLS_A_RECORD)):
        packed = msgpack.packb(some, unicode_errors="surrogateescape")
        hashes.append(digest := hashlib.sha256(packed).digest()[:16])
        if digest not in ledger.listings:
            journal.append({"kind": "listing", "hash": digest, "cells": zlib.compress(packed, 1)})
    journal.append(
        {"kind": "job", "job": job.kind.name, "listings": hashes, "settings": job.settings}
    )
    return hashes != ledger.job.get("listings")


def as_member(record: Document, membership: Document) -> Document:
    """Cells with the same table share a record, which has the parameters of only one of them."""
    if "parameters" not in record.get("result", ()):
        return record
    return record | {"result": record["result"] | membership}


def current_records(path: Path, ledger: Ledger) -> Iterator[tuple[str, Document]]:
    """The label and record of each cell of the current job. It takes no lock."""
    with path.open("rb") as file:
        for digest in ledger.job["listings"]:
            packed = zlib.decompress(read_at(file, ledger.listings[digest])["cells"])
            for key, label, *more in msgpack.unpackb(packed, unicode_errors="surrogateescape"):
                at = ledger.standing(key).at
                membership = more[0] if more else {}  # older listings have none
                yield label, {} if at == NO_RECORD else as_member(read_at(file, at), membership)
