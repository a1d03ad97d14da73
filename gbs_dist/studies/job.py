"""Job files: read, check, and list their cells without holding them all."""

from __future__ import annotations

import os
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from math import prod
from pathlib import Path
from typing import Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from gbs_dist.census.scope import Scope
from gbs_dist.errors import InputError, unknown
from gbs_dist.measures.catalog import Witnesses, resolve
from gbs_dist.sources.family import rational, share
from gbs_dist.sources.files import read_text
from gbs_dist.sources.reading import Reading, parse_map
from gbs_dist.sources.source import FamilySource, Source, family_named, table_source
from gbs_dist.studies.chain import Chain
from gbs_dist.studies.job_files import JobFiles
from gbs_dist.studies.settings import CENSUS_SETTINGS, DEFAULT_SECONDS, Settings, checked_noise

MAX_CELLS = 10_000_000
_MAX_AXIS = 1_000_000

JobGiven = str | os.PathLike[str] | Mapping[str, Any]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class _Noise(_Strict):
    p: float | str
    delta: float | str


class _Shared(_Strict):
    """Keys of the job, which each of its grids may override."""

    measures: list[str] | str | None = None
    time_limit: float = DEFAULT_SECONDS
    witnesses: Witnesses = "all"
    noise: dict[str, Any] | None = None


class _Job(_Shared):
    kind: Literal["grid"] = "grid"
    grid: list[dict[str, Any]]


class _Hunt(_Strict):
    kind: Literal["hunt"]
    n: int
    tests: int
    objective: str
    evaluations: int = Field(gt=0, le=10**12)
    seed: int = Field(default=0, ge=0)
    chains: int = Field(default=8, gt=0, le=100_000)
    c: float | str = 0
    alpha: float | str = 0


class _Census(_Strict):
    kind: Literal["census"]
    tests: int | None = None
    hypotheses: int | None = None


class _Tables(_Strict):
    table: list[str] | str
    name: str | int | None = None
    ignore: list[str | int] | str | int = []
    categorical: list[str | int] | str | int = []
    map: dict[str, str] | list[str] | str = {}
    transpose: bool = False
    header: bool | None = None
    sheet: str | None = None


_Model = TypeVar("_Model", bound=_Strict)


def _validate(
    model: type[_Model], given: Mapping[str, Any], also_known: Sequence[str] = ()
) -> _Model:
    for key in given:
        if key not in model.model_fields:
            raise unknown("key", str(key), [*model.model_fields, *also_known])
    try:
        return model.model_validate(dict(given))
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"{fault['loc'][0]}: {fault['msg'].lower()}") from None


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
        self.cells = prod(map(len, texts.values()))
        _check_cells(self.cells)
        self._axes = {
            key: [(text, family.parse_one(key, text, files.locate)) for text in axis]
            for key, axis in texts.items()
        }

    def __iter__(self) -> Iterator[Source]:
        for choice in product(*self._axes.values()):
            pairs = list(zip(self._axes, choice, strict=True))
            given, values = ({key: pair[at] for key, pair in pairs} for at in (0, 1))
            yield FamilySource(self._family.name, given, self._defaults | values)


class _TableGrid:
    def __init__(self, keys: Mapping[str, Any], files: JobFiles) -> None:
        given = _validate(_Tables, keys, [*_Shared.model_fields])
        reading = Reading(
            None if given.name is None else str(given.name),
            tuple(map(str, _listed(given.ignore))),
            tuple(map(str, _listed(given.categorical))),
            given.map if isinstance(given.map, dict) else parse_map(_listed(given.map)),
            given.transpose,
            given.header,
            given.sheet,
        )
        self._sources = []
        for pattern in _listed(given.table):
            names = files.matching(pattern)
            self._sources += [table_source(files.locate(name), reading, name) for name in names]
        self.cells = len(self._sources)

    def __iter__(self) -> Iterator[Source]:
        return iter(self._sources)


