"""The files of the tables that a census shows. A file's name is a hash of its rows."""

import hashlib
from pathlib import Path

from gbs_dist.census.scope import problem_of
from gbs_dist.problem import table_rows
from gbs_dist.result import EXAMPLES


def table_name(rows: str) -> str:
    listed, mark = rows.split(), hashlib.sha256(rows.encode()).hexdigest()[:8]
    return f"{EXAMPLES}/{len(listed)}x{len(listed[0])}-{mark}.csv"


def table_text(rows: str) -> str:
    tests, lines = table_rows(problem_of(rows))
    header: list[object] = ["name", *tests]
    return "".join(",".join(map(str, line)) + "\n" for line in [header, *lines])


def is_as_written(folder: Path, name: str) -> bool:
    path = folder / name
    text = path.read_text("ascii", "replace") if path.is_file() else ""
    rows = " ".join("".join(line.split(",")[1:]) for line in text.splitlines()[1:])
    return bool(rows.split()) and name == table_name(rows) and text == table_text(rows)
