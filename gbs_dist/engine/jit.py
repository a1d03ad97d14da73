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

_Function = TypeVar("_Function", bound=Callable[..., Any])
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
        # numba's own second choice is beside the source, where it would serve stale kernels.
        folder = Path(tempfile.mkdtemp(prefix="gbs_dist-"))
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        os.environ["GBS_DIST_CACHE"] = str(folder)  # so that local workers share it
        (folder := folder / name).mkdir()
    return folder


def kernel(function: _Function) -> _Function:
    """A function that Python calls. Its machine code, callees included, is cached on disk."""
    # numba reads the folder when it decorates, so other users of numba keep their own.
    theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(cache_folder())
    try:
        return cast(_Function, numba.njit(cache=True, nogil=True, **_OPTIONS)(function))
    finally:
        numba.config.CACHE_DIR = theirs


def inner(function: _Function) -> _Function:
    """A function that kernels call. Called from Python, it runs as plain Python."""
    return cast(_Function, register_jitable(**_INNER)(function))


def inline(function: _Function) -> _Function:
    """Like `inner`, for a function so small or hot that the call would cost more than it."""
    return cast(_Function, register_jitable(forceinline=True, **_INNER)(function))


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
