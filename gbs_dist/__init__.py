"""Exactly how bad Generalized Binary Search can get, over every hypothesis and every tie-break."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gbs_dist.api import analyze, noisy, run
    from gbs_dist.bounds import Bounds
    from gbs_dist.errors import InputError, Interrupted, WorkerError
    from gbs_dist.output.folder import JobResult
    from gbs_dist.problem import Problem
    from gbs_dist.result import Result
    from gbs_dist.sources.source import families
    from gbs_dist.sources.tables import Reading
    from gbs_dist.verify.files import verify_results
    from gbs_dist.verify.results import Verification

__version__ = "0.1.0"

# Loaded on first use, so that commands which search nothing never import numba.
_HOMES = {
    "Bounds": "bounds",
    "InputError": "errors",
    "Interrupted": "errors",
    "JobResult": "output.folder",
    "Problem": "problem",
    "Reading": "sources.tables",
    "Result": "result",
    "Verification": "verify.results",
    "WorkerError": "errors",
    "analyze": "api",
    "families": "sources.source",
    "noisy": "api",
    "run": "api",
    "verify_results": "verify.files",
}
__all__ = [
    "Bounds",
    "InputError",
    "Interrupted",
    "JobResult",
    "Problem",
    "Reading",
    "Result",
    "Verification",
    "WorkerError",
    "analyze",
    "families",
    "noisy",
    "run",
    "verify_results",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'gbs_dist' has no attribute {name!r}")
    return getattr(import_module(f"gbs_dist.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
