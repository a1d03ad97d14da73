"""The files of a job's folder. Each is replaced whole, and removed once it is outdated."""

from __future__ import annotations

import hashlib
import json
import os
import re
import secrets
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from gbs_dist.errors import InputError

JOURNAL, RESULTS, TABLE = "journal.msgpack", "results.jsonl", "results.csv"
SUMMARY, REPORT = "summary.json", "report.html"
ALWAYS_WRITTEN = (RESULTS, TABLE, SUMMARY, REPORT)
_WRITTEN = ".written.json"  # our other files: the hash of each, and of the figures that it shows
_DRAFT = re.compile(rf"\.(?:gbs-draft-|(?:{'|'.join(ALWAYS_WRITTEN)})\.)(\d{{1,9}})(-\w+)?")


def claim_folder(folder: Path, reserved: Iterable[str]) -> Path:
    """Make the folder and return the journal's path, unless we would overwrite others' files."""
    folder.mkdir(parents=True, exist_ok=True)
    theirs = [name for name in (*ALWAYS_WRITTEN, *reserved) if (folder / name).exists()]
    if theirs and not (folder / JOURNAL).exists():
        raise InputError(f"{folder} holds {theirs[0]} but no journal: choose another folder")
    return folder / JOURNAL


def draft_prefix() -> str:
    return f".gbs-draft-{os.getpid()}-"


@contextmanager
def replacing(folder: Path, name: str) -> Iterator[TextIO]:
    draft = folder / f"{draft_prefix()}{secrets.token_hex(4)}"
    try:
        with draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        (folder / name).parent.mkdir(exist_ok=True)
        draft.replace(folder / name)
    finally:
        draft.unlink(missing_ok=True)


def _written(folder: Path) -> dict[str, list[str]]:
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads((folder / _WRITTEN).read_bytes()))
    return {}


def write_files(folder: Path, files: Mapping[str, bytes], figures: str) -> None:
    """Write files that show those figures, and note them so that they can be removed."""
    hashes = {name: [hashlib.sha256(data).hexdigest(), figures] for name, data in files.items()}
    for name, data in files.items():
        with replacing(folder, name) as file:
            file.buffer.write(data)
    if files:
        with replacing(folder, _WRITTEN) as file:
            json.dump(_written(folder) | hashes, file)


def remove_outdated(folder: Path, figures: str | None) -> None:
    """Remove our files that show other figures, unless someone has changed them since."""
    written = _written(folder)
    for name, (digest, shown) in list(written.items()):
        path = folder / name
        if shown != figures and folder.resolve() in path.resolve().parents:
            del written[name]
            with suppress(OSError):
                if hashlib.sha256(path.read_bytes()).hexdigest() == digest:
                    path.unlink()
                    path.parent.rmdir()  # if that has left it empty
    with replacing(folder, _WRITTEN) as file:
        json.dump(written, file)
    if not written:
        (folder / _WRITTEN).unlink()
    for path in folder.iterdir():
        if (draft := _DRAFT.fullmatch(path.name)) and not Path("/proc", draft[1]).exists():
            shutil.rmtree(path) if path.is_dir() else path.unlink()
