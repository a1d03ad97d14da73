"""What may be misread in a table whose columns have their roles, and the options that settle it."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from difflib import get_close_matches

import numpy as np

from gbs_dist.rules import MAX_ANSWERS
from gbs_dist.sources.tables import words
from gbs_dist.sources.tables.amounts import AmountError
from gbs_dist.sources.tables.columns import NEARLY_ALL, Column
from gbs_dist.sources.tables.reading import ALL, Doubt, Option
from gbs_dist.sources.tables.roles import Roles

_MOST_TOLD = 5  # values of one column
_MOST_LIKELY_ANSWERS = 12
_AS_TESTS = ("multiway", "categorical")
_DECIMAL_MARKS = [("decimal", ","), ("decimal", ".")]


def doubts_about(roles: Roles, empty_lines: list[int]) -> list[Doubt]:
    """Those about whole rows come alone, since such a row casts doubt on every column."""
    if whole := list(_odd_rows(roles)) or list(_odd_layout(roles)):
        return whole
    doubts = [doubt for column in roles.tests for doubt in _about_test(roles, column)]
    doubts += [*_about_labels(roles), *_about_weights(roles)]
    doubts = doubts or list(_about_costs(roles))  # only then is it known which columns need one
    spelt = any(one.folded - words.MARKS - {""} for one in roles.tests)
    named = roles.names or roles.labels or roles.weights
    if empty_lines and not (named or doubts) and (not spelt or "" in roles.reading.map):
        cause = "it is empty, and may be a hypothesis with no marks: delete it, or add names"
        return [Doubt(f"line {empty_lines[0]}", cause)]
    return doubts


def _are_amounts(roles: Roles, texts: Sequence[str]) -> bool:
    try:
        return bool(texts and roles.amounts(texts))
    except AmountError as error:
        return error.is_ambiguous


def _odd_rows(roles: Roles) -> Iterator[Doubt]:
    """A row of totals, units or costs goes by its name, or is the one stray of many columns."""
    sheet, strays = roles.layout.sheet, defaultdict[int, int](int)

    def may_be_costs(row: int) -> bool:
        cells = sheet.row(row)  # it is blank under labels and weights, which may not be known yet
        return _are_amounts(roles, [cells[one.at] for one in roles.tests if cells[one.at]])

    for column in roles.others:
        odd = column.strays(roles.in_use)
        if len(odd) == 1 == column.counts[odd[0]] and odd[0] and not words.ERROR.match(odd[0]):
            strays[int(column.holds({odd[0]}).argmax())] += 1
    rows = {row for row in strays if strays[row] >= max(2, len(roles.tests) / 2)}
    naming = roles.names or roles.labels or next(iter(roles.others), None)
    names, by_name = sheet.column(naming.at) if naming else [""] * roles.rows, set[int]()
    if naming and not naming.is_exact:
        once = {one for one in naming.counts if naming.counts[one] == 1}
        by_name = set(np.flatnonzero(naming.holds(once & words.SUMMARY_ROWS)).tolist())
        costly = np.flatnonzero(naming.holds(set(filter(words.COST_ROW.search, once))))
        if roles.others:  # or else its cells are all answers
            by_name |= set(filter(may_be_costs, costly[:_MOST_TOLD].tolist()))
    for row in sorted(rows | by_name):
        name, cells = names[row], ", ".join(map(repr, filter(None, sheet.row(row)[:6])))
        unique = name.isprintable() and not name.isdigit() and names.count(name) == 1
        handle = str(
            name if unique and naming and naming.at == 0 and name else sheet.row_number(row)
        )
        remedies, kind = [("skip", handle)], "totals, units, costs or notes"
        is_costs = bool(words.COST_ROW.search(name))
        if is_costs or name.casefold() in words.SUMMARY_ROWS:
            kind = "costs" if is_costs else f"{name.casefold().rstrip('s')}s"
        if "costs" in kind and roles.reading.cost is None and may_be_costs(row):
            remedies.insert(0 if is_costs else 1, ("cost", handle))
        remedies += [("exact", naming.handle)] if naming and row in by_name else []
        yield Doubt(sheet.row_place(row), f"it looks like a row of {kind} ({cells})", remedies)


def _odd_layout(roles: Roles) -> Iterator[Doubt]:
    """Cells that hold the names of tests, where a table has their answers."""
    unsettled = [one for one in roles.others if not roles.is_chosen(one)]
    pair = sorted(unsettled[:2], key=lambda one: -len(one.counts))
    if not (roles.names or roles.labels) and len(pair) == 2 and len(roles.tests) <= 3:
        lines = set(zip(*(one.sheet.column(one.at) for one in pair), strict=True))
        if len(lines) == roles.rows > len(pair[0].counts) and len(pair[1].counts) > 1:
            answer = [one for one in roles.tests if one not in pair and len(one.counts) > 1]
            long = ("long", ",".join(one.handle for one in pair + answer))
            cause = "this may be long form, with a line for each hypothesis and test"
            place = f"{pair[0].label} and {pair[1].label}"
            yield Doubt(place, cause, [long, *((key, ALL) for key in _AS_TESTS)])
    lists = [one for one in unsettled if not one.is_numeric and not one.strays({*words.STYLES})[1:]]
    lists = [one for one in lists if not one.folded & (words.ANSWERS | words.MARKS)]
    if len(lists) > 1 and len({re.sub(r"[\W\d_]", "", one.title) for one in lists}) == 1:
        cells = zip(*(one.sheet.column(one.at) for one in lists), strict=True)
        rows = [list(filter(None, row)) for row in cells]
        shared = lists[0].folded & lists[1].folded - {""}
        if shared and all(len(set(row)) == len(row) for row in rows):
            cause = "each row seems to list its signs. That layout is not read: save a line for "
            cause += "each hypothesis and sign, which is long form"
            yield Doubt(", ".join(one.label for one in lists), cause)


def _offered(roles: Roles, column: Column, *options: str) -> list[str]:
    """Those that can work. A column of very many values is more likely to be left out."""
    can_work = {
        "name": roles.names is None,
        "label": roles.reading.label is None and "" not in column.counts,
        "weight": roles.reading.weight is None
        and "weight" in options
        and _are_amounts(roles, column.sheet.column(column.at)),
        "multiway": len(column.counts) <= MAX_ANSWERS,
    }
    last = _AS_TESTS if _has_many_values(column) else ()
    working = (one for one in dict.fromkeys(options) if can_work.get(one, True))
    return sorted(working, key=last.__contains__)


def _about_test(roles: Roles, column: Column) -> Iterator[Doubt]:
    def doubt(cause: str, *options: str) -> Doubt:
        return column.doubt(cause, *_offered(roles, column, *options))

    role, values = words.role_in(column.title), f"its values ({column.sample(column.counts)})"
    for value in [] if column.is_exact else filter(words.ERROR.fullmatch, column.counts):
        uncomputed = value.upper() == words.UNCOMPUTED
        what = "stands for a formula with no stored value" if uncomputed else "is an error value"
        yield column.doubt_at(value, f"{what}: correct it", "ignore")
        return
    if column.at in roles.yes:
        if column.title.casefold() in words.LABEL_HEADERS and not roles.is_chosen(column):
            yield doubt("it may be the diagnosis, not a test", "label", "ignore", "multiway")
        elif "*" in column.open.keys() - roles.reading.map and not (
            roles.yes[column.at] or roles.in_use
        ):
            guesses = (("map", ("*", one)) for one in ("yes", words.ANY))
            yield column.doubt_at("*", "may be a mark or an open cell", *guesses)
    elif roles.is_chosen(column):
        if column.at in roles.multiway and "" in column.counts and not column.is_exact:
            yield _gap(roles, column, "exact")
        yield from list(_unclear_lists(column)) or column.slips()
    elif role == "label":
        likeliest = ["multiway"] * bool(column.open)  # a diagnosis is seldom left open
        cause = f"{values} may be the diagnosis"
        yield doubt(cause, *likeliest, "label", "name", "ignore", *_AS_TESTS)
    elif role:
        yield doubt(f"{values} may be weights", "weight", "ignore", *_AS_TESTS)
    elif strays := column.strays(roles.in_use):
        yield from (_stray(roles, column, value) for value in strays[:_MOST_TOLD])
    elif len(column.counts) >= NEARLY_ALL * roles.rows > 2:
        cause = f"nearly every row has its own value ({column.sample(column.counts)})"
        weight = ["weight"] * _is_alone(roles, column)
        yield doubt(cause, *weight * _has_fractions(column), "name", "ignore", *weight, *_AS_TESTS)
    elif _has_fractions(column):
        likeliest = ["weight"] * _is_alone(roles, column)
        yield doubt(
            f"{values} may be weights or readings", *likeliest, "ignore", "weight", *_AS_TESTS
        )
    elif len(column.counts) == 1:
        yield doubt(f"{values} may be a remark", "ignore", *_AS_TESTS)
    elif lists := list(_unclear_lists(column)):
        yield from lists
    elif roles.names is None:
        likeliest = ["label"] * (not column.is_numeric and _is_alone(roles, column))
        cause = f"no column names the rows, so {values} may be diagnoses, weights or answers"
        yield doubt(cause, *likeliest, *_AS_TESTS, "label", "weight", "name", "ignore")
    elif column.open and len(column.counts) > 2:
        cause = f"with open cells ({column.sample(column.open)}), {values} may be one question"
        yield doubt(f"{cause}, or a yes/no question each", *_AS_TESTS, "ignore")
    else:
        yield from column.slips()


def _has_many_values(column: Column) -> bool:
    return len(column.counts) - len(column.lists()) > _MOST_LIKELY_ANSWERS


def _has_fractions(column: Column) -> bool:
    return column.is_numeric and not all(map(words.WHOLE_NUMBER.fullmatch, column.counts))


def _is_alone(roles: Roles, column: Column) -> bool:
    """Whether no other column is as like the diagnoses, or the weights."""
    role = "weight" if column.is_numeric else "label"
    return not any(
        words.role_in(one.title) == role
        or (_has_fractions(one) if column.is_numeric else not one.is_numeric)
        for one in roles.others
        if one is not column
    )


def _unclear_lists(column: Column) -> Iterator[Doubt]:
    if len(lists := column.lists()) > _MOST_TOLD:
        cause = f"its values ({column.sample(lists)}) may each list several answers"
        yield column.doubt(cause, "ignore", "exact")
        return
    for value in lists:
        cause = "may list several answers, but not all of them stand alone"
        as_open = ("map", (column.written[value], words.ANY))
        yield column.doubt_at(value, cause, as_open, "exact", "ignore")


def _gap(roles: Roles, column: Column, as_value: str) -> Doubt:
    """A mapped blank is mapped in every column, also where it means no."""
    remedies: list[str | Option] = ["ignore", as_value]
    if not any("" in one.counts for one in roles.tests if one.at in roles.yes):
        is_remarks = 2 * column.counts[""] > roles.rows or _has_many_values(column)
        remedies.insert(is_remarks, ("map", ("", words.ANY)))
    return column.doubt_at("", "may be a value or a gap", *remedies)


def _stray(roles: Roles, column: Column, value: str) -> Doubt:
    cause, spelt = "is not clearly yes or no", sorted(column.folded & words.ANSWERS)
    if value and column.is_numeric:
        return column.doubt_at(value, cause, *_offered(roles, column, *_AS_TESTS, "ignore"))
    if not (spelt or column.mapped or column.folded & words.MARKS):
        return _gap(roles, column, "categorical")
    slips = get_close_matches(value, [one for one in spelt if one != value], 1)
    meanings = dict.fromkeys([*slips, *[words.ANY] * column.spells_no, "no", "yes", words.ANY])
    guesses = [("map", (value, one)) for one in meanings]
    return column.doubt_at(value, cause, *guesses, *["multiway"] * bool(value), "ignore")


def _skipping(column: Column, row: int, cause: str) -> Doubt:
    place = f"{column.label} ({column.sheet.row_place(row)})"
    return Doubt(place, cause, [("skip", str(column.sheet.row_number(row)))])


def _about_labels(roles: Roles) -> Iterator[Doubt]:
    if column := roles.labels:
        lacking = {one for one in column.counts if not one or words.ERROR.fullmatch(one)}
        for row in np.flatnonzero(column.holds(lacking)).tolist():
            yield _skipping(column, row, "it has no diagnosis")
        yield from column.slips()


def _about_weights(roles: Roles) -> Iterator[Doubt]:
    if column := roles.weights:
        try:
            roles.amounts(texts := column.sheet.column(column.at))
        except AmountError as error:
            for row in (at for at, text in enumerate(texts) if text == error.text):
                doubt = _skipping(column, row, str(error))
                yield doubt._replace(remedies=_DECIMAL_MARKS) if error.is_ambiguous else doubt


def _about_costs(roles: Roles) -> Iterator[Doubt]:
    if (costs := roles.layout.costs) and roles.tests:
        try:
            roles.amounts([costs[one.at] for one in roles.tests])
        except AmountError as error:
            for column in (one for one in roles.tests if costs[one.at] == error.text):
                remedies = _DECIMAL_MARKS if error.is_ambiguous else ["ignore"]
                yield column.doubt(f"as a cost, {error}", *remedies)
