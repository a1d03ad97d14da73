"""The files that a job names, and the bundle in which they travel to a cluster and back."""

from __future__ import annotations

import glob
import json
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from gbs_dist.errors import InputError
from gbs_dist.sources.parameters import SEVERAL

MANIFEST = "job.json"
BUILT = "built tables "  # and a number: in a bundle, the family that stands for a function


@dataclass
class JobFiles:
    """Remembers what each name and pattern stood for, so that a bundle can answer the same."""

    folder: Path
    patterns: dict[str, list[str]] = field(default_factory=dict)
    paths: dict[str, Path] = field(default_factory=dict)
    sealed: bool = False  # a bundle has no other files
    _stand_ins: dict[int, str] = field(default_factory=dict)  # by the id of some keys
    _made: dict[str, Callable[[], bytes]] = field(default_factory=dict)

    def matching(self, pattern: str) -> list[str]:
        if pattern not in self.patterns and not self.sealed:
            literal = os.path.isfile(self.folder / pattern)
            found = (
                [pattern] if literal else glob.glob(pattern, root_dir=self.folder, recursive=True)
            )
            self.patterns[pattern] = sorted(found)
        if not self.patterns.get(pattern):
            raise InputError(f"no file matches {self.folder / pattern}")
        return self.patterns[pattern]

    def locate(self, name: str) -> Path:
        if self.sealed and name not in self.paths:
            raise InputError(f"the job's bundle has no file {name}")
        return self.paths.setdefault(name, self.folder / name)

    def send_instead(self, keys: object, make: Callable[[], bytes]) -> None:
        """These keys hold a function as `family`. A bundle names the file of its tables there."""
        name = self._stand_ins.setdefault(id(keys), f"{BUILT}{len(self._made)}")
        self._made[name] = make

    def _plain(self, given: Any) -> Any:
        """As JSON can hold it."""
        if isinstance(given, Mapping):
            stand_in = (
                {"family": self._stand_ins[id(given)]} if id(given) in self._stand_ins else {}
            )
            return {key: self._plain(one) for key, one in {**given, **stand_in}.items()}
        if isinstance(given, SEVERAL):
            return list(map(self._plain, given))
        if isinstance(given, np.generic):
            return given.item()
        return str(given) if isinstance(given, Fraction) else given

    def bundle(self, keys: dict[str, Any]) -> dict[str, Path | bytes]:
        """By name within the bundle. A file keeps its suffix, which says how it is read."""
        files: dict[str, Path | bytes] = dict(self.paths)
        inside = {name: f"{at}{path.suffix}" for at, (name, path) in enumerate(self.paths.items())}
        for name, make in self._made.items():
            files[name], inside[name] = make(), str(len(inside))
        manifest = {"job": self._plain(keys), "patterns": self.patterns, "paths": inside}
        return {MANIFEST: json.dumps(manifest).encode()} | {
            inside[one]: files[one] for one in files
        }


def open_bundle(folder: Path) -> tuple[dict[str, Any], JobFiles]:
    """The keys of the job that was unpacked there, and its files."""
    manifest = json.loads((folder / MANIFEST).read_bytes())
    paths = {name: folder / Path(inside).name for name, inside in manifest["paths"].items()}
    return manifest["job"], JobFiles(folder, manifest["patterns"], paths, sealed=True)
