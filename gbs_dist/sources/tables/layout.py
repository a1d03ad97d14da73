"""Where a table lies in its file: below titles and a header, on its side, or in long form."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from gbs_dist.errors import InputError, unknown
from gbs_dist.problem import check_size
from gbs_dist.sources.tables import words
from gbs_dist.sources.tables.reading import Doubt, Reading
from gbs_dist.sources.tables.sheet import Sheet, gather
from gbs_dist.text import places_of

_MOST_TITLES = 20
_SAMPLE_ROWS, _SAMPLE_COLUMNS = 1000, 2000


@dataclass
class Layout:
    sheet: Sheet  # a row for each hypothesis
    titles: list[str] = field(default_factory=list)  # of its columns
    notes: list[str] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    costs: list[str] | None = None  # by column

    @cached_property
    def _places(self) -> dict[tuple[str, str], list[int]]:
        places = defaultdict(list)
        for at, title in enumerate(self.titles):
            places["title", title].append(at)
            places["folded", title.casefold()].append(at)
            places["number", str(self.sheet.column_number(at))].append(at)
        return dict(places)

    def find(self, wanted: str) -> list[int]:
        """The columns with that header, or else that number, which may have # in front."""
        name = wanted.strip()
        for key in (("title", name), ("folded", name.casefold()), ("number", name.lstrip("#"))):
            if key in self._places:
                return self._places[key]
        known = (one or str(self.sheet.column_number(at)) for at, one in enumerate(self.titles))
        raise unknown("column", wanted, known)

    def find_one(self, wanted: str) -> int:
        first, *others = self.find(wanted)
        if others:
            number = self.sheet.column_number(first)
            raise InputError(f"several columns are headed {wanted!r}: give one's number, #{number}")
        return first


def lay_out(sheet: Sheet, reading: Reading) -> Layout:
    if len(sheet.columns) == 1 and all(re.fullmatch("[01]{2,}", one) for one in sheet.texts[1:]):
        bits = zip(sheet.line_numbers.tolist(), map(list, sheet.column(0)), strict=True)
        sheet, _ = gather(bits)  # lines such as 01101
    width = Counter(sheet.lengths[::-1].tolist()).most_common(1)[0][0]
    whole, layout = sheet, Layout(replace(sheet, columns=np.arange(width)))
    _drop_titles(layout, reading)
    if not reading.transpose:
        _skip_rows(layout, reading)
    for line in layout.sheet.rows[whole.lengths[layout.sheet.rows] != width].tolist():
        if whole.lengths[line] < width or any(whole.row(line)[width:]):
            cause = f"it has {whole.lengths[line]} cells, where most lines have {width}"
            skip = [] if reading.transpose else [("skip", str(whole.row_number(line)))]
            layout.doubts.append(Doubt(whole.row_place(line), cause, skip))
    if isinstance(reading.cost, str) and not (reading.transpose or reading.long):
        _take_costs(layout, reading.cost)
    if reading.transpose:
        filled = [layout.sheet.codes(slice(None), at).any() for at in range(width)]
        layout.sheet = layout.sheet.transpose().with_rows(np.array(filled))
        _skip_rows(layout, reading)
        if isinstance(reading.cost, str) and not reading.long:
            _take_costs(layout, reading.cost)
    _take_header(layout, reading)
    return _widened(layout, reading) if reading.long and not layout.doubts else layout


def _drop_titles(layout: Layout, reading: Reading) -> None:
    """Titles are the lines above the header that are shorter than it."""
    sheet = layout.sheet
    top = [sheet.row(at) for at in range(min(len(sheet.rows), _MOST_TITLES))]
    ends = [max((at for at, text in enumerate(row) if text), default=0) for row in top]
    count = ends.index(max(ends))
    if not (count and reading.header is not False and _has_header(layout, count, reading)):
        # With no header below it, a line is a title only if it cannot be a row.
        short = (sheet.lengths[at] == 1 < len(sheet.columns) for at in range(len(top)))
        count = next(at for at, is_short in enumerate([*short, False]) if not is_short)
    elif _has_header(layout, 0, reading) and 2 * sum(map(bool, top[0])) > len(top[0]) + 1:
        count = 0  # a header whose last columns have no name
    layout.notes += [f"{sheet.row_place(at)}: taken for a title" for at in range(count)]
    layout.sheet = sheet.with_rows(slice(count, None))


def _remove_rows(layout: Layout, wanted: str, note: str) -> list[list[str]]:
    """Those with that number or name. Return their cells."""
    sheet, last = layout.sheet, len(layout.sheet.columns) - 1
    found = [at for at in range(len(sheet.rows)) if str(sheet.row_number(at)) == wanted]
    for column in () if found else (0, min(1, last), last):
        found = found or places_of(wanted.strip(), sheet.column(column))
    if not found or len(found) == len(sheet.rows):
        raise unknown("row", wanted, sheet.column(0))
    layout.notes += [f"{sheet.row_place(at)}: {note}" for at in found]
    layout.sheet = sheet.with_rows(np.delete(np.arange(len(sheet.rows)), found))
    return list(map(sheet.row, found))


def _skip_rows(layout: Layout, reading: Reading) -> None:
    for wanted in reading.skip:
        _remove_rows(layout, wanted, "skipped")


def _take_costs(layout: Layout, wanted: str) -> None:
    layout.costs, *others = _remove_rows(layout, wanted, "the costs of the tests")
    if others:
        raise InputError(f"several rows are called {wanted!r}: give the number of one")


