"""The built-in families of problems."""

from gbs_dist.sources.families import (
    boolean,
    combinatorial,
    line,
    localization,
    puzzles,
    separators,
)
from gbs_dist.sources.families.family import Family

FAMILIES: dict[str, Family] = {
    family.name: family
    for module in (line, separators, boolean, localization, combinatorial, puzzles)
    for family in module.FAMILIES
}
