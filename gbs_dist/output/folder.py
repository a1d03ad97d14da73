"""A job's output folder. Every file but the journal is rebuilt from it, and replaced whole."""

from __future__ import annotations

import csv
import json
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from gbs_dist.claims import CLAIMS
from gbs_dist.errors import InputError
from gbs_dist.result import FORMAT, JOURNAL, RESULTS, SUMMARY, TABLE, Result
from gbs_dist.work import Document


@dataclass(frozen=True)
class JobResult:
    folder: Path
    summary: Document  # as in summary.json

    def results(self) -> Iterator[Result]:
        """In the grid's order, read from the folder one at a time."""
        with (self.folder / RESULTS).open(encoding="utf-8") as lines:
            for line in lines:
                yield Result(json.loads(line))


def claim_folder(folder: Path) -> Path:
    """Make the folder and return the journal's path, unless we would overwrite others' files."""
    folder.mkdir(parents=True, exist_ok=True)
    theirs = [name for name in (RESULTS, TABLE, SUMMARY) if (folder / name).exists()]
    if theirs and not (folder / JOURNAL).exists():
        raise InputError(f"{folder} holds {theirs[0]} but no journal: choose another folder")
    return folder / JOURNAL


@contextmanager
def replacing(path: Path) -> Iterator[TextIO]:
    draft = path.with_name(f".{path.name}.draft")
    try:
        with draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _inert(text: str) -> str:
    """A spreadsheet would run a cell that starts like a formula."""
    return (
        f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) or text[:1] in "\t\r" else text
    )


def _row(document: Document, measures: Sequence[str]) -> list[object]:
    stored = document["measures"]
    ends = [stored.get(name, {}).get(side, "") for name in measures for side in ("lower", "upper")]
    violated = [name for name, one in document["claims"].items() if one["verdict"] == "violated"]
    return [
        document["n"],
        document["tests"],
        *ends,
        " ".join(violated),
        document["seconds"]["search"],
    ]


def write_folder(
    folder: Path, records: Iterable[tuple[str, Document]], measures: Sequence[str], resumed: int
) -> JobResult:
    counts: Counter[str] = Counter()
    claims: defaultdict[str, Counter[str]] = defaultdict(Counter)
    listed: dict[str, list[Document]] = {"skipped": [], "failed": [], "violations": []}
    with replacing(folder / RESULTS) as lines, replacing(folder / TABLE) as file:
        table = csv.writer(file)
        ends = [f"{name}_{side}" for name in measures for side in ("lower", "upper")]
        table.writerow(["source", "status", "n", "tests", *ends, "violated", "seconds"])
        for label, record in records:
            status = next((kind for kind in ("skipped", "failed") if kind in record), "pending")
            if "result" in record:
                result = Result(record["result"] | {"source": label})
                status = "exact" if result.exact else "bounded"
                lines.write(result.to_json() + "\n")
                table.writerow([_inert(label), status, *_row(result.document, measures)])
                for name, verdict in result.verdicts.items():
                    claims[name][verdict] += 1
                listed["violations"] += [
                    {"source": label, "claim": name} for name in result.violations
                ]
            elif status != "pending":
                listed[status].append({"source": label, "reason": record[status]})
            counts[status] += 1
    summary = {
        "format": FORMAT,
        "kind": "grid",
        "cells": counts.total(),
        **{status: counts[status] for status in ("exact", "bounded", "pending")},
        "resumed": resumed,
        **listed,
        "claims": {name: dict(claims[name]) for name in CLAIMS if name in claims},
    }
    with replacing(folder / SUMMARY) as file:
        file.write(json.dumps(summary, indent=2) + "\n")
    return JobResult(folder, summary)
