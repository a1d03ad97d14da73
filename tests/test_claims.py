from fractions import Fraction
from itertools import combinations, count

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT

import gbs_dist
from gbs_dist import Bounds
from gbs_dist.claims import CLAIMS, judge
from gbs_dist.claims.powers import queries
from gbs_dist.sources.families import FAMILIES, puzzles

THIRD = Fraction(1, 3)


@given(st.integers(1, 5000), st.fractions(Fraction(1, 60), Fraction(1, 2), max_denominator=60))
def test_logarithms_agree_with_whole_powers(n, split):
    assert queries(n, split, False) == next(w for w in count() if n * (1 - split) ** (w + 1) < 1)
    assert queries(n, split, True) == next(w for w in count() if n * (1 - split) ** w <= 1)


def test_logarithms_at_a_knife_edge():
    half, hair = Fraction(1, 2), Fraction(1, 10**60)
    assert [queries(1024, half, up) for up in (False, True)] == [10, 10]
    assert [queries(1024, half - hair, up) for up in (False, True)] == [10, 11]
    assert queries(10**6, Fraction(1, 10**6), False) == 13_815_503


@pytest.mark.parametrize(
    ("claim", "figures", "verdict"),
    [
        ("ml-lemma-3.1", {"beta_star": (THIRD,), "beta": (Fraction(1, 4),)}, "holds"),
        ("ml-lemma-3.1", {"beta_star": (THIRD,), "beta": (THIRD,)}, "tight"),
        ("ml-lemma-3.1", {"beta_star": (Fraction(1, 4),), "beta": (THIRD,)}, "violated"),
        ("ml-lemma-3.1", {"beta_star": (THIRD,), "beta": (0,)}, "vacuous"),
        ("ml-lemma-3.1", {"beta_star": (Fraction(1, 9), THIRD), "beta": (Fraction(1, 5),)}, "open"),
        (
            "ml-lemma-3.1",
            {"beta_star": (Fraction(1, 4), THIRD), "beta": (0, Fraction(1, 5))},
            "holds",
        ),
        ("ml-theorem-3.2", {"worst_max": (4,), "beta": (THIRD,)}, "holds"),
        ("ml-theorem-3.2", {"worst_max": (5,), "beta": (THIRD,)}, "tight"),
        ("ml-theorem-3.2", {"worst_max": (6, 9), "beta": (THIRD,)}, "violated"),
        ("ml-theorem-3.2", {"worst_max": (4, 6), "beta": (THIRD,)}, "open"),
        ("ml-theorem-3.2", {"worst_max": (9,), "beta": (0, THIRD)}, "open"),
        ("ml-theorem-3.2", {"worst_max": (9,), "beta": (0,)}, "vacuous"),
        ("ml-theorem-3.1", {"worst_max": (6,), "c": (Fraction(1, 2),), "k": (1,)}, "violated"),
        ("nowak-theorem-2", {"worst_max": (6,), "c": (Fraction(1, 2),), "k": (1,)}, "tight"),
        ("nowak-theorem-1", {"worst_max": (7,), "beta_star": (THIRD,)}, "violated"),
        ("ml-prop-3.1", {"alpha": (THIRD,), "k": (2,)}, "violated"),
        ("ml-prop-3.1", {"alpha": (THIRD,), "k": (4, 10)}, "holds"),
        ("ml-prop-3.1", {"alpha": (1,), "k": (0,)}, "vacuous"),
    ],
)
def test_verdicts(claim, figures, verdict):
    found = judge(10, {name: Bounds.of(*ends) for name, ends in figures.items()}, None)
    assert found[claim]["verdict"] == verdict


def finding(source, claim):
    found = gbs_dist.analyze(source, workers=0).claims[claim]
    return found["verdict"], found["computed"]["lower"], found["stated"]["lower"]


@pytest.mark.parametrize(
    ("source", "claim", "computed", "stated"),
    [
        ("intervals:endpoints=0..1+0.01..0.41+0.5..0.9", "nowak-interval-coherence", "1/3", "2/5"),
        ("box:d=2,radius=1x3", "ml-box-k", "3", "7"),
        ("box:d=2,radius=1x2", "ml-box-k", "3", "5"),
        ("box:d=2,radius=0x1", "ml-box-k", "1", "3"),
        ("box:d=2,radius=0x1", "ml-shadow-k", "1", "3"),
        ("box:d=2,radius=0x1", "ml-localization-k-root", "1", "2"),
        ("thresholds:n=100", "nowak-guessing-game", "7", "6"),
    ],
)
def test_errata_come_out_of_computation(source, claim, computed, stated):
    assert finding(source, claim) == ("violated", computed, stated)
    assert CLAIMS[claim].erratum


def test_no_two_intervals_refute_the_coherence_bound():
    points = [0, 0.1, 0.3, 0.6, 0.9, 1]
    for first, second in combinations(combinations(points, 2), 2):
        if len({*first, *second}) == 4:
            source = "intervals:endpoints={}..{}+{}..{}".format(*first, *second)
            assert finding(source, "nowak-interval-coherence")[1] == "1/2"


def test_a_looser_constant_is_shown_beside_the_computed_one():
    assert finding("disjunction:d=7,m=3", "ml-theorem-4.1") == ("holds", "1/3", "1/4")


def test_the_papers_job_decides_every_claim_and_verifies(tmp_path):
    job = gbs_dist.run(ROOT / "jobs/papers.toml", tmp_path, workers=0)
    tallies = job.summary["claims"]
    assert list(tallies) == list(CLAIMS)
    assert job.summary["exact"] == job.summary["cells"]
    assert not any("open" in tally for tally in tallies.values())
    violated = {name for name, tally in tallies.items() if "violated" in tally}
    assert violated == {name for name, claim in CLAIMS.items() if claim.erratum}
    families = {result.source.partition(":")[0] for result in job.results()}
    assert families | {family.name for family in puzzles.FAMILIES} == set(FAMILIES)
    reports = gbs_dist.verify_results(tmp_path, strict=True)
    assert [report.faults for report in reports] == [[]] * job.summary["cells"]


def test_a_family_s_fact_is_not_taken_for_a_figure_of_the_same_name():
    finding = gbs_dist.noisy("polygon:m=12", "1/10", "1/100").claims["ml-polygon-delta"]
    assert (finding["verdict"], finding["computed"]) == ("tight", {"lower": "7", "upper": "7"})


def test_a_table_gets_one_line_on_the_claims_unless_they_are_asked_for(cli):
    table = ROOT / "jobs/data/pump.csv"
    brief, full = cli("analyze", table)[1], cli("analyze", table, "--claims")[1]
    assert "none is violated" in brief and "nowak" not in brief and "erratum" not in full
    assert "nowak-theorem-1" in full and "trivial-bound" not in full


def test_a_depth_theorem_shows_its_unrounded_bound_and_what_tight_means(cli):
    out = cli("analyze", "thresholds:n=5")[1]
    assert "worst_max <= 3 (3.97 unrounded); it is 3" in out and "one more question" in out