def _take_header(layout: Layout, reading: Reading) -> None:
    sheet, place = layout.sheet, layout.sheet.row_place(0)
    header = _has_header(layout, 0, reading) if reading.header is None else reading.header
    if header is None:
        choices = [("header", True), ("header", False)]
        layout.doubts.append(Doubt(place, "it may be a header or a hypothesis", choices))
    elif reading.header is None:
        if not header:
            layout.notes.append(f"{place}: taken for a hypothesis, not a header")
        elif {text.casefold() for text in sheet.row(0)} & (words.ANSWERS | words.MARKS):
            layout.notes.append(f"{place}: taken for the header")
    if len(sheet.rows) == header:
        raise InputError("the table has a header but no rows")
    layout.titles = sheet.row(0) if header else [""] * len(sheet.columns)
    layout.sheet = sheet.with_rows(slice(1 if header else 0, None))


def _fits(top: str, below: set[str], answers: set[str]) -> bool:
    """Whether a cell could be an answer in its column, given the answers of the whole table."""
    if "" in below:
        return top in below | words.MARKS | answers
    if top in below | words.OPEN:
        return True
    below = below - words.OPEN - ({"v"} if below & {"+", "-"} else set())
    if all(map(words.NUMBER.fullmatch, {top} | below)):
        return True
    spelt_alike = top in answers or any((len(top) == 1) == (len(one) == 1) for one in below)
    return bool(words.style_of({top} | below)) and spelt_alike


def _has_header(layout: Layout, row: int, reading: Reading) -> bool | None:
    """Whether a row is unlike those below it. None if that is too close to call."""
    sheet, mapped = layout.sheet, {words.word(value).casefold() for value in reading.map}
    top = [words.word(text).casefold() for text in sheet.row(row)[:_SAMPLE_COLUMNS]]
    if len(top) > 2 and words.is_running(top[top[0] == "" :]):
        return True
    if len(sheet.rows) == row + 1:
        return not set(top) & (words.ANSWERS | words.MARKS)
    body = slice(row + 1, row + _SAMPLE_ROWS)
    below = [
        {words.word(text).casefold() for text in set(sheet.column(at, body))}
        for at in range(len(top))
    ]
    if any(one in words.NAME_HEADERS - held for one, held in zip(top, below, strict=True)):
        return True
    most = max(2, len(sheet.rows[body]) // 2)
    few = [at for at, held in enumerate(below) if len(held - mapped) <= most]
    few = [at for at in few if top[at] or below[at] != {""}]
    roles = {one.casefold() for one in (reading.label, reading.weight) if isinstance(one, str)}
    if any(top[at] in words.LABEL_HEADERS - below[at] for at in few) or any(
        one in roles - held and not one.isdigit() for one, held in zip(top, below, strict=True)
    ):
        return True
    known = words.ANSWERS | words.MARKS | mapped | {""}
    voters = [at for at in few if below[at] & known] or few
    answers = set[str]().union(*(below[at] for at in voters))
    fitting = sum(top[at] in mapped or _fits(top[at], below[at] - mapped, answers) for at in voters)
    return None if voters and 2 * fitting == len(voters) else 2 * fitting <= len(voters)


def _by_name(layout: Layout, names: list[str], wanted: str) -> dict[str, str]:
    """In long form, the lines of one hypothesis or test repeat its label, weight or cost."""
    values: dict[str, str] = {}
    cells = zip(names, layout.sheet.column(layout.find_one(wanted)), strict=True)
    for at, (name, text) in enumerate(cells):
        if text and words.word(values.setdefault(name, text)) != words.word(text):
            raise InputError(f"{layout.sheet.row_place(at)}: {name} has two values of {wanted}")
    return values


def _widened(layout: Layout, reading: Reading) -> Layout:
    """From a line for each hypothesis and test. A pair that has no line is blank."""
    if len(chosen := str(reading.long).split(",")) not in (2, 3):
        raise InputError(f"long={reading.long}: name the columns as HYPOTHESIS,TEST[,ANSWER]")
    names, tests, *answers = (layout.sheet.column(layout.find(one)[0]) for one in chosen)
    rows: dict[str, dict[str, str]] = {}
    for at, (name, test) in enumerate(zip(names, tests, strict=True)):
        answer = answers[0][at] if answers else "x"
        if not (name and test):
            raise InputError(f"{layout.sheet.row_place(at)} lacks its hypothesis or its test")
        if words.word(rows.setdefault(name, {}).setdefault(test, answer)) != words.word(answer):
            raise InputError(f"{layout.sheet.row_place(at)}: {name} has two answers to {test}")
    titles = list(dict.fromkeys(tests))
    check_size(len(rows), len(titles))
    for role in (one for one in (reading.label, reading.weight) if isinstance(one, str)):
        if role in titles:
            raise InputError(f"{role} is both a column and a test")
        titles.append(role)
        for name, text in _by_name(layout, names, role).items():
            rows[name][role] = text
    lines = ([name, *(row.get(test, "") for test in titles)] for name, row in rows.items())
    wide = Layout(gather(enumerate(lines, 1))[0], [chosen[0], *titles], layout.notes)
    if isinstance(reading.cost, str):
        costs = _by_name(layout, tests, reading.cost)
        wide.costs = [costs.get(title, "") for title in wide.titles]
    return wide
