"""The hunt, as a kind of job. Each of its chains is a cell."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from pydantic import Field

from gbs_dist.bounds import parse_rational
from gbs_dist.errors import InputError
from gbs_dist.jobs.files import JobFiles
from gbs_dist.jobs.job import Findings, Keys, Kind, Records, Sources, validated
from gbs_dist.jobs.settings import Settings
from gbs_dist.kinds.hunt.chain import Chain
from gbs_dist.kinds.hunt.sections import MOST_SHOWN, sections
from gbs_dist.output.notebook import Result
from gbs_dist.output.overview import Section
from gbs_dist.problem import csv_text, digit_rows
from gbs_dist.sources.families.family import share
from gbs_dist.sources.source import Source
from gbs_dist.work import Cell, Document


class _Keys(Keys):
    n: int
    tests: int
    objective: str
    evaluations: int = Field(gt=0, le=10**12)
    seed: int = Field(default=0, ge=0)
    chains: int = Field(default=8, gt=0, le=100_000)
    c: float | str = 0
    alpha: float | str = 0


class Hunt(Kind):
    name, reserved = "hunt", ("hunt",)

    def sources(self, keys: Mapping[str, Any], files: JobFiles) -> list[tuple[Sources, Settings]]:
        hunt = validated(_Keys, keys)
        try:
            least = share(str(hunt.c)), share(str(hunt.alpha))
        except ValueError as error:
            raise InputError(f"c and alpha: {error}") from None
        count = min(hunt.chains, hunt.evaluations)
        each, extra = divmod(hunt.evaluations, count)
        chains: list[Source] = [
            Chain(
                hunt.n, hunt.tests, hunt.objective, each + (at < extra), hunt.seed, at + 1, *least
            )
            for at in range(count)
        ]
        return [(chains, Settings.checked(None, None, "all"))]

    def settings(self, keys: Mapping[str, Any]) -> Document:
        hunt = validated(_Keys, keys)
        texts = {"c": str(hunt.c), "alpha": str(hunt.alpha), "seed": str(hunt.seed)}
        return dict(hunt) | texts | {"chains": min(hunt.chains, hunt.evaluations)}

    def cell(self, source: Source, settings: Settings, index: int, saved: Document) -> Cell:
        from gbs_dist.kinds.hunt.annealing import ChainCell  # noqa: PLC0415 (it loads numba)

        return ChainCell(source, settings, index, saved)

    def label_of(self, record: Document) -> str | None:
        return record["source"] if "hunt" in record.get("result", ()) else None

    def findings(self, records: Records, folder: Path, resumed: int) -> Findings:
        usual, found, tables = super().findings(records, folder, resumed), [], {}

        def results() -> Iterator[Result]:
            for result in usual.results:
                if (hunt := result.document["hunt"])["found"]:
                    size = {"n": result.n, "tests": result.document["tests"]}
                    found.append({"table": result.source, **size, **hunt})
                    tables[result.source] = csv_text(result.problem())
                yield result

        def summary() -> Document:
            found.sort(key=lambda one: (-parse_rational(one["found"]), one["n"], one["tests"]))
            return usual.summary() | {"found": found}

        return Findings(results(), summary, tables.copy)

    def sections(self, summary: Document, results: Iterable[Result]) -> list[Section]:
        shown = {one["table"] for one in summary["found"][:MOST_SHOWN]}
        rows = {one.source: digit_rows(one.problem()) for one in results if one.source in shown}
        return sections(summary, rows)
