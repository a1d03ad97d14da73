"""What makes the search fast. No combination of techniques changes an answer.

Plain rules use them all. This is where else each is sound, and general_rules.py follows it.

| technique           | sound with                                                         |
|---------------------|--------------------------------------------------------------------|
| memo, compaction    | any rules. Equal tests merge only at one cost                      |
| shapes, orbits      | any rules, since a key holds the weights, labels and costs         |
| small sets          | several answers alone; and without costs, a pair takes one question |
| ceilings, distances | labels and loose greed; ceilings with several answers too          |
| cover bound         | any rules but open cells. It also switches the bound by entropy    |
| the others          | no other rule                                                      |
"""

from enum import IntFlag, auto


class Technique(IntFlag):
    MEMO = auto()
    COMPACTION = auto()
    SMALL_SETS = auto()
    SHAPES = auto()
    ORBITS = auto()
    COMMUTING = auto()
    PAYING_SHAPES = auto()  # find shapes only at the sizes where that has been saving work
    EVEN_SETS = auto()  # where all fours split evenly, so do most sets of up to twenty rows
    CEILINGS = auto()  # bound a set that has not been searched by the floors on splits
    DISTANCES = auto()  # one source of those floors
    LOCAL_FLOORS = auto()  # seek higher floors within a set
    COVER_BOUND = auto()


EVERY_TECHNIQUE = ~Technique(0)
