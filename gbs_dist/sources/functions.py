"""A user's function as a family. It is only ever called in the process that was given it."""

from __future__ import annotations

import inspect
import os
import re
from collections.abc import Callable, Collection, Container, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import count
from typing import Any

from gbs_dist.errors import FunctionError, InputError, NoProblemError, unknown
from gbs_dist.problem import Problem
from gbs_dist.sources.families import FAMILIES
from gbs_dist.sources.parameters import Value, checked_value
from gbs_dist.sources.source import source_of
from gbs_dist.sources.tables.reading import Reading, UnclearTableError

Function = Callable[..., Any]
_BY_NAME = (inspect.Parameter.POSITIONAL_OR_KEYWORD, inspect.Parameter.KEYWORD_ONLY)


def _signature(function: Function) -> inspect.Signature:
    try:
        return inspect.signature(function)
    except (TypeError, ValueError):
        raise InputError(f"the parameters of {function!r} cannot be found out") from None


def check_no_clash(function: Function, job_keys: Container[str]) -> None:
    """Such a key would set the job's option, and the function would silently keep its default."""
    for name in _signature(function).parameters:
        if name in job_keys:
            raise InputError(f"{name} is a key of the job: rename that parameter of the function")


@dataclass(frozen=True)
class FunctionFamily:
    name: str
    function: Function

    def defaults(self, given: Collection[str]) -> dict[str, Value]:
        """The other parameters' values, where a result can hold them. Refuses a wrong name."""
        signature = _signature(self.function)
        listed = signature.parameters.values()
        named = {one.name: one.default for one in listed if one.kind in _BY_NAME}
        takes_any = any(one.kind is one.VAR_KEYWORD for one in listed)
        for key in given:
            if key not in named and not (takes_any and key.isidentifier()):
                raise unknown(f"{self.name} parameter", key, named)
        try:
            signature.bind(**dict.fromkeys(given))
        except TypeError as error:
            raise InputError(f"{self.name}: {error}") from None
        defaults = {}
        for key, default in named.items():
            if key not in given and default is not None:
                with suppress(InputError):
                    defaults[key] = checked_value(default)
        return defaults

    def problem(self, arguments: Mapping[str, Value]) -> Problem:
        """Raises NoProblemError if the cell is to be skipped, and otherwise only FunctionError."""
        try:
            table = self.function(**arguments)
        except NoProblemError:
            raise
        except Exception as error:  # one cell's fault must not end the others
            raise FunctionError(f"{self.name} raised {type(error).__name__}: {error}") from None
        try:
            if table is None or isinstance(table, str | os.PathLike):
                raise InputError(f"{table!r} is not an array, a data frame or a Problem")
            return source_of(table, Reading()).build()
        except NoProblemError:
            raise
        except UnclearTableError as error:  # its own advice is about options that a function lacks
            doubts = "; ".join(f"{doubt.place}: {doubt.cause}" for doubt in error.doubts)
            raise FunctionError(f"{self.name} returned an unclear table: {doubts}") from None
        except Exception as error:
            raise FunctionError(f"{self.name} returned no usable table: {error}") from None


class Functions:
    """Those of one job. Each gets a name of its own, or plots would join their problems."""

    def __init__(self) -> None:
        self._named: dict[str, Function] = {}

    def family(self, function: Function) -> FunctionFamily:
        inner = function.func if isinstance(function, partial) else function
        stem = re.sub(r"\W", "", str(getattr(inner, "__name__", type(inner).__name__))) or "family"
        if stem in FAMILIES:
            stem = f"own_{stem}"  # or its results would pass for the built-in family's
        names = (f"{stem}_{number}" if number > 1 else stem for number in count(1))
        name = next(name for name in names if self._named.get(name, function) == function)
        self._named[name] = function
        return FunctionFamily(name, function)
