"""From a table that holds no doubt to its Problem, with notes on how it was read."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from gbs_dist.errors import InputError
from gbs_dist.problem import Problem, check_size
from gbs_dist.rules import MAX_ANSWERS, YES_NO
from gbs_dist.sources.tables.columns import Column
from gbs_dist.sources.tables.listed import listed_rules
from gbs_dist.sources.tables.roles import Roles
from gbs_dist.text import counted, some

SPLIT_COLUMN = ": a yes/no question for each of "  # by this note, the summary knows of one


class _Test(NamedTuple):
    name: str
    column: Column
    yes: set[str] | None  # the values that mean yes, unless each value is an answer

    @property
    def answers(self) -> Sequence[str]:
        return YES_NO if self.yes is not None else _shown(self.column, self.column.answers)

    def keeps(self, with_no: bool) -> list[set[str]]:
        """For each answer, the values of the cells that may give it."""
        column = self.column
        if self.yes is None:
            return [column.may_give({value}) for value in column.answers]
        no = [column.may_give(set(column.answers) - self.yes)] if with_no else []
        return [*no, column.may_give(self.yes)]


def problem_of(roles: Roles) -> Problem:
    notes, tests = list(roles.notes), list[_Test]()
    for column in roles.tests:
        tests += _tests_of(roles, column, notes)
    if not tests:
        raise InputError("the table has no column of answers")
    is_wide = any(test.yes is None or test.column.open for test in tests)
    answers = [test.answers for test in tests] if is_wide else None
    check_size(roles.rows, len(tests), max(map(len, answers)) if answers else 1)
    columns = sum(map(len, answers)) if answers else len(tests)
    packed = np.zeros(((columns + 7) // 8, roles.rows), np.uint8)
    cells = (test.column.holds(values) for test in tests for values in test.keeps(is_wide))
    for at, held in enumerate(cells):
        packed[at >> 3] |= held.view(np.uint8) << (at & 7)
    names = _row_names(roles, notes)
    rules = _rules(roles, names, tests, notes)
    notes += [*_marks(roles), *_open_cells(roles)]
    titles = [test.name for test in tests]
    return Problem.from_packed(packed.T, columns, names, titles, notes, answers=answers, **rules)


def _shown(column: Column, values: Sequence[str]) -> list[str]:
    return [column.written[one] or "blank" for one in values]


def _tests_of(roles: Roles, column: Column, notes: list[str]) -> list[_Test]:
    if column.at in roles.yes or not (values := column.answers):
        return [_Test(column.label, column, roles.yes.get(column.at, set()))]
    if column.at in roles.multiway:
        if len(values) > MAX_ANSWERS:
            count = f"{len(values):,} values"
            raise InputError(f"{column.label} has {count}: a test may have {MAX_ANSWERS} answers")
        notes.append(f"{column.label}: one question, answered {some(_shown(column, values))}")
        return [_Test(column.label, column, None)]
    values = values[:1] if len(values) == 2 else values
    check_size(roles.rows, len(values))
    shown = _shown(column, values)
    how = SPLIT_COLUMN if len(values) > 1 else ": one question, whether it is "
    notes.append(f"{column.label}{how}{some(shown)}")
    if column.open and len(values) > 1:
        notes.append(f"{column.label}: an open cell may say yes to several of these, or to none")
    pairs = zip(values, shown, strict=True)
    return [_Test(f"{column.label}={text}", column, {value}) for value, text in pairs]


def _row_names(roles: Roles, notes: list[str]) -> list[str] | None:
    if roles.names is None:
        return None
    notes.append(f"{roles.names.label}: the names of the hypotheses")
    texts = roles.layout.sheet.column(roles.names.at)
    names = [text or f"row {row}" for row, text in enumerate(texts, 1)]
    if repeated := [name for name, times in Counter(names).items() if times > 1]:
        notes.append(f"repeated names get a number, such as {repeated[0]} #2")
    return names


def _rules(
    roles: Roles, names: list[str] | None, tests: list[_Test], notes: list[str]
) -> dict[str, Any]:
    """Each of a column's yes/no questions has the column's cost."""
    sheet, titles = roles.layout.sheet, [one.label for one in roles.tests]
    rules = listed_rules(roles.reading, (roles.rows, len(titles)), names, titles)
    if column := roles.labels:
        codes = sheet.codes(slice(None), column.at).tolist()
        rules["labels"] = [column.written[column.value_of[code]] for code in codes]
        notes.append(f"{column.label}: {counted(len(column.counts), 'diagnosis', 'diagnoses')}")
    if column := roles.weights:
        rules["weights"] = roles.amounts(sheet.column(column.at))
        notes.append(f"{column.label}: the weights of the rows")
    if texts := roles.layout.costs:
        rules["costs"] = roles.amounts([texts[one.at] for one in roles.tests])
    if "costs" in rules:
        by_column = dict(zip((one.at for one in roles.tests), rules["costs"], strict=True))
        rules["costs"] = [by_column[test.column.at] for test in tests]
    return rules


def _which(columns: Sequence[Column]) -> str:
    return (
        ", ".join(one.label for one in columns) if len(columns) < 6 else f"{len(columns)} columns"
    )


def _marks(roles: Roles) -> list[str]:
    marked = [one for one in roles.tests if one.at in roles.yes and "" in one.counts]
    marks = " or ".join(map(repr, sorted({m for one in marked for m in one.folded if m})))
    return [
        *[f"{_which(marked)}: {marks or 'a mark'} is yes, and a blank is no"] * bool(marked),
        *(f"{one.label}: empty, so always no" for one in marked if len(one.value_of) == 1),
        *(f"{value!r}: read as {other}" for value, other in roles.reading.map.items()),
    ]


def _open_cells(roles: Roles) -> Iterator[str]:
    unknown = defaultdict[str, list[Column]](list)
    for column in roles.tests:
        for value in (one for one, answers in column.open.items() if not answers):
            unknown[column.sample([value])].append(column)
        if lists := [one for one, answers in column.open.items() if answers]:
            listed = column.sample(lists)
            yield f"{column.label}: an open cell may give any answer that it lists: {listed}"
    for value, columns in unknown.items():
        yield f"{_which(columns)}: {value} is an open cell, which may give any answer"
