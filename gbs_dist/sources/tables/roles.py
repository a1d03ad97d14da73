"""What each column of a table is for: the names, a test, or a test for each of its values."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from functools import cache

import numpy as np

from gbs_dist.errors import InputError
from gbs_dist.problem import Problem, check_size
from gbs_dist.sources.tables import words
from gbs_dist.sources.tables.columns import NEARLY_ALL, Column
from gbs_dist.sources.tables.layout import Layout
from gbs_dist.sources.tables.reading import ALL, Doubt, Reading


class Roles:
    def __init__(self, layout: Layout, reading: Reading, names_first: bool) -> None:
        self._layout, self._reading, self._notes = layout, reading, list(layout.notes)
        self._rows = len(layout.sheet.rows)
        columns, ignored = list(self._read_columns()), self._chosen(reading.ignore)
        named = {0} if names_first else self._chosen([reading.name] if reading.name else [])
        self._categorical = self._chosen(reading.categorical)
        self._notes += [f"{one.label}: ignored" for one in columns if one.at in ignored - named]
        self._names = next((one for one in columns if one.at in named), None)
        columns = [one for one in columns if one.at not in ignored | named]
        styles = (words.style_of(one.folded) for one in columns if len(one.folded) > 1)
        self._in_use = {style for style in styles if style}
        self._yes = {
            one.at: yes
            for one in columns
            if one.at not in self._categorical and (yes := one.yes_values(self._in_use)) is not None
        }
        self._tests = [one for one in columns if not self._labels_rows(one)]
        self._others = [one for one in self._tests if one.at not in self._yes]
        if ALL in reading.categorical:
            self._categorical |= {one.at for one in self._others}

    def _chosen(self, wanted: Sequence[str]) -> set[int]:
        titles = self._layout.titles
        listed = (str(one) for one in wanted if one != ALL or ALL in titles)
        return {at for one in listed for at in self._layout.find(one)}

    def _read_columns(self) -> Iterator[Column]:
        sheet, titles, exact = self._layout.sheet, self._layout.titles, self._reading.exact
        word, uses = cache(words.word), Counter(title.casefold() for title in titles)
        meanings = {word(str(a).strip()): word(str(b)) for a, b in self._reading.map.items()}
        as_written = self._chosen(exact)
        for at, title in enumerate(titles):
            times = np.bincount(sheet.codes(slice(None), at))
            if len(times) == 1 and not title:
                continue
            is_handle = (
                title.isprintable() and uses[title.casefold()] == 1 and title not in ("", ALL)
            )
            handle = title if is_handle else str(sheet.column_number(at))
            column = Column(sheet, at, title, handle, {}, Counter(), {}, at in as_written)
            for code in np.flatnonzero(times).tolist():
                text = sheet.texts[code]
                meaning = meanings.get(word(text))
                if meaning in ("yes", "no"):
                    value, column.mapped[word(text)] = word(text), meaning == "yes"
                else:
                    value = meaning or (text if column.is_exact else word(text))
                    column.counts[value] += int(times[code])
                column.value_of[code] = value
            yield column

    def _labels_rows(self, column: Column) -> bool:
        """Whether it holds row numbers or the names. The first that could name the rows does."""
        header, distinct = column.title.casefold(), len(column.counts) / self._rows
        headed = column.at == 0 and header in words.NAME_HEADERS
        if column.at in self._categorical or (column.at in self._yes and not headed):
            return False
        if distinct == 1 and column.is_numeric and not _role_in(header) and column.at < 2:
            numbers = map(words.word, column.sheet.column(column.at))
            if words.is_running(list(numbers)) and not (headed and self._reading.long):
                self._notes.append(f"{column.label}: row numbers, not a test")
                return True
        least = 1 if _role_in(header) else 0.7 if headed else NEARLY_ALL
        is_text = not (column.is_numeric or column.folded <= words.ANSWERS | words.OPEN | {""})
        if self._names is None and distinct >= least and (headed or is_text):
            self._names = column
        return self._names is column

    def doubts(self, empty_lines: list[int]) -> list[Doubt]:
        """Those about whole rows come alone, since such a row casts doubt on every column."""
        if whole := list(self._odd_rows()) or list(self._odd_layout()):
            return whole
        doubts = [doubt for column in self._tests for doubt in self._doubts_about(column)]
        spelt = any(one.folded - words.MARKS - {""} for one in self._tests)
        if empty_lines and not (self._names or doubts) and (not spelt or "" in self._reading.map):
            cause = "it is empty, and may be a hypothesis with no marks: delete it, or add names"
            return [Doubt(f"line {empty_lines[0]}", cause)]
        return doubts

    def _odd_rows(self) -> Iterator[Doubt]:
        """A row of totals, units or costs goes by its name, or is the one stray of many columns."""
        sheet, strays = self._layout.sheet, defaultdict[int, list[str]](list)
        for column in self._others:
            odd = column.strays(self._in_use)
            if len(odd) == 1 == column.counts[odd[0]] and odd[0] and not words.ERROR.match(odd[0]):
                strays[int(column.holds({odd[0]}).argmax())].append(column.written(odd[0]))
        rows = {row for row in strays if len(strays[row]) >= max(2, len(self._tests) / 2)}
        naming = self._names or next(iter(self._others), None)
        names = sheet.column(naming.at) if naming else [""] * self._rows
        if naming and not naming.is_exact:
            once = {one for one in naming.counts if naming.counts[one] == 1} & words.SUMMARY_ROWS
            rows |= set(np.flatnonzero(naming.holds(once)).tolist())
        for row in sorted(rows):
            name, cells = names[row], ", ".join(map(repr, filter(None, sheet.row(row)[:6])))
            is_summary = name.casefold() in words.SUMMARY_ROWS
            kind = (
                f"{name.casefold().rstrip('s')}s" if is_summary else "totals, units, costs or notes"
            )
            unique = name.isprintable() and not name.isdigit() and names.count(name) == 1
            skip = name if unique and naming and naming.at == 0 and name else sheet.row_number(row)
            keep = [("exact", naming.handle)] if is_summary and naming else []
            cause = f"it looks like a row of {kind} ({cells})"
            yield Doubt(sheet.row_place(row), cause, [("skip", str(skip)), *keep])

    def _odd_layout(self) -> Iterator[Doubt]:
        """Cells that hold the names of tests, where a table has their answers."""
        unsettled = [one for one in self._others if one.at not in self._categorical]
        pair = sorted(unsettled[:2], key=lambda one: -len(one.counts))
        if self._names is None and len(pair) == 2 and len(self._tests) <= 3:
            lines = set(zip(*(one.sheet.column(one.at) for one in pair), strict=True))
            if len(lines) == self._rows > len(pair[0].counts) and len(pair[1].counts) > 1:
                answer = [one for one in self._tests if one not in pair and len(one.counts) > 1]
                long = ("long", ",".join(one.handle for one in pair + answer))
                cause = "this may be long form, with a line for each hypothesis and test"
                place = f"{pair[0].label} and {pair[1].label}"
                yield Doubt(place, cause, [long, ("categorical", ALL)])
        lists = [
            one for one in unsettled if not one.is_numeric and not one.strays({*words.STYLES})[1:]
        ]
        lists = [one for one in lists if not one.folded & (words.ANSWERS | words.MARKS)]
        if len(lists) > 1 and len({re.sub(r"[\W\d_]", "", one.title) for one in lists}) == 1:
            cells = zip(*(one.sheet.column(one.at) for one in lists), strict=True)
            rows = [list(filter(None, row)) for row in cells]
            shared = lists[0].folded & lists[1].folded - {""}
            if shared and all(len(set(row)) == len(row) for row in rows):
                cause = (
                    "each row seems to list its signs. That layout is not read: save a line for "
                )
                cause += "each hypothesis and sign, which is long form"
                yield Doubt(", ".join(one.label for one in lists), cause)

    def _doubts_about(self, column: Column) -> Iterator[Doubt]:
        header, is_chosen = column.title.casefold(), column.at in self._categorical
        values = f"its values ({column.sample(column.counts)})"
        for value in [] if column.is_exact else filter(words.ERROR.fullmatch, column.counts):
            uncomputed = value.upper() == words.UNCOMPUTED
            what = (
                "stands for a formula with no stored value" if uncomputed else "is an error value"
            )
            yield column.doubt_at(value, f"{what}: correct it", "ignore")
            return
        if column.at in self._yes:
            if header in words.LABEL_HEADERS:
                yield column.doubt("it may be the diagnosis, not a test", "ignore", "categorical")
        elif is_chosen:
            yield from self._open_cells(column)
            yield from column.slips()
        elif role := _role_in(header):
            naming = ["name"] * (role == "the diagnosis" and self._names is None)
            yield column.doubt(f"{values} may be {role}", *naming, "ignore", "categorical")
        elif strays := column.strays(self._in_use):
            yield from (self._stray(column, value) for value in strays[:5])
            yield from self._open_cells(column)
        elif column.open_values():
            yield from self._open_cells(column)
        elif len(column.counts) >= NEARLY_ALL * self._rows > 2:
            cause = f"nearly every row has its own value ({column.sample(column.counts)})"
            yield column.doubt(cause, *["name"] * (self._names is None), "ignore", "categorical")
        elif column.is_numeric and not all(map(words.WHOLE_NUMBER.fullmatch, column.counts)):
            yield column.doubt(f"{values} may be weights or readings", "ignore", "categorical")
        elif len(column.counts) == 1:
            yield column.doubt(f"{values} may be a remark", "ignore", "categorical")
        elif self._names is None:
            cause = f"no column names the rows, so {values} may be diagnoses, weights or answers"
            yield column.doubt(cause, "categorical", "name", "ignore")
        else:
            yield from column.slips()

    def _open_cells(self, column: Column) -> Iterator[Doubt]:
        for value in column.open_values():
            cause = "leaves the answer open, and such cells are not read"
            yield column.doubt_at(value, cause, "ignore", "exact")

    def _stray(self, column: Column, value: str) -> Doubt:
        cause, spelt = "is not clearly yes or no", sorted(column.folded & words.ANSWERS)
        if value and column.is_numeric:
            return column.doubt_at(value, cause, "categorical", "ignore")
        if not (spelt or column.mapped or column.folded & words.MARKS):
            return column.doubt_at(value, "may be a value or a gap", "ignore", "categorical")
        slips = get_close_matches(value, [one for one in spelt if one != value], 1)
        guesses = [("map", (value, one)) for one in dict.fromkeys([*slips, "no", "yes"])]
        return column.doubt_at(value, cause, *guesses, "ignore")

    def problem(self) -> Problem:
        tests: list[tuple[str, Column, set[str]]] = []
        for column in self._tests:
            if column.at in self._yes:
                tests.append((column.label, column, self._yes[column.at]))
            else:
                tests += self._categories(column)
        if not tests:
            raise InputError("the table has no column of answers")
        check_size(self._rows, len(tests))
        packed = np.zeros(((len(tests) + 7) // 8, self._rows), np.uint8)
        for test, (_, column, yes) in enumerate(tests):
            packed[test >> 3] |= column.holds(yes).view(np.uint8) << (test & 7)
        names, titles = self._row_names(), [title for title, *_ in tests]
        return Problem.from_packed(packed.T, len(tests), names, titles, self._notes + self._marks())

    def _categories(self, column: Column) -> list[tuple[str, Column, set[str]]]:
        values = sorted({*column.value_of.values()}, key=lambda v: (len(v) * v.isdigit(), v))
        values = values[:1] if len(values) == 2 else values
        check_size(self._rows, len(values))
        shown = {one: column.sheet.texts[code] for code, one in reversed(column.value_of.items())}
        listed = ", ".join(shown[one] or "blank" for one in values[:12]) + ", ..." * (
            len(values) > 12
        )
        how = "a yes/no question for each of" if len(values) > 1 else "one question, whether it is"
        self._notes.append(f"{column.label}: {how} {listed}")
        return [(f"{column.label}={shown[one] or 'blank'}", column, {one}) for one in values]

    def _row_names(self) -> list[str] | None:
        if self._names is None:
            return None
        self._notes.append(f"{self._names.label}: the names of the hypotheses")
        texts = self._layout.sheet.column(self._names.at)
        names = [text or f"row {row}" for row, text in enumerate(texts, 1)]
        if repeated := [name for name, times in Counter(names).items() if times > 1]:
            self._notes.append(f"repeated names get a number, such as {repeated[0]} #2")
        return names

    def _marks(self) -> list[str]:
        marked = [one for one in self._tests if one.at in self._yes and "" in one.counts]
        marks = " or ".join(map(repr, sorted({m for one in marked for m in one.folded if m})))
        which = (
            ", ".join(one.label for one in marked) if len(marked) < 6 else f"{len(marked)} columns"
        )
        return [
            *[f"{which}: {marks or 'a mark'} is yes, and a blank is no"] * bool(marked),
            *(f"{one.label}: empty, so always no" for one in marked if len(one.value_of) == 1),
            *(f"{value!r}: read as {other}" for value, other in self._reading.map.items()),
        ]


def _role_in(header: str) -> str | None:
    """What a header says that its column is, if that is not a test."""
    held = set(re.findall(r"[^\W\d_]+", header))
    if held & words.WEIGHT_HEADERS:
        return "weights"
    return "the diagnosis" if {header, header.rpartition(" ")[2]} & words.LABEL_HEADERS else None
