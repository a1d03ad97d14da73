"""Every measure by name. Loads no kernel."""

from collections.abc import Iterable
from importlib import import_module
from pkgutil import iter_modules

from gbs_dist import measures
from gbs_dist.errors import InputError, unknown
from gbs_dist.measures.measure import Measure

_FOLDERS = (
    import_module(f"{measures.__name__}.{found.name}")
    for found in iter_modules(measures.__path__)
    if found.ispkg
)
_LISTED = (measure for folder in _FOLDERS for measure in getattr(folder, "MEASURES", ()))

MEASURES: dict[str, Measure] = {one.name: one for one in sorted(_LISTED, key=lambda one: one.place)}
GROUPS = {
    group: tuple(name for name, measure in MEASURES.items() if measure.group == group)
    for group in (measure.group for measure in MEASURES.values())
}
DEFAULT = tuple(name for name, measure in MEASURES.items() if not measure.by_hypothesis)


def resolve(wanted: str | Iterable[str] | None) -> tuple[str, ...]:
    """The measures that a list of measures and groups names. `beta` is the group.

    >>> resolve("first, k")
    ('worst_first', 'average_first', 'k')
    """
    if wanted is None:
        return DEFAULT
    chosen = set[str]()
    listed = wanted if isinstance(wanted, str) else ",".join(map(str, wanted))
    for name in filter(None, map(str.strip, listed.split(","))):
        if name not in GROUPS and name not in MEASURES:
            raise unknown("measure", name, {**GROUPS, **MEASURES})
        chosen.update(GROUPS.get(name, (name,)))
    if not chosen:
        raise InputError("no measure is named")
    return tuple(name for name in MEASURES if name in chosen)
