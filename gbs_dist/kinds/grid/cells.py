"""The cells of a grid, listed without holding them all."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from math import prod
from typing import Any

from gbs_dist.errors import InputError
from gbs_dist.jobs.files import BUILT, JobFiles
from gbs_dist.jobs.job import Keys, Sources, validated
from gbs_dist.jobs.settings import DEFAULT_SECONDS, Settings, checked_noise
from gbs_dist.kinds.grid.axes import axes_of, check_cells
from gbs_dist.kinds.grid.built_tables import BuiltTables
from gbs_dist.measures.measure import Witnesses
from gbs_dist.sources.functions import Functions, check_no_clash
from gbs_dist.sources.parameters import checked_value, value_text
from gbs_dist.sources.source import (
    MIN_SPLIT,
    FamilySource,
    RuledSource,
    built,
    family_named,
    share_of,
    table_source,
    varied,
)
from gbs_dist.sources.tables.reading import Reading, UnclearTableError, as_job_keys, parse_pairs


class _Noise(Keys):
    p: float | str
    delta: float | str


class _Shared(Keys):
    """Keys of the job, which each of its grids may override."""

    measures: list[str] | str | None = None
    time_limit: float = DEFAULT_SECONDS
    witnesses: Witnesses = "all"
    noise: dict[str, Any] | None = None
    min_split: Any = None  # a value, a list or a range
    given: dict[str, Any] | list[str] | str = {}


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
    multiway: list[str | int] | str | int = []
    label: str | int | list[Any] | dict[str, Any] | None = None
    weight: str | int | list[Any] | dict[str, Any] | None = None
    cost: str | int | list[Any] | dict[str, Any] | None = None
    decimal: str | None = None


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


class _FamilyGrid:
    def __init__(self, keys: Mapping[str, Any], files: JobFiles) -> None:
        self._family = family = family_named(value_text(checked_value(keys["family"])))
        texts = {key: list(map(value_text, axis)) for key, axis in axes_of(keys).items()}
        self._defaults = family.parse({key: axis[0] for key, axis in texts.items()}, files.locate)
        self._axes = {
            key: [(text, family.parse_one(key, text, files.locate)) for text in axis]
            for key, axis in texts.items()
        }

    def __len__(self) -> int:
        return prod(map(len, self._axes.values()))

    def __iter__(self) -> Iterator[RuledSource]:
        for choice in product(*self._axes.values()):
            pairs = list(zip(self._axes, choice, strict=True))
            given, values = ({key: pair[at] for key, pair in pairs} for at in (0, 1))
            yield FamilySource(self._family.name, given, self._defaults | values)


@dataclass(frozen=True)
class _Varied:
    """Each of some sources, narrowed by the given answers, under each `min_split`."""

    sources: _FamilyGrid | BuiltTables | list[RuledSource]
    given: Mapping[str, Any]
    min_splits: Sequence[object]
    settings: Settings

    def __len__(self) -> int:
        return len(self.sources) * len(self.min_splits)

    def __iter__(self) -> Iterator[RuledSource]:
        """Raises InputError at one whose rules do not offer a measure that is named."""
        offered = cache(self.settings.offered)
        for whole in self.sources:
            for source in (varied(whole, self.given, share) for share in self.min_splits):
                try:
                    offered(source.rules)
                except InputError as error:
                    raise InputError(f"{source.label}: {error}") from None
                yield source


def _tables(keys: Mapping[str, Any], files: JobFiles) -> list[RuledSource]:
    given = validated(_Tables, keys, _Shared.model_fields)
    options = given.model_dump(exclude={"table"})
    names = [name for pattern in _listed(given.table) for name in files.matching(pattern)]
    try:
        return [table_source(files.locate(name), Reading(**options), name) for name in names]
    except UnclearTableError as error:
        keys_to_set = as_job_keys(error.options, error.reading)
        raise InputError(*error.explained(as_job_keys, keys_to_set)) from None


def _grid(
    keys: Mapping[str, Any], job: _Job, files: JobFiles, functions: Functions
) -> tuple[Sources, Settings]:
    overrides = {key: keys.get(key, getattr(job, key)) for key in _Shared.model_fields}
    own = {key: value for key, value in keys.items() if key not in overrides}
    if callable(family := own.get("family")):
        check_no_clash(family, keys.keys() & {*overrides, "table"})
    shared = validated(_Shared, overrides)
    noise = None if shared.noise is None else checked_noise(**dict(validated(_Noise, shared.noise)))
    settings = Settings.checked(shared.measures, shared.time_limit, shared.witnesses, noise)
    if ("family" in own) == ("table" in own):
        raise InputError(f"it needs either family or table, and has: {', '.join(own) or 'no key'}")
    given = parse_pairs("given", shared.given)
    min_splits = list(map(share_of, axes_of({MIN_SPLIT: shared.min_split})[MIN_SPLIT]))
    sources: _FamilyGrid | BuiltTables | list[RuledSource]
    if "table" in own:
        sources = _tables(own, files)
        for table in sources:  # a misspelt test is refused now
            built(varied(table, given, None))
    elif callable(family):
        sources = BuiltTables.of(functions.family(family), axes_of(own, keep_floats=True))
        files.send_instead(keys, sources.as_bytes)
    elif files.sealed and str(family).startswith(BUILT):
        sources = BuiltTables.in_file(files.locate(str(family)))
    else:
        sources = _FamilyGrid(own, files)
    return _Varied(sources, given, min_splits, settings), settings


def grids_of(keys: Mapping[str, Any], files: JobFiles) -> list[tuple[Sources, Settings]]:
    job, grids, functions = validated(_Job, keys), [], Functions()
    for number, own in enumerate(
        keys["grid"], 1
    ):  # not pydantic's copies: `files` knows them by id
        try:
            grids.append(_grid(own, job, files, functions))
        except InputError as error:
            raise InputError(f"grid {number}: {error.lines[0]}", *error.lines[1:]) from None
    if not grids:
        raise InputError("it has no [[grid]]")
    check_cells(sum(len(sources) for sources, _ in grids))
    return grids
