"""The options that a cell and its workers take, checked once for the commands and the API."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from numbers import Integral, Real
from typing import get_args

from gbs_dist.errors import InputError, unknown
from gbs_dist.measures.catalog import names_in, offered, resolve
from gbs_dist.measures.measure import Noise, Witnesses
from gbs_dist.rules import Rule
from gbs_dist.sources.families.family import rational

DEFAULT_SECONDS = 60
DEFAULT_MEMORY_MIB = 1024
DEFAULT_RUNS, MAX_RUNS = 2000, 1_000_000
MAX_WORKERS = 100_000
_MOST_NOISE, _LEAST_DELTA = Fraction(499, 1000), Fraction(1, 10**18)
_OVERHEAD_MIB = 256  # Python, numba and Ray, before any search
_LEAST_SEARCH_MIB = 16


@dataclass(frozen=True)
class Settings:
    measures: tuple[str, ...]
    time_limit: float | None
    witnesses: Witnesses
    noise: Noise | None = None
    refines_tree: bool = False
    tree_seed: int | None = None
    named: tuple[str, ...] | None = None  # the measures and groups as given; None for `measures`

    @classmethod
    def checked(
        cls,
        measures: str | Iterable[str] | None,
        time_limit: float | None,
        witnesses: Witnesses,
        noise: Noise | None = None,
    ) -> Settings:
        if witnesses not in get_args(Witnesses):
            raise unknown("choice of witnesses", str(witnesses), get_args(Witnesses))
        named = () if measures is None else names_in(measures)
        wanted = resolve(named or None)
        if noise and "worst_max" not in wanted:
            wanted = ("worst_max", *wanted)
        return cls(wanted, checked_seconds(time_limit), witnesses, noise, named=named)

    def offered(self, rules: Rule) -> tuple[tuple[str, ...], dict[str, str]]:
        """The measures under these rules, and why others are left out. Refuses what was named."""
        if self.noise and rules:
            had = " and ".join(rules.words)
            raise InputError(f"noisy search needs plain rules, and this problem has {had}")
        return offered(self.measures, self.measures if self.named is None else self.named, rules)


def checked_seconds(time_limit: float | None) -> float | None:
    if time_limit is not None and not (isinstance(time_limit, Real) and time_limit > 0):
        raise InputError(f"the time limit must be a positive number of seconds, not {time_limit!r}")
    return None if time_limit is None or math.isinf(time_limit) else float(time_limit)


def checked_noise(p: object, delta: object) -> Noise:
    """Numbers are read as they are written, so 0.1 is one tenth."""
    try:
        noise = Noise(rational(str(p)), rational(str(delta)))
    except ValueError as error:
        raise InputError(f"p and delta: {error}") from None
    if not 0 <= noise.p <= _MOST_NOISE:
        raise InputError(f"p must lie from 0 to {float(_MOST_NOISE)}, not at {p}")
    if not _LEAST_DELTA <= noise.delta < 1:
        raise InputError(f"delta must be at least {float(_LEAST_DELTA)} and below 1, not {delta}")
    return noise


def check_workers(workers: int | None, address: str | None) -> None:
    if address and workers == 0:
        raise InputError("0 workers stays in this process, so it takes no address")
    if workers is not None and not (isinstance(workers, Integral) and 0 <= workers <= MAX_WORKERS):
        raise InputError(
            f"workers must be a whole number from 0 to {MAX_WORKERS:,}, not {workers!r}"
        )


def search_bytes(memory_mib: int) -> int:
    """What is left for the search, of a worker's memory."""
    least = _OVERHEAD_MIB + _LEAST_SEARCH_MIB
    if not (isinstance(memory_mib, Integral) and least <= memory_mib <= 1 << 19):
        raise InputError(f"memory must be from {least} to {1 << 19:,} MiB, not {memory_mib!r}")
    return (int(memory_mib) - _OVERHEAD_MIB) << 20
