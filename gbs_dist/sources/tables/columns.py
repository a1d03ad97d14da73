"""A column's values, and whether they can mean only one thing."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Set
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gbs_dist.sources.tables import words
from gbs_dist.sources.tables.reading import Doubt, Option
from gbs_dist.sources.tables.sheet import Sheet

NEARLY_ALL = 0.9
_SHOWN = 4
_MOST_COMPARED = 200  # values of a column that are compared with each other for a slip
_LONGEST_WORD = 40  # comparing two takes the product of their lengths


@dataclass
class Column:
    sheet: Sheet
    at: int
    title: str
    handle: str  # by which an option can name it
    is_exact: bool
    value_of: dict[int, str] = field(default_factory=dict)  # by code
    counts: Counter[str] = field(default_factory=Counter)  # of the values that are not below
    mapped: set[str] = field(default_factory=set)  # "yes" and "no", if values are mapped to them
    open: dict[str, set[str]] = field(default_factory=dict)  # each with its answers; none for any

    @property
    def label(self) -> str:
        return self.title or f"column {self.sheet.column_number(self.at)}"

    @property
    def folded(self) -> set[str]:
        return {value.casefold() for value in self.counts}

    @property
    def is_numeric(self) -> bool:
        return all(map(words.NUMBER.fullmatch, self.folded - {""}))

    @property
    def spells_no(self) -> bool:
        """Then a blank is not its way to say no."""
        return "no" in self.mapped or any(self.folded & no for _, no in words.STYLES)

    def set_open_cells_apart(self, gaps_are_open: bool) -> None:
        """They are a word such as ?, V among signs, and a/b."""
        unknown = words.OPEN | ({"v"} if self.folded & {"+", "-"} else set())
        if self.folded <= {"*", ""}:
            unknown -= {"*"}  # a mark
        if gaps_are_open and self.spells_no and words.style_of(self.folded - unknown - {""}):
            unknown |= {""}
        for value in [one for one in self.counts if one.casefold() in unknown and one != "Na"]:
            self.open[value] = set()
            del self.counts[value]
        for value, parts in self.lists().items():
            if parts <= self.counts.keys():
                self.open[value] = parts
            elif words.style_of({part.casefold() for part in parts}):
                self.open[value] = set()  # such as +/- where no cell is -
            if value in self.open:
                del self.counts[value]

    def lists(self) -> dict[str, set[str]]:
        """The values that have several parts, of which some stand alone too."""
        found = {}
        for value in [] if self.is_exact else filter(words.LIST_MARK.search, self.counts):
            parts = {words.word(part.strip()) for part in words.LIST_MARK.split(value)} - {""}
            if len(parts) > 1 and any(part in self.counts for part in parts):
                found[value] = parts
        return found

    def may_give(self, answers: Set[str]) -> set[str]:
        """The values of the cells that may give one of these."""
        return {*answers, *(one for one, own in self.open.items() if not own or own & answers)}

    def holds(self, values: Set[str]) -> NDArray[np.bool_]:
        wanted = np.zeros(max(self.value_of) + 1, bool)
        wanted[[code for code, value in self.value_of.items() if value in values]] = True
        return wanted[self.sheet.codes(slice(None), self.at)]

    @cached_property
    def written(self) -> dict[str, str]:
        """Each value as the file first spells it, unless it is only what others are mapped to."""
        spelt = {value: value for value in self.value_of.values()}
        for code, value in reversed(self.value_of.items()):
            if value in (text := self.sheet.texts[code], words.word(text)):
                spelt[value] = text
        return spelt

    @property
    def answers(self) -> list[str]:
        """Its definite values, in order."""
        return sorted({*self.counts, *self.mapped}, key=lambda one: (len(one) * one.isdigit(), one))

    def sample(self, values: Iterable[str]) -> str:
        listed = list(values)
        shown = [repr(self.written[one][:30]) if one else "a blank" for one in listed[:_SHOWN]]
        return ", ".join(shown + ["..."] * (len(listed) > _SHOWN))

    def doubt(self, cause: str, *remedies: str | Option) -> Doubt:
        """A remedy that is only an option's name takes this column."""
        options = [(one, self.handle) if isinstance(one, str) else one for one in remedies]
        printable = [one for one in options if "".join(one[1]).isprintable()]
        place = self.title if self.title == self.handle else f"column {self.handle.lstrip('#')}"
        return Doubt(place, cause, printable, self.handle)

    def doubt_at(self, value: str, cause: str, *remedies: str | Option) -> Doubt:
        place = self.sheet.row_place(int(self.holds({value}).argmax()))
        doubt = self.doubt(f"{self.sample([value])} {cause}", *remedies)
        return doubt._replace(place=f"{doubt.place} ({place})")

    def yes_values(self, in_use: Set[words.Style]) -> set[str] | None:
        """The values that mean yes, if it is a yes/no column.

        `in_use` holds the styles of the other columns. Where those spell out their noes, a blank
        beside the same yes is a missing value.
        """
        folded, marks = self.folded, self.folded - {""}
        if len(folded) == 1 < len(self.counts):
            return None  # such as the genotypes T and t
        if style := words.style_of(folded):
            yes = style[0]
        elif len(marks) <= 1 and marks <= words.MARKS and not any(marks <= s[0] for s in in_use):
            yes = frozenset(marks)
        else:
            return None
        return self.mapped & {"yes"} | {value for value in self.counts if value.casefold() in yes}

    def strays(self, in_use: Set[words.Style]) -> list[str]:
        """The values that keep it from being a yes/no column, if it is nearly one."""
        counts = self.counts
        for yes, no in words.STYLES:
            others = [value for value in counts if value.casefold() not in yes | no]
            mostly = 2 * sum(counts[value] for value in others) <= counts.total()
            both, spelt = self.folded & yes and self.folded & no, self.folded & (yes | no)
            if (yes, no) in in_use and spelt and (mostly or len(counts) == 2):
                return others
            is_code = "1" in yes and self.is_numeric  # such as states 0, 1 and 2
            if not is_code and (both or (mostly and any(len(one) > 1 for one in spelt))):
                return others
        marks = words.MARKS - words.ANSWERS
        if self.mapped or (self.folded & marks and (len(counts) == 2 or "" in counts)):
            return [value for value in counts if value and value.casefold() not in marks]
        return [""] * ("" in counts)

    def slips(self) -> Iterator[Doubt]:
        """Values that may be one value, written in two ways."""
        seen: dict[str, str] = {}
        for value, count in [] if self.is_exact else self._commonest():
            # A sign, or a point between digits, is part of a value: A+ is not A-, nor 1.5 15.
            bare = re.sub(r"(?<!\d)[.,]|[.,](?!\d)|[\s_'\"`;:!?()]|(?<=\w)-(?=\D)", "", value)
            bare = unicodedata.normalize("NFKC", bare)
            similar = seen.get(bare.casefold())
            if (
                count == 1
                and 3 < len(value) <= _LONGEST_WORD
                and value.isalpha()
                and similar is None
            ):
                usual = [
                    one for one in seen.values() if one[:1] == value[0] and self.counts[one] > 1
                ]
                similar = next(iter(get_close_matches(value, usual, 1, 0.8)), None)
            if similar is None:
                seen[bare.casefold()] = value
                continue
            join, cause = ("map", (value, similar)), f"may be a slip for {self.sample([similar])}"
            is_code = value.casefold() == similar.casefold() and len(value) < 3
            yield self.doubt_at(value, cause, *(("exact", join) if is_code else (join, "exact")))

    def _commonest(self) -> list[tuple[str, int]]:
        ranked = sorted(self.counts.items(), key=lambda one: (-one[1], len(one[0])))
        return ranked[:_MOST_COMPARED]
