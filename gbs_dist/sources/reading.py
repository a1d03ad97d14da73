"""The options for reading a table."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from gbs_dist.errors import InputError
from gbs_dist.sources.answers import word


@dataclass(frozen=True)
class Reading:
    """How to read a table. A column is given by its header, or by its number from 1."""

    name: str | None = None  # the column that names the hypotheses
    ignore: Sequence[str] = ()
    categorical: Sequence[str] = ()  # columns that give one test for each value
    map: Mapping[str, str] = field(default_factory=dict)  # from a cell's value to "yes" or "no"
    transpose: bool = False  # hypotheses are the columns
    header: bool | None = None  # whether the first row is one; found out if None
    sheet: str | None = None  # of a workbook that has several

    @property
    def is_plain(self) -> bool:
        """Whether it says nothing about cells or columns."""
        return self.name is None and not (
            self.ignore or self.categorical or self.map or self.header
        )

    def mapped_words(self) -> dict[str, bool]:
        for value, meaning in self.map.items():
            if word(str(meaning)) not in ("yes", "no"):
                raise InputError(
                    f"--map {value}={meaning}: a value can only be mapped to yes or no"
                )
        return {word(str(value)): word(meaning) == "yes" for value, meaning in self.map.items()}


def parse_map(pairs: Sequence[str]) -> dict[str, str]:
    """From VALUE=yes and VALUE=no, as the command line gives them."""
    for pair in pairs:
        if "=" not in pair:
            raise InputError(f"--map {pair}: write VALUE=yes or VALUE=no")
    return {value: meaning for value, _, meaning in (pair.rpartition("=") for pair in pairs)}
