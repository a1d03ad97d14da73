"""The files of the tables that a census shows. A file's name is a hash of its rows."""

import hashlib
from pathlib import Path

from gbs_dist.result import EXAMPLES


def table_name(rows: str) -> str:
    listed, mark = rows.split(), hashlib.sha256(rows.encode()).hexdigest()[:8]
    return f"{EXAMPLES}/{len(listed)}x{len(listed[0])}-{mark}.csv"


def table_text(rows: str) -> str:
    listed = rows.split()
    header = ["name", *(f"t{test}" for test in range(1, len(listed[0]) + 1))]
    lines = ([f"h{number}", *row] for number, row in enumerate(listed, 1))
    return "".join(",".join(line) + "\n" for line in (header, *lines))


def is_as_written(folder: Path, name: str) -> bool:
    path = folder / name
    text = path.read_text("ascii", "replace") if path.is_file() else ""
    rows = " ".join("".join(line.split(",")[1:]) for line in text.splitlines()[1:])
    return bool(rows.split()) and (name, text) == (table_name(rows), table_text(rows))
