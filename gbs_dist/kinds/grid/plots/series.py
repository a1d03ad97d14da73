"""Which cells of a family belong on one curve."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from gbs_dist.output.figures import parameter_name
from gbs_dist.output.lines import TABLE, Line
from gbs_dist.sources.parameters import Value, is_number, value_text
from gbs_dist.text import printable

HYPOTHESES = "n"  # as an x axis. A parameter of that name is parameter_n
MOST_IN_LEGEND = 8
_MOST_ON_A_SCALE = 100  # series that differ in one number, and so can share a scale of colours
_LONGEST_VALUE = 16

Setting = tuple[Value, ...]


def is_finite(value: Any) -> bool:
    """And small enough for an axis."""
    return is_number(value) and abs(value) < 1e300


def order(value: Value) -> tuple[bool, Any]:
    """Numbers first."""
    return (False, value) if is_number(value) else (True, value_text(value))


def short_text(value: Value) -> str:
    text = "none" if value is None else printable(value_text(value))
    return text if len(text) <= _LONGEST_VALUE else f"{text[:8]}…{text[-7:]}"


def setting_text(names: Iterable[str], setting: Iterable[Value]) -> str:
    pairs = zip(names, setting, strict=True)
    return ", ".join(f"{name}={short_text(value)}" for name, value in pairs if value is not None)


class Series(NamedTuple):
    """The cells of a family, by their setting of the parameters `names`."""

    names: list[str]
    cells: dict[Setting, list[tuple[float, Line]]]  # each with its x
    pooled: list[str]  # parameters that vary within a series, since there would be too many
    may_join: bool  # only one parameter varies within a series


@dataclass(frozen=True)
class FamilyCells:
    name: str
    lines: Sequence[Line]

    @cached_property
    def values(self) -> dict[str, set[Value]]:
        """Each parameter's, with None if some cell lacks it."""
        names = dict.fromkeys(name for line in self.lines for name in line.parameters)
        return {name: {line.parameters.get(name) for line in self.lines} for name in names}

    @cached_property
    def varying(self) -> list[str]:
        """Those with most values first, but a seed last: nothing grows with it."""
        names = (name for name, values in self.values.items() if len(values) > 1)
        return sorted(names, key=lambda name: (name == "seed", -len(self.values[name])))

    @property
    def title(self) -> str:
        fixed = {name: next(iter(one)) for name, one in self.values.items() if len(one) == 1}
        return ": ".join(filter(None, (self.name, setting_text(fixed, fixed.values()))))

    @cached_property
    def axes(self) -> dict[str, str]:
        """The parameters that can be the x axis, by the names that choose them."""
        return {
            parameter_name(name) if name == HYPOTHESES else name: name
            for name in self.varying
            if sum(map(is_finite, self.values[name])) > 1
        }

    def repeats_n(self, name: str) -> bool:
        return all(line.parameters.get(name) == line.n for line in self.lines)

    def _settings(self, names: Sequence[str]) -> list[Setting]:
        return [tuple(map(line.parameters.get, names)) for line in self.lines]

    def _steps_of_n(self, name: str) -> int:
        """How often n changes, when this parameter does and no other."""
        others = self._settings([other for other in self.varying if other != name])
        sizes = {(setting, line.n) for setting, line in zip(others, self.lines, strict=True)}
        return len(sizes) - len(set(others))

    def _drives_n(self) -> str | None:
        steps = {name: self._steps_of_n(name) for name in self.varying if name != "seed"}
        return max(steps, key=steps.__getitem__) if any(steps.values()) else None

    def _can_be_told_apart(self, names: Sequence[str], pooled: Sequence[str]) -> bool:
        settings = set(self._settings(names))
        if len(settings) <= MOST_IN_LEGEND:
            return True
        # On a scale all marks have one shape. Without lines to follow, they would hide each other.
        if pooled or len(names) > 1 or names[0] == "seed" or len(settings) > _MOST_ON_A_SCALE:
            return False
        return all(is_finite(value) for (value,) in settings)

    def series(self, x: str) -> Series:
        along = self._drives_n() if x == HYPOTHESES else self.axes[x]
        names, pooled = [name for name in self.varying if name != along], list[str]()
        while not self._can_be_told_apart(names, pooled):
            pooled.append(names.pop(-1 if names[-1] == "seed" else 0))
        names.sort(key=list(self.values).index)
        cells = defaultdict(list)
        for setting, line in zip(self._settings(names), self.lines, strict=True):
            place: Any = line.n if x == HYPOTHESES else line.parameters.get(self.axes[x])
            if is_finite(place):
                cells[setting].append((float(place), line))
        in_order = sorted(cells, key=lambda setting: tuple(map(order, setting)))
        across_tables = along == TABLE and self.lines[0].family is None
        may_join = along is not None and not (pooled or across_tables)
        return Series(names, {one: cells[one] for one in in_order}, pooled, may_join)


def families_of(lines: Iterable[Line]) -> list[FamilyCells]:
    """The largest first. Tables that belong to no family are shown together.

    Sums of costs never share an axis with numbers of questions.
    """
    groups = defaultdict(list)
    for line in lines:
        groups[(line.family or "table files") + " with costs" * ("costs" in line.rules)].append(
            line
        )
    families = [FamilyCells(name, some) for name, some in groups.items()]
    return sorted(families, key=lambda family: -len(family.lines))