class _Chains:
    def __init__(self, hunt: _Hunt) -> None:
        try:
            least = share(str(hunt.c)), share(str(hunt.alpha))
        except ValueError as error:
            raise InputError(f"c and alpha: {error}") from None
        self.cells = chains = min(hunt.chains, hunt.evaluations)
        each, extra = divmod(hunt.evaluations, chains)
        self._chains = [
            Chain(
                hunt.n, hunt.tests, hunt.objective, each + (at < extra), hunt.seed, at + 1, *least
            )
            for at in range(chains)
        ]

    def __iter__(self) -> Iterator[Source]:
        return iter(self._chains)


@dataclass(frozen=True)
class _OneCensus:
    scope: Scope
    cells = 1

    def __iter__(self) -> Iterator[Source]:
        yield self.scope


def _check_cells(cells: int) -> None:
    if cells > MAX_CELLS:
        raise InputError(f"{cells:,} cells are more than the limit of {MAX_CELLS:,}")


@dataclass(frozen=True)
class Job:
    grids: Sequence[tuple[_FamilyGrid | _TableGrid | _Chains | _OneCensus, Settings]]
    keys: dict[str, Any]  # as given
    files: JobFiles

    @property
    def kind(self) -> str:
        return str(self.keys.get("kind", "grid"))

    @property
    def measures(self) -> tuple[str, ...]:
        return resolve(name for _, settings in self.grids for name in settings.measures)

    @property
    def cells(self) -> int:
        return sum(grid.cells for grid, _ in self.grids)

    def __iter__(self) -> Iterator[tuple[Source, Settings]]:
        return ((source, settings) for grid, settings in self.grids for source in grid)


def _grid(
    keys: Mapping[str, Any], job: _Job, files: JobFiles
) -> tuple[_FamilyGrid | _TableGrid, Settings]:
    overrides = {key: keys.get(key, getattr(job, key)) for key in _Shared.model_fields}
    shared = _validate(_Shared, overrides)
    own = {key: value for key, value in keys.items() if key not in overrides}
    noise = None if shared.noise is None else checked_noise(**dict(_validate(_Noise, shared.noise)))
    settings = Settings.checked(shared.measures, shared.time_limit, shared.witnesses, noise)
    if ("family" in own) == ("table" in own):
        raise InputError(f"it needs either family or table, and has: {', '.join(own) or 'no key'}")
    return (_FamilyGrid if "family" in own else _TableGrid)(own, files), settings


def load_job(given: JobGiven, files: JobFiles | None = None) -> Job:
    """A job file, or a mapping with its keys, whose paths are relative to the current folder."""
    place, folder = "the job", Path()
    if not isinstance(given, Mapping):
        place, folder, text = os.fspath(given), Path(given).parent, read_text(Path(given))
    try:
        keys = dict(given) if isinstance(given, Mapping) else tomllib.loads(text)
        files, kind = files or JobFiles(folder), str(keys.get("kind", "grid"))
        if kind == "hunt":
            return Job(
                [(_Chains(_validate(_Hunt, keys)), Settings.checked(None, None, "all"))],
                keys,
                files,
            )
        if kind == "census":
            scope = Scope.named_in(dict(_validate(_Census, keys)))
            return Job([(_OneCensus(scope), CENSUS_SETTINGS)], keys, files)
        if kind != "grid":
            raise unknown("kind", kind, ("grid", "hunt", "census"))
        job, whole = _validate(_Job, keys), place
        grids = []
        for number, own in enumerate(job.grid, 1):
            place = f"{whole}, grid {number}"
            grids.append(_grid(own, job, files))
        place, loaded = whole, Job(grids, keys, files)
        if not grids:
            raise InputError("it has no [[grid]]")
        _check_cells(loaded.cells)
    except (InputError, tomllib.TOMLDecodeError, RecursionError) as error:
        hint = '. In a job, such options are keys of the grid, as in map = { u = "no" }' * (
            " --" in str(error)
        )
        raise InputError(f"{place}: {error}{hint}") from None
    return loaded
