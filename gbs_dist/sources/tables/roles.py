"""What each column of a table is for: the names, labels or weights, one test, or several."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from gbs_dist.errors import InputError
from gbs_dist.sources.tables import words
from gbs_dist.sources.tables.amounts import amounts
from gbs_dist.sources.tables.columns import NEARLY_ALL, Column
from gbs_dist.sources.tables.layout import Layout
from gbs_dist.sources.tables.reading import ALL, Reading


class Medium(NamedTuple):
    """What is known of a table from where it comes."""

    names_first: bool = False
    in_memory: bool = False  # so a blank stands for NaN or None
    points_may_group: bool = False  # thousands, as in a file with semicolons


class Roles:
    def __init__(self, layout: Layout, reading: Reading, medium: Medium) -> None:
        self.layout, self.reading, self._medium = layout, reading, medium
        self.notes, self.rows = list(layout.notes), len(layout.sheet.rows)
        label, weight = (
            {layout.find_one(one)} if isinstance(one, str) else set()
            for one in (reading.label, reading.weight)
        )
        self.categorical, self.multiway = map(self._chosen, (reading.categorical, reading.multiway))
        self._refuse_two_roles(
            label=label, weight=weight, categorical=self.categorical, multiway=self.multiway
        )
        named = self._chosen([reading.name] if reading.name else [])
        named = {0} if medium.names_first or reading.long else named
        columns, taken = list(self._read_columns(label | weight)), named | label | weight
        self.names, self.labels, self.weights = (
            next((one for one in columns if one.at in role), None)
            for role in (named, label, weight)
        )
        ignored = self._chosen(reading.ignore) - taken
        self.notes += [f"{one.label}: ignored" for one in columns if one.at in ignored]
        columns = [one for one in columns if one.at not in ignored and one.at not in taken]
        styles = (words.style_of(one.folded) for one in columns if len(one.folded) > 1)
        self.in_use = {style for style in styles if style}
        self.yes = {
            one.at: yes
            for one in columns
            if one.at not in self.categorical and (yes := one.yes_values(self.in_use)) is not None
        }
        self.tests = [one for one in columns if not self._names_rows(one)]
        self.others = [one for one in self.tests if one.at not in self.yes]
        rest = {one.at for one in self.others if not self.is_chosen(one)}
        self.categorical |= rest if ALL in reading.categorical else set()
        self.multiway |= rest if ALL in reading.multiway else set()

    def is_chosen(self, column: Column) -> bool:
        """Whether an option says how it is a test."""
        return column.at in self.categorical or column.at in self.multiway

    def amounts(self, texts: Sequence[str]) -> list[Fraction]:
        return amounts(texts, self.reading.decimal, self._medium.points_may_group)

    def _chosen(self, wanted: Sequence[str]) -> set[int]:
        listed = (str(one) for one in wanted if one != ALL or ALL in self.layout.titles)
        return {at for one in listed for at in self.layout.find(one)}

    def _refuse_two_roles(self, **roles: set[int]) -> None:
        if ALL in self.reading.categorical and ALL in self.reading.multiway:
            raise InputError("only one of categorical and multiway can take all")
        for first, second in combinations(roles, 2):
            for at in roles[first] & roles[second]:
                name = self.layout.titles[at] or f"column {self.layout.sheet.column_number(at)}"
                raise InputError(f"{name} cannot be both {first} and {second}")

    def _read_columns(self, without_answers: set[int]) -> Iterator[Column]:
        sheet, titles = self.layout.sheet, self.layout.titles
        word, uses = cache(words.word), Counter(title.casefold() for title in titles)
        meanings = {word(str(a).strip()): word(str(b)) for a, b in self.reading.map.items()}
        as_written = self._chosen(self.reading.exact)
        for at, title in enumerate(titles):
            times, has_answers = (
                np.bincount(sheet.codes(slice(None), at)),
                at not in without_answers,
            )
            if len(times) == 1 and not title and has_answers:
                continue
            is_handle = (
                title.isprintable() and uses[title.casefold()] == 1 and title not in ("", ALL)
            )
            number = str(sheet.column_number(at))
            handle = title if is_handle else "#" * (number in uses) + number
            column = Column(sheet, at, title, handle, at in as_written)
            for code in np.flatnonzero(times).tolist():
                text = sheet.texts[code]
                value, meaning = text if column.is_exact else word(text), meanings.get(word(text))
                if has_answers and meaning == words.ANY:
                    column.open[value] = set()
                elif has_answers and meaning in ("yes", "no"):
                    column.mapped.add(value := meaning)
                else:
                    value = (
                        meaning if meaning and meaning not in ("yes", "no", words.ANY) else value
                    )
                    column.counts[value] += int(times[code])
                column.value_of[code] = value
            if has_answers and not column.is_exact:
                column.set_open_cells_apart(self._medium.in_memory)
            yield column

    def _names_rows(self, column: Column) -> bool:
        """Whether it holds row numbers or the names. The first that could name the rows does."""
        header, role = column.title.casefold(), words.role_in(column.title)
        distinct = (len(column.counts) + len(column.open)) / self.rows
        headed = column.at == 0 and header in words.NAME_HEADERS
        if self.is_chosen(column) or (column.at in self.yes and not headed):
            return False
        if self._medium.in_memory and ALL in self.reading.multiway and (header or "0").isdigit():
            return False  # an array's columns are all meant
        if distinct == 1 and column.is_numeric and not role and column.at < 2:
            numbers = map(words.word, column.sheet.column(column.at))
            if words.is_running(list(numbers)) and not (headed and self.reading.long):
                self.notes.append(f"{column.label}: row numbers, not a test")
                return True
        least = 1 if role else 0.7 if headed else NEARLY_ALL
        is_text = not (column.is_numeric or column.folded <= words.ANSWERS | {""})
        if self.names is None and distinct >= least and (headed or is_text):
            self.names = column
        return self.names is column
