"""The compile policy: how kernels are compiled, and where they are cached.

Kernels allocate nothing. Python hands them their memory, so they run without reference
counting, and without the interpreter lock. Every word is an int64, since numba turns a mix of
uint64 and int64 into a float.
"""

import atexit
import fcntl
import hashlib
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.extending import overload, register_jitable
from numpy.typing import NDArray
from platformdirs import user_cache_path

Words = NDArray[np.int64]
Record = Any  # one element of a structured array: its fields are attributes inside a kernel

UNLIMITED = 1 << 60  # as a budget

_Function = TypeVar("_Function", bound=Callable[..., Any])
_Constant = TypeVar("_Constant", int, bool)
_OPTIONS = {"_nrt": False, "error_model": "numpy"}
_INNER = {**_OPTIONS, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}


@cache
def source_hash() -> str:
    digest = hashlib.sha256()
    for source in sorted(Path(__file__).parent.glob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:16]


@cache
def cache_folder() -> Path:
    """Named by all kernel sources, since numba misses edits to a callee in another file."""
    name = f"{source_hash()}-{numba.__version__}{'-checked' * bool(numba.config.BOUNDSCHECK)}"
    folder = Path(os.environ.get("GBS_DIST_CACHE") or user_cache_path("gbs_dist")) / name
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        folder = Path(tempfile.mkdtemp(prefix="gbs_dist-"))
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        os.environ["GBS_DIST_CACHE"] = str(folder)  # so that local workers share it
        (folder := folder / name).mkdir()
    return folder


class Locator:
    """Tells numba where a kernel is cached. Its own would go by the source's path and date, and so
    compile again for every copy of this package, such as the one that a job sends to a node.
    """

    def __init__(self, function: Any, path: str) -> None:
        self._line, self._py_file = function.__code__.co_firstlineno, path

    @classmethod
    def from_function(cls, function: Any, path: str) -> "Locator":
        return cls(function, path)

    def ensure_cache_path(self) -> None:
        cache_folder().mkdir(parents=True, exist_ok=True)

    def get_cache_path(self) -> str:
        return str(cache_folder())

    def get_source_stamp(self) -> str:
        return source_hash()

    def get_disambiguator(self) -> str:
        return str(self._line)


def kernel(function: _Function) -> _Function:
    """A function that Python calls. Its machine code, callees included, is cached on disk."""
    # numba reads the setting when it decorates, so other users of numba keep their own.
    theirs = numba.config.CACHE_LOCATOR_CLASSES
    numba.config.CACHE_LOCATOR_CLASSES = f"{__name__}.Locator"
    try:
        return cast(_Function, numba.njit(cache=True, nogil=True, **_OPTIONS)(function))
    finally:
        numba.config.CACHE_LOCATOR_CLASSES = theirs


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


def compiled_as(plain: Callable[..., Any]) -> Callable[[_Function], _Function]:
    """Give kernels another body for a function whose own they cannot compile."""

    def register(function: _Function) -> _Function:
        options = {"forceinline": True, **_INNER}
        overload(plain, jit_options=options, strict=False)(lambda *_: function)
        return function

    return register


@contextmanager
def one_process_at_a_time() -> Iterator[None]:
    """Of the processes on a machine, the first compiles and the others then load its work."""
    with (cache_folder() / "lock").open("a+") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


@contextmanager
def on_compile(notify: Callable[[], None]) -> Iterator[None]:
    """Call `notify` once, if a kernel has to be compiled rather than loaded."""
    waiting = [notify]

    class Listener(event.Listener):  # type: ignore[misc]
        def on_start(self, _: object) -> None:
            if waiting:
                waiting.pop()()

        def on_end(self, _: object) -> None:
            pass

    with event.install_listener("numba:compile", Listener()):
        yield
