"""The built-in families of problems."""

from gbs_dist.sources.families import boolean, combinatorial, line, localization, separators
from gbs_dist.sources.families.family import Family

FAMILIES: dict[str, Family] = {
    family.name: family
    for module in (line, separators, boolean, localization, combinatorial)
    for family in module.FAMILIES
}
