"""Every measure by name. Loads no kernel."""

from collections.abc import Iterable
from importlib import import_module
from pkgutil import iter_modules

from gbs_dist import measures
from gbs_dist.errors import InputError, unknown
from gbs_dist.measures.measure import Measure
from gbs_dist.rules import NOT_YES_NO, Rule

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
    chosen = {measure for name in names_in(wanted) for measure in GROUPS.get(name, (name,))}
    return tuple(name for name in MEASURES if name in chosen)


def names_in(wanted: str | Iterable[str]) -> tuple[str, ...]:
    listed = wanted if isinstance(wanted, str) else ",".join(map(str, wanted))
    names = tuple(filter(None, map(str.strip, listed.split(","))))
    for name in names:
        if name not in GROUPS and name not in MEASURES:
            raise unknown("measure", name, {**GROUPS, **MEASURES})
    if not names:
        raise InputError("no measure is named")
    return names


def _why_not(name: str, rules: Rule) -> str | None:
    excluded = MEASURES[name].not_with
    if not excluded & rules:
        return None
    if excluded == Rule.OPEN_CELLS:
        return "with open cells, a row lies on several paths, so totals do not add up"
    needs = "a definite yes/no table" if excluded == NOT_YES_NO else "plain rules"
    return f"it needs {needs}, and this problem has {' and '.join((excluded & rules).words)}"


def offered(
    measures: Iterable[str], named: Iterable[str], rules: Rule
) -> tuple[tuple[str, ...], dict[str, str]]:
    """Those of the measures that these rules offer, and why each of the others is left out.

    Each measure or group that was `named` must have something that is offered.
    """
    left_out = {name: why for name in measures if (why := _why_not(name, rules))}
    for name in named:
        if left_out.keys() >= {*(members := GROUPS.get(name, (name,)))}:
            raise InputError(f"{name} is not offered: {left_out[members[0]]}")
    return tuple(name for name in measures if name not in left_out), left_out
