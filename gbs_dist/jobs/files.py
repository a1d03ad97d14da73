"""The files that a job names, and the bundle in which they travel to a cluster and back."""

from __future__ import annotations

import glob
import json
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from gbs_dist.errors import InputError

MANIFEST = "job.json"


@dataclass
class JobFiles:
    """Remembers what each name and pattern stood for, so that a bundle can answer the same."""

    folder: Path
    patterns: dict[str, list[str]] = field(default_factory=dict)
    paths: dict[str, Path] = field(default_factory=dict)
    sealed: bool = False  # a bundle has no other files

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

    def bundle(self, keys: dict[str, Any]) -> dict[str, Path | bytes]:
        """By name within the bundle. A file keeps its suffix, which says how it is read."""
        inside = {name: f"{at}{path.suffix}" for at, (name, path) in enumerate(self.paths.items())}
        manifest = json.dumps({"job": keys, "patterns": self.patterns, "paths": inside})
        return {MANIFEST: manifest.encode(), **{inside[name]: self.paths[name] for name in inside}}


def open_bundle(folder: Path) -> tuple[dict[str, Any], JobFiles]:
    """The keys of the job that was unpacked there, and its files."""
    manifest = json.loads((folder / MANIFEST).read_bytes())
    paths = {name: folder / Path(inside).name for name, inside in manifest["paths"].items()}
    return manifest["job"], JobFiles(folder, manifest["patterns"], paths, sealed=True)
