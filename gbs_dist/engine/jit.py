"""The compile policy: how kernels are compiled.

Kernels allocate nothing. Python hands them their memory, so they run without reference
counting, and without the interpreter lock. Every word is an int64, since numba turns a mix of
uint64 and int64 into a float.
"""

from collections.abc import Callable
from functools import wraps
from inspect import isfunction
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba import types
from numba.extending import (
    models,
    overload,
    overload_method,
    register_jitable,
    register_model,
    typeof_impl,
)
from numpy.typing import NDArray

from gbs_dist.engine.kernel_cache import KernelCache
from gbs_dist.engine.linking import LinkedOnly

Words = NDArray[np.int64]
Floats = NDArray[np.float64]
Record = Any  # one element of a structured array: its fields are attributes inside a kernel

UNLIMITED = 1 << 60  # as a budget

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Class = TypeVar("_Class", bound=type)
_Constant = TypeVar("_Constant", int, bool)
_OPTIONS = {"_nrt": False, "error_model": "numpy"}
_INNER = {
    **_OPTIONS,
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
    "pipeline_class": LinkedOnly,
}


def kernel(function: _Function) -> _Function:
    """A function that Python calls. Its machine code, callees included, is cached on disk."""
    dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
    dispatcher._cache = KernelCache(function)
    return cast(_Function, dispatcher)


def inner(function: _Function) -> _Function:
    """A function that kernels call. Called from Python, it runs as plain Python."""
    return cast(_Function, register_jitable(**_INNER)(function))


def inline(function: _Function) -> _Function:
    """Like `inner`, for a function so small or hot that the call would cost more than it."""
    return cast(_Function, register_jitable(forceinline=True, **_INNER)(function))


def spliced(function: _Function) -> _Function:
    """Like `inline`, for a function that calls kernels, directly or not.

    numba copies its body into the caller before compiling. Compiled by itself, each such function
    would optimise all the kernels below it once more.
    """
    return cast(_Function, numba.njit(inline="always")(function))


@inline
def unliteral(constant: _Constant) -> _Constant:
    """For a kernel's call of another, which numba would compile again for each constant."""
    return constant


class _SpecialisedType(types.NamedTuple):  # type: ignore[misc]
    """The numba type of a `specialised` class. Other named tuples do not get its methods."""


register_model(_SpecialisedType)(models.TupleModel)
_method_names: set[str] = set()


def specialised(cls: _Class) -> _Class:
    """Let kernels call the methods of a named tuple. They are compiled for each class they get."""

    def type_of(value: Any, context: Any) -> Any:
        return _SpecialisedType([typeof_impl(field, context) for field in value], cls)

    def register(method: Any) -> None:
        @wraps(method)  # numba reads its parameters, which must be alike in every class
        def choose(kind: Any, *_: Any) -> Any:
            return getattr(kind.instance_class, method.__name__)

        options = {"forceinline": True, **_INNER}
        overload_method(_SpecialisedType, method.__name__, jit_options=options, strict=False)(
            choose
        )

    typeof_impl.register(cls)(type_of)
    for name, member in vars(cls).items():
        if isfunction(member) and not name.startswith("_") and name not in _method_names:
            _method_names.add(name)
            register(member)
    return cls


def compiled_as(plain: Callable[..., Any]) -> Callable[[_Function], _Function]:
    """Give kernels another body for a function whose own they cannot compile."""

    def register(function: _Function) -> _Function:
        options = {"forceinline": True, **_INNER}
        overload(plain, jit_options=options, strict=False)(lambda *_: function)
        return function

    return register
