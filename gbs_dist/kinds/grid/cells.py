"""The cells of a grid, listed without holding them all."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import product
from math import prod
from typing import Any

from gbs_dist.errors import InputError, unknown
from gbs_dist.jobs.files import JobFiles
from gbs_dist.jobs.job import Keys, Sources, validated
from gbs_dist.jobs.settings import DEFAULT_SECONDS, Settings, checked_noise
from gbs_dist.measures.measure import Witnesses
from gbs_dist.sources.families.family import rational
from gbs_dist.sources.source import FamilySource, Source, family_named, table_source
from gbs_dist.sources.tables.reading import Reading, UnclearTableError, as_job_keys, parse_map

MAX_GRID_CELLS = 10_000_000
_MAX_AXIS = 1_000_000


class _Noise(Keys):
    p: float | str
    delta: float | str


class _Shared(Keys):
    """Keys of the job, which each of its grids may override."""

    measures: list[str] | str | None = None
    time_limit: float = DEFAULT_SECONDS
    witnesses: Witnesses = "all"
    noise: dict[str, Any] | None = None


class _Job(_Shared):
    grid: list[dict[str, Any]]


class _Tables(Keys):
    table: list[str] | str
    name: str | int | None = None
    ignore: list[str | int] | str | int = []
    categorical: list[str | int] | str | int = []
    map: dict[str, str] | list[str] | str = {}
    transpose: bool = False
    header: bool | None = None
    sheet: str | None = None
    skip: list[str | int] | str | int = []
    exact: list[str | int] | str | int = []
    long: str | None = None


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _text(value: object) -> str:
    if not isinstance(value, str | int | float):
        raise InputError(f"{value!r} is not a number or text")
    return str(value).lower() if isinstance(value, bool) else str(value)


def _axis(key: str, given: Any) -> list[str]:
    """A value, a list of them, or an inclusive range, as the text that a source would have."""
    if not isinstance(given, dict):
        return [_text(value) for value in _listed(given)]
    for name in given:
        if name not in ("from", "to", "step"):
            raise unknown(f"key in the range of {key}", name, ("from", "to", "step"))
    try:
        start, end, step = (
            rational(_text({"step": 1, **given}[name])) for name in ("from", "to", "step")
        )
    except (KeyError, ValueError):
        raise InputError(f"the range of {key} needs numbers for from and to") from None
    if step <= 0 or end < start:
        raise InputError(f"the range of {key} is empty: it needs from <= to and step > 0")
    if (count := (end - start) // step + 1) > _MAX_AXIS:
        raise InputError(f"the range of {key} has more than the limit of {_MAX_AXIS:,} values")
    if start.denominator == step.denominator == 1:
        return list(map(str, range(int(start), int(end // 1) + 1, int(step))))
    return [str(Fraction(start + at * step)) for at in range(count)]


class _FamilyGrid:
    def __init__(self, keys: Mapping[str, Any], files: JobFiles) -> None:
        self._family = family = family_named(_text(keys["family"]))
        texts = {key: _axis(key, given) for key, given in keys.items() if key != "family"}
        for key, axis in texts.items():
            if not axis:
                raise InputError(f"{key} has no values")
        self._defaults = family.parse({key: axis[0] for key, axis in texts.items()}, files.locate)
        _check_cells(prod(map(len, texts.values())))
        self._axes = {
            key: [(text, family.parse_one(key, text, files.locate)) for text in axis]
            for key, axis in texts.items()
        }

    def __len__(self) -> int:
        return prod(map(len, self._axes.values()))

    def __iter__(self) -> Iterator[Source]:
        for choice in product(*self._axes.values()):
            pairs = list(zip(self._axes, choice, strict=True))
            given, values = ({key: pair[at] for key, pair in pairs} for at in (0, 1))
            yield FamilySource(self._family.name, given, self._defaults | values)


def _tables(keys: Mapping[str, Any], files: JobFiles) -> list[Source]:
    given = validated(_Tables, keys, _Shared.model_fields)
    options = given.model_dump(exclude={"table"})
    if not isinstance(given.map, dict):
        options["map"] = parse_map(_listed(given.map))
    names = [name for pattern in _listed(given.table) for name in files.matching(pattern)]
    try:
        return [table_source(files.locate(name), Reading(**options), name) for name in names]
    except UnclearTableError as error:
        keys_to_set = as_job_keys(error.options, error.reading)
        raise InputError(*error.explained(as_job_keys, keys_to_set)) from None


def _check_cells(cells: int) -> None:
    if cells > MAX_GRID_CELLS:
        raise InputError(f"{cells:,} cells are more than the limit of {MAX_GRID_CELLS:,}")


def _grid(keys: Mapping[str, Any], job: _Job, files: JobFiles) -> tuple[Sources, Settings]:
    overrides = {key: keys.get(key, getattr(job, key)) for key in _Shared.model_fields}
    shared = validated(_Shared, overrides)
    own = {key: value for key, value in keys.items() if key not in overrides}
    noise = None if shared.noise is None else checked_noise(**dict(validated(_Noise, shared.noise)))
    settings = Settings.checked(shared.measures, shared.time_limit, shared.witnesses, noise)
    if ("family" in own) == ("table" in own):
        raise InputError(f"it needs either family or table, and has: {', '.join(own) or 'no key'}")
    return _FamilyGrid(own, files) if "family" in own else _tables(own, files), settings


def grids_of(keys: Mapping[str, Any], files: JobFiles) -> list[tuple[Sources, Settings]]:
    job, grids = validated(_Job, keys), []
    for number, own in enumerate(job.grid, 1):
        try:
            grids.append(_grid(own, job, files))
        except InputError as error:
            raise InputError(f"grid {number}: {error.lines[0]}", *error.lines[1:]) from None
    if not grids:
        raise InputError("it has no [[grid]]")
    _check_cells(sum(len(sources) for sources, _ in grids))
    return grids
