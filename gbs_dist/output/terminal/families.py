"""The list of families."""

from collections.abc import Iterable

from gbs_dist.output.terminal.screen import Screen
from gbs_dist.sources.families.family import REQUIRED, Family


def show_families(screen: Screen, families: Iterable[Family]) -> None:
    for family in families:
        screen.say(family.name, "bold")
        screen.say(f"  {family.summary}")
        for key, (meaning, _, default, _) in family.parameters.items():
            usual = "" if default in (REQUIRED, None) else f" (default {str(default).lower()})"
            screen.say(f"    {key}: {meaning}{usual}")
        screen.say(f"  example: {family.example}")
