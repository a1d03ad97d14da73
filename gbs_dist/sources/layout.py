"""Where a table lies in its sheet: below any titles and a header, perhaps on its side."""

from __future__ import annotations

import re
from dataclasses import replace

import numpy as np

from gbs_dist.errors import InputError
from gbs_dist.sources.answers import (
    ANSWER_WORDS,
    MARKS,
    is_running,
    style_of,
    word,
)
from gbs_dist.sources.reading import Reading
from gbs_dist.sources.sheet import Sheet, gather

NAME_HEADERS = frozenset(("name", "names", "id", "fault", "hypothesis", "item"))


def lay_out(sheet: Sheet, reading: Reading) -> tuple[Sheet, list[str], list[str]]:
    """The hypotheses' rows, the title of each column, and notes on what was decided."""
    sheet = _without_titles(_split_bit_strings(sheet), reading)
    notes = [f"line {line}: taken for a title" for line in sheet.titles]
    sheet = sheet.transpose() if reading.transpose else sheet
    header, first = reading.header, f"{'column' if reading.transpose else 'line'} {sheet.lines[0]}"
    if header is None:
        if (header := _has_header(sheet, reading)) is None:
            raise InputError(
                f"{first} may be a header or a hypothesis: use --header or --no-header"
            )
        if not header or set(map(word, sheet.row_texts(0))) & (ANSWER_WORDS | MARKS):
            notes.append(
                f"{first}: taken for {'the header' if header else 'a hypothesis, not a header'}"
            )
    if len(sheet.cells) == header:
        raise InputError("the table has a header but no rows")
    titles = sheet.row_texts(0) if header else [""] * len(sheet.columns)
    return sheet.without_rows(int(header)), titles, notes


def _split_bit_strings(sheet: Sheet) -> Sheet:
    """Lines such as 01101, with no separator, are rows of answers."""
    if len(sheet.columns) == 1 and all(re.fullmatch("[01]{2,}", text) for text in sheet.texts[1:]):
        return gather(zip(sheet.lines.tolist(), map(list, sheet.column_texts(0)), strict=True))
    return sheet


def _without_titles(sheet: Sheet, reading: Reading) -> Sheet:
    """Rows of one cell above a header. With no header below them, they are hypotheses."""
    lone = np.count_nonzero(sheet.cells[:20], axis=1) == 1
    titles = int(lone.argmin()) if len(sheet.columns) > 2 else 0
    if titles and reading.header is not False and _has_header(sheet.without_rows(titles), reading):
        skipped = (*sheet.titles, *sheet.lines[:titles].tolist())
        return replace(sheet.without_rows(titles), titles=skipped)
    return sheet


def _fits(top: str, below: set[str], answers: set[str]) -> bool:
    """Whether a cell could be an answer in its column, given the answers of the whole table."""
    if "" in below:
        return top in below | MARKS | answers
    spelt_alike = top in answers or any((len(top) == 1) == (len(one) == 1) for one in below)
    return top in below or (bool(style_of({top} | below)) and spelt_alike)


def _has_header(sheet: Sheet, reading: Reading) -> bool | None:
    """Whether the first row is unlike the rows below it. None if that is too close to call."""
    first, mapped = list(map(word, sheet.row_texts(0))), set(reading.mapped_words())
    if len(first) > 2 and is_running(first[first[0] == "" :]):
        return True
    if len(sheet.cells) == 1:
        return not set(first) & (ANSWER_WORDS | MARKS)
    body = sheet.cells[1:1000]
    below = [{word(sheet.texts[cell]) for cell in np.unique(cells).tolist()} for cells in body.T]
    few = [at for at, words in enumerate(below) if len(words - mapped) <= max(2, len(body) // 2)]
    few = [at for at in few if first[at] or below[at] != {""}]
    voters = [at for at in few if below[at] & (ANSWER_WORDS | MARKS | mapped | {""})] or few
    if any(
        top in NAME_HEADERS and top not in words for top, words in zip(first, below, strict=True)
    ):
        return True
    answers = set[str]().union(*(below[at] for at in voters))
    unlike = sum(
        not (first[at] in mapped or _fits(first[at], below[at] - mapped, answers)) for at in voters
    )
    return None if voters and 2 * unlike == len(voters) else 2 * unlike >= len(voters)
