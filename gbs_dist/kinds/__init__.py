"""The kinds of job. Each has a folder here, with a `Kind` through which the rest reaches it."""

from __future__ import annotations

import os
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gbs_dist.errors import InputError, unknown
from gbs_dist.jobs.files import JobFiles
from gbs_dist.jobs.job import Job, Kind
from gbs_dist.kinds.census.kind import Census
from gbs_dist.kinds.grid.kind import Grid
from gbs_dist.kinds.hunt.kind import Hunt
from gbs_dist.sources.files import read_text

KINDS: dict[str, Kind] = {kind.name: kind for kind in (Grid(), Hunt(), Census())}
USUAL_KIND = KINDS["grid"]

JobGiven = str | os.PathLike[str] | Mapping[str, Any]


def load_job(given: JobGiven, files: JobFiles | None = None) -> Job:
    """A job file, or a mapping with its keys, whose paths are relative to the current folder."""
    place, folder = "the job", Path()
    if not isinstance(given, Mapping):
        place, folder, text = os.fspath(given), Path(given).parent, read_text(Path(given))
    try:
        keys = dict(given) if isinstance(given, Mapping) else tomllib.loads(text)
        files, name = files or JobFiles(folder), str(keys.get("kind", USUAL_KIND.name))
        if name not in KINDS:
            raise unknown("kind", name, KINDS)
        own = {key: value for key, value in keys.items() if key != "kind"}
        kind = KINDS[name]
        return Job(kind, kind.sources(own, files), keys, files, kind.settings(own))
    except (InputError, tomllib.TOMLDecodeError, RecursionError) as error:
        first, *rest = error.lines if isinstance(error, InputError) else [str(error)]
        raise InputError(f"{place}: {first}", *rest) from None
