"""How many workers this machine holds.

In a container or a batch job, the system still reports the whole host's cores and memory. The true
limits are those of this process's cgroups, and of the cgroups above them.
"""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

_MEMBERSHIP, _CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
_RESERVED_BYTES = 1 << 30  # for local Ray and the command itself


def _cgroup_folders(controller: str) -> Iterator[Path]:
    """Some may not exist: a container often has its own cgroup mounted as the root."""
    with suppress(OSError):
        for line in _MEMBERSHIP.read_text().splitlines():
            _, controllers, place = line.split(":", 2)
            if not controllers or controller in controllers.split(","):  # version 2 names none
                root = _CGROUPS / controller if controllers else _CGROUPS
                own = PurePosixPath(place.lstrip("/"))
                yield from (root / group for group in (own, *own.parents))


def _limits(folder: Path, *names: str) -> list[int]:
    """The numbers in those files, or none if one is missing or sets no limit."""
    try:
        numbers = [int(word) for name in names for word in (folder / name).read_text().split()]
    except (OSError, ValueError):  # version 2 writes no limit as "max", and version 1 as -1
        return []
    return numbers if all(number > 0 for number in numbers) else []


def cores() -> int:
    found = (
        len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    )
    for folder in _cgroup_folders("cpu"):
        share = _limits(folder, "cpu.max") or _limits(
            folder, "cpu.cfs_quota_us", "cpu.cfs_period_us"
        )
        if share:
            quota, period = share
            found = min(found, max(1, quota // period))
    return found


def workers_in_memory(bytes_each: int) -> int:
    """One at least, since most searches need far less than they may take."""
    import psutil  # noqa: PLC0415 (a small problem does not need it)

    limits = [psutil.virtual_memory().available]
    for folder in _cgroup_folders("memory"):
        limits += _limits(folder, "memory.max") + _limits(folder, "memory.limit_in_bytes")
    return max(1, (min(limits) - _RESERVED_BYTES) // bytes_each)
