"""The lines of a delimited text file, one at a time."""

import csv
import re
from functools import partial
from itertools import islice
from pathlib import Path

from gbs_dist.errors import InputError
from gbs_dist.problem import MAX_CELLS
from gbs_dist.sources.files import encoding_of, reading
from gbs_dist.sources.tables.sheet import TOO_MANY_CELLS, Lines

_SAMPLE_LINES, _SAMPLE_CHARACTERS = 50, 5_000
# The detector's time grows with the square of a cell's length, so it sees only each one's start.
_LONG_CELL = re.compile(r'([^,;\t|"]{60})[^,;\t|"]+')


def dialect_of(path: Path) -> tuple[str, str]:
    """Its encoding and its delimiter."""
    from clevercsv import Detector  # noqa: PLC0415 (slow to import)
    from clevercsv.exceptions import Error  # noqa: PLC0415

    encoding = encoding_of(path)
    with reading(path, UnicodeError, csv.Error, Error), path.open(encoding=encoding) as file:
        top = (_LONG_CELL.sub(r"\1", line.rstrip("\n")) for line in islice(file, _SAMPLE_LINES))
        sample = "\n".join(line[:_SAMPLE_CHARACTERS] for line in top)
        dialect = Detector().detect(sample, delimiters=[",", ";", "\t", "|", " "])
    return encoding, (dialect and dialect.delimiter) or " "


def text_lines(path: Path, encoding: str, delimiter: str) -> Lines:
    with reading(path, UnicodeError, csv.Error), path.open(encoding=encoding) as lines:
        if delimiter == " ":
            spaced = (line.expandtabs(1).strip() for line in lines)
            rows = csv.reader(spaced, delimiter=" ", skipinitialspace=True)
        else:
            _refuse_too_many(path, delimiter)
            rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        for row in rows:
            yield rows.line_num, row


def _refuse_too_many(path: Path, delimiter: str) -> None:
    """Counting separators takes a second, where reading up to the limit would take a minute."""
    if path.stat().st_size > MAX_CELLS:
        with path.open("rb") as file:
            blocks = iter(partial(file.read, 1 << 20), b"")
            if sum(block.count(delimiter.encode()) for block in blocks) > 1.01 * MAX_CELLS:
                raise InputError(TOO_MANY_CELLS)
