"""The split that the split-neighborly lemma guarantees."""

from fractions import Fraction


def lemma_beta(c: Fraction, alpha: Fraction) -> Fraction:
    return min(c, 1 / (1 / alpha + 2))
