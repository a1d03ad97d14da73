"""Which words mean yes and no, and whether a column is made of them."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Style(NamedTuple):
    yes: frozenset[str]
    no: frozenset[str]

    @property
    def words(self) -> frozenset[str]:
        return self.yes | self.no


STYLES = tuple(
    Style(frozenset(yes.split()), frozenset(no.split()))
    for yes, no in (("1", "0"), ("true t", "false f"), ("yes y", "no n"), ("+", "-"), ("1", "-1"))
)
NO_WORDS = frozenset().union(*(style.no for style in STYLES))
ANSWER_WORDS = frozenset().union(*(style.words for style in STYLES))
MARKS = frozenset(("x", "*", "✓", "✔"))
UNKNOWN = frozenset(("", "?", "??", "u", "na", "n/a", "#n/a", "<na>", "nan", "null", "unknown"))


def word(text: str) -> str:
    """A cell as it is compared: in any letter case, and 1.0 or +1 as 1."""
    text = text.strip().casefold().replace("\N{MINUS SIGN}", "-").replace("\N{EN DASH}", "-")
    number = re.fullmatch(r"\+?(-?\d+)(?:[.,]0{1,2}|\.0+)?", text)
    return number[1] if number else text


def is_running(words: Sequence[str]) -> bool:
    """Whether they count up from 0 or 1."""
    start = words[0] if words else ""
    return start in ("0", "1") and all(text == str(at) for at, text in enumerate(words, int(start)))


def style_of(words: set[str]) -> Style | None:
    return next((style for style in STYLES if words <= style.words), None)


def yes_words(words: set[str], in_use: set[Style], mapped: set[bool]) -> frozenset[str] | None:
    """The words of a column that mean yes, if it is a clean yes/no column.

    `in_use` holds the styles of the table's other columns. Where those spell out their noes, a
    blank beside the same yes is a missing value. A word that is `mapped` to no stands for a blank.
    """
    if style := style_of(words):
        return style.yes
    if "" not in words and mapped != {False}:
        return None
    marks = words - {""}
    missing = any(marks <= style.words for style in in_use)
    if len(marks) > 1 or missing or marks & (NO_WORDS | UNKNOWN):
        return None
    return frozenset(marks)


def strays(counts: Mapping[str, int], in_use: set[Style]) -> set[str]:
    """The values that keep a column from being read as yes/no or as categories, if any."""
    words, total = set(counts), sum(counts.values())
    for style in STYLES:
        others = words - style.words
        mostly = 2 * sum(counts.get(answer, 0) for answer in style.words) >= total
        both = words & style.yes and words & style.no
        few = len(others) <= 2 and bool(words & style.words)
        if (both and (mostly or few)) or (
            style in in_use and (mostly or (few and len(words) == 2))
        ):
            return others
    spelt_out = {one for one in words & ANSWER_WORDS if len(one) > 1 or not one.isalpha()}
    if spelt_out and (
        len(words) == 2 or 2 * sum(counts[one] for one in spelt_out if one.isalpha()) >= total
    ):
        return words - spelt_out or {min(words, key=counts.__getitem__)}
    if "" in words and len(words) > 2 and 2 * counts[""] >= total:  # marks of several kinds
        mark = max(words - {""}, key=counts.__getitem__)
        return words - {"", mark}
    return (words & UNKNOWN) - {""} or words & {""}
