"""Labels, weights and costs that come beside a table, and not in it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from gbs_dist.errors import InputError
from gbs_dist.problem import Numbered
from gbs_dist.sources.tables.amounts import AmountError, amounts
from gbs_dist.sources.tables.reading import Reading
from gbs_dist.sources.tables.workbooks import cell_text


def _texts(key: str, given: Any, count: int, names: Sequence[str] | Numbered) -> list[str]:
    what = "test" if key == "cost" else "row"
    if isinstance(given, Mapping):
        given = [given.get(names[at]) for at in range(count)]
    if len(texts := [cell_text(one).strip() for one in given]) != count:
        raise InputError(f"{key} has {len(texts):,} values, and there are {count:,} {what}s")
    if "" in texts:
        raise InputError(f"{key} has no value for the {what} {names[texts.index('')]!r}")
    return texts


def listed_rules(
    reading: Reading,
    shape: tuple[int, int],
    names: Sequence[str] | None = None,
    tests: Sequence[str] | None = None,
) -> dict[str, Any]:
    """As keywords of `Problem.from_packed`."""
    rows = shape[0], names or Numbered("row {}")
    columns = shape[1], tests or Numbered("test {}")
    rules: dict[str, Any] = {}
    for key, given in reading.listed.items():
        texts = _texts(key, given, *(columns if key == "cost" else rows))
        try:
            rules[f"{key}s"] = texts if key == "label" else amounts(texts, reading.decimal or ".")
        except AmountError as error:
            raise InputError(f"{key}: {error}") from None
    return rules
