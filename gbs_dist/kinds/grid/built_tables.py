"""The tables of a user's function, kept in a file and not in memory.

A cell is known by its table, and a job goes through its cells several times. The function may be
slow or random, so it is called only once for each. The same file travels to a cluster, and so
holds nothing but data: for each cell, a msgpack object that describes it, and one with its table.
"""

from __future__ import annotations

import os
import tempfile
import weakref
import zlib
from array import array
from collections.abc import Iterator
from dataclasses import dataclass, fields, replace
from fractions import Fraction
from itertools import product
from math import prod
from pathlib import Path
from typing import Any, BinaryIO

import msgpack
import numpy as np

from gbs_dist.errors import FunctionError, InputError, NoProblemError
from gbs_dist.kinds.grid.axes import Axes
from gbs_dist.problem import Numbered, Origin, Problem
from gbs_dist.rules import Rule
from gbs_dist.sources.functions import FunctionFamily
from gbs_dist.sources.parameters import Value, family_label, stored_parameters
from gbs_dist.sources.source import RuledSource, TableSource
from gbs_dist.work import Document


def _encoded(thing: object) -> Document:
    """The parts of a Problem that msgpack lacks."""
    if isinstance(thing, np.ndarray) and not thing.dtype.hasobject:
        return {"array": [thing.dtype.str, thing.shape, thing.tobytes()]}
    if isinstance(thing, Numbered):
        return {"numbered": [thing.template, thing.start]}
    if isinstance(thing, Fraction):
        return {"fraction": str(thing)}
    raise TypeError(f"it holds a {type(thing).__name__}, which cannot be stored")


def _decoded(stored: Document) -> object:
    match stored:
        case {"array": (dtype, shape, cells)}:
            return np.frombuffer(cells, dtype).reshape(shape).copy()
        case {"numbered": (template, start)}:
            return Numbered(template, start)
        case {"fraction": text}:
            return Fraction(text)
    return stored


def _packed(thing: object) -> bytes:
    return bytes(msgpack.packb(thing, default=_encoded, unicode_errors="surrogateescape"))


def _unpacked(data: bytes, **options: Any) -> Any:
    return msgpack.unpackb(data, use_list=False, unicode_errors="surrogateescape", **options)


@dataclass(frozen=True)
class _Stretch:
    """Some bytes of the file. Pickled for a worker, it becomes those bytes."""

    tables: BuiltTables
    start: int
    end: int

    def __bytes__(self) -> bytes:
        return self.tables.read(self.start, self.end)

    def __reduce__(self) -> tuple[type[bytes], tuple[bytes]]:
        return bytes, (bytes(self),)


@dataclass(frozen=True)
class BuiltSource:
    label: str
    membership: Document
    identity: str
    table: _Stretch | bytes
    shape: tuple[int, int] = (0, 0)
    skipped: str | None = None  # why, if the function gave no table
    failed: str | None = None
    rule_bits: int = 0

    @property
    def rules(self) -> Rule:
        return Rule(self.rule_bits)

    def size(self) -> tuple[int, int]:
        if self.skipped is not None:
            raise NoProblemError(self.skipped)
        if self.failed is not None:
            raise FunctionError(self.failed)
        return self.shape

    def build(self) -> Problem:
        self.size()
        stored = _unpacked(zlib.decompress(_unpacked(bytes(self.table))), object_hook=_decoded)
        family, parameters = self.membership["family"], self.membership["parameters"]
        return replace(Problem(**stored), origin=Origin(family, {}, parameters, built_in=False))


def _cell(
    family: FunctionFamily, arguments: dict[str, Value], defaults: dict[str, Value]
) -> tuple[Document, bytes]:
    """The fields of its BuiltSource, and its table."""
    label = family_label(family.name, values := arguments | defaults)
    membership = {"family": family.name, "parameters": stored_parameters(values)}
    described: Document = {"label": label, "membership": membership}
    try:
        problem = family.problem(arguments)
    except (NoProblemError, FunctionError) as error:
        status = "skipped" if isinstance(error, NoProblemError) else "failed"
        return described | {"identity": f"no table {label} {error!r}", status: str(error)}, b""
    identity = f"function's {TableSource(label, problem).identity}"
    table = _packed({one.name: getattr(problem, one.name) for one in fields(problem)})
    described |= {"identity": identity, "shape": (problem.n, problem.tests)}
    described["rule_bits"] = problem.rules.value
    return described, zlib.compress(table, 1)


class BuiltTables:
    """The cells of one grid. Each is built when it is first reached."""

    def __init__(
        self, file: BinaryIO, cells: int, to_build: Iterator[tuple[Document, bytes]]
    ) -> None:
        self._file, self._cells, self._to_build = file, cells, to_build
        self._places = array("q", [0])  # where each object of the file starts, and the last ends
        weakref.finalize(self, file.close)

    @classmethod
    def of(cls, family: FunctionFamily, axes: Axes) -> BuiltTables:
        defaults = family.defaults(axes)
        choices = (dict(zip(axes, choice, strict=True)) for choice in product(*axes.values()))
        to_build = (_cell(family, arguments, defaults) for arguments in choices)
        return cls(tempfile.TemporaryFile(), prod(map(len, axes.values())), to_build)

    @classmethod
    def in_file(cls, path: Path) -> BuiltTables:
        """One that holds what `as_bytes` gave."""
        file, places = path.open("rb"), array("q", [0])
        objects = msgpack.Unpacker(file, max_buffer_size=0, raw=True)
        places.extend(objects.tell() for _ in objects)
        tables = cls(file, len(places) // 2, iter(()))
        tables._places = places
        return tables

    def read(self, start: int, end: int) -> bytes:
        return os.pread(self._file.fileno(), end - start, start)

    def as_bytes(self) -> bytes:
        for _ in self:
            pass
        self._file.seek(0)
        return self._file.read()

    def _build_next(self) -> None:
        for part in map(_packed, next(self._to_build)):
            try:
                self._places.append(self._places[-1] + self._file.write(part))
                self._file.flush()
            except OSError as error:
                raise InputError(
                    f"cannot keep the function's tables in {tempfile.gettempdir()}: "
                    f"{error.strerror}. TMPDIR names another folder"
                ) from None

    def __len__(self) -> int:
        return self._cells

    def __iter__(self) -> Iterator[RuledSource]:
        for at in range(0, 2 * self._cells, 2):
            if at + 1 == len(self._places):
                self._build_next()
            start, middle, end = self._places[at : at + 3]
            described = _unpacked(self.read(start, middle))
            yield BuiltSource(table=_Stretch(self, middle, end), **described)
