"""Compiled kernels on disk.

numba's own cache goes by a source file's path and date. It would miss an edit to a callee in
another file, and compile again for each copy of this package, such as the one that a job sends to
a node. It also fails on a damaged file, and ignores a folder that it cannot write to.

Here each kernel, signature and kind of processor has one file, which starts with its checksum.
Reading takes no lock. A file that is missing or damaged is compiled again.
"""

import atexit
import fcntl
import hashlib
import os
import pickle
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps
from platformdirs import user_cache_path

ENGINE = Path(__file__).parent
_SPARE = "GBS_DIST_SPARE_CACHE"  # in the environment, so that local workers share it
_CHECKSUM_BYTES = 32
_listeners: list[Callable[[], None]] = []


@cache
def source_hash() -> str:
    """Of every file in which a kernel may lie."""
    digest = hashlib.sha256()
    for source in sorted(ENGINE.rglob("*.py")):
        digest.update(source.read_bytes())
    return digest.hexdigest()[:16]


def _name() -> str:
    checked = "-checked" * bool(numba.config.BOUNDSCHECK)
    return f"{source_hash()}-{numba.__version__}-{sys.implementation.cache_tag}{checked}"


def cache_folder() -> Path:
    return Path(os.environ.get("GBS_DIST_CACHE") or user_cache_path("gbs_dist")) / _name()


def _writable_folder() -> Path:
    """The cache's own, or else a private one that goes when this process ends."""
    try:
        cache_folder().mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=cache_folder()).close()
    except OSError:
        if _SPARE not in os.environ:
            os.environ[_SPARE] = tempfile.mkdtemp(prefix="gbs_dist-")
            atexit.register(shutil.rmtree, os.environ[_SPARE], ignore_errors=True)
        return Path(os.environ[_SPARE])
    return cache_folder()


def _read(name: str) -> bytes | None:
    for folder in (cache_folder(), os.environ.get(_SPARE, cache_folder())):
        with suppress(OSError):
            data = Path(folder, name).read_bytes()
            if hashlib.sha256(code := data[_CHECKSUM_BYTES:]).digest() == data[:_CHECKSUM_BYTES]:
                return code
    return None


class KernelCache(NullCache):  # type: ignore[misc]
    """numba calls `load_overload`, and if that gives None, compiles and calls `save_overload`."""

    def __init__(self, function: Any) -> None:
        if ENGINE not in Path(function.__code__.co_filename).parents:
            raise ImportError(f"{function.__name__} lies outside the files that name the cache")
        self._function, self._compiling = function, ExitStack()

    def _file_name(self, signature: Any, codegen: Any) -> str:
        key = f"{_name()} {self._function.__module__} {signature} {codegen.magic_tuple()}"
        return f"{self._function.__name__}-{hashlib.sha256(key.encode()).hexdigest()[:16]}"

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        name = self._file_name(signature, context.codegen())
        if (code := _read(name)) is None:
            while _listeners:
                _listeners.pop()()
            self._compiling.close()
            # One process compiles while the others wait. Without locks, they all compile.
            with suppress(OSError):
                lock = (_writable_folder() / f"{name}.lock").open("a+")
                fcntl.flock(self._compiling.enter_context(lock), fcntl.LOCK_EX)
            if (code := _read(name)) is None:
                return None
            self._compiling.close()
        return CompileResult._rebuild(context, *pickle.loads(code))

    def save_overload(self, signature: Any, compiled: Any) -> None:
        assert not compiled.library.has_dynamic_globals  # which are addresses in this process
        code = dumps(compiled._reduce())
        with self._compiling, suppress(OSError):  # on a full disk, the next run compiles again
            path = _writable_folder() / self._file_name(signature, compiled.codegen)
            path.write_bytes(hashlib.sha256(code).digest() + code)


@contextmanager
def on_compile(notify: Callable[[], None]) -> Iterator[None]:
    """Call `notify` once, if a kernel has to be compiled rather than loaded."""
    _listeners.append(notify)
    try:
        yield
    finally:
        with suppress(ValueError):
            _listeners.remove(notify)
