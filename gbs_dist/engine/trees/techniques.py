"""What makes the search fast. No combination of techniques changes an answer."""

from enum import IntFlag, auto


class Technique(IntFlag):
    MEMO = auto()
    COMPACTION = auto()
    SMALL_SETS = auto()
    SHAPES = auto()
    ORBITS = auto()
    COMMUTING = auto()
    PAYING_SHAPES = auto()  # find shapes only at the sizes where that has been saving work


EVERY_TECHNIQUE = ~Technique(0)
