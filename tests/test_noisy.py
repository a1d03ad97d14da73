import json
import signal
from collections import Counter
from fractions import Fraction
from math import comb, log, sqrt

import numpy as np
import pytest
from support import build

import gbs_dist
from gbs_dist import Bounds, InputError
from gbs_dist.measures.measure import Noise
from gbs_dist.measures.noisy.coin import ONE, coin
from gbs_dist.measures.noisy.figures import noisy_search
from gbs_dist.measures.noisy.runs import NoisyGBS, decide, simulate


def naive_coin(p, delta, stages):
    """Exact chances of each (tosses, right?) ending, and of going on, by the printed procedure."""
    going, ends = {0: Fraction(1)}, Counter()
    for stage in range(stages):
        tosses = 2**stage
        new = max(1, tosses // 2)
        chances = [
            comb(new, wrong) * p**wrong * (1 - p) ** (new - wrong) for wrong in range(new + 1)
        ]
        after = Counter()
        for errors, chance in going.items():
            for wrong, more in enumerate(chances):
                after[errors + wrong] += chance * more
        going = {}
        for errors, chance in after.items():
            if abs(errors / tosses - 0.5) <= sqrt((stage + 1) * log(2 / delta) / tosses):
                going[errors] = chance
            else:
                ends[tosses, 2 * errors < tosses] += chance
    return ends, sum(going.values())


@pytest.mark.parametrize(
    ("p", "delta"), [("1/10", "1/10"), ("1/4", "9/10"), ("1/20", "1/2"), ("0", "1/100")]
)
def test_the_coin_against_exact_fractions(p, delta):
    p, delta = Fraction(p), Fraction(delta)
    (ends, rest), found = naive_coin(p, delta, 9), coin(p, delta)
    for tosses in (2**stage for stage in range(9)):
        assert 0 <= ends[tosses, True] - Fraction(found.right.get(tosses, 0), ONE) < 1e-70
    wrong = sum(chance for (_, right), chance in ends.items() if not right)
    assert found.error.lower <= wrong + rest and wrong <= found.error.upper
    assert found.error.upper - found.error.lower < 1e-60
    mean = sum(tosses * chance for (tosses, _), chance in ends.items()) + 512 * rest
    assert mean <= found.mean_tosses.upper < mean + 512 * rest + Fraction(1, 10**50)


def test_the_distribution_of_three_questions():
    p, delta = Fraction(1, 10), Fraction(3, 10)
    ends, rest = naive_coin(p, delta / 3, 11)
    right = {tosses: chance for (tosses, is_right), chance in ends.items() if is_right}
    totals = Counter()
    for a, b, c in np.ndindex(*[len(right)] * 3):
        spent = [list(right)[at] for at in (a, b, c)]
        totals[sum(spent)] += right[spent[0]] * right[spent[1]] * right[spent[2]]
    found = noisy_search(3, Noise(p, delta))
    listed = {one["queries"]: Bounds.from_dict(one) for one in found["distribution"]}
    assert rest < 1e-40 and len(listed) >= 4
    assert all(totals[total] in chance for total, chance in listed.items())
    assert 1 - sum(totals[total] for total in listed) <= Fraction(found["truncation_error"]) < 1e-10
    wrong = sum(chance for (_, is_right), chance in ends.items() if not is_right)
    assert 1 - (1 - wrong) ** 3 in Bounds.from_dict(found["figures"]["failure"])


def test_bounds_on_the_depth_give_no_figures(cli):
    status, out, _ = cli(
        "noisy", "random:n=900,tests=300", "--p", 0.1, "--delta", 0.1, "--time-limit", 0.2
    )
    assert status == 0 and "needs the exact worst_max" in out and "queries_mean" not in out


def test_the_printed_procedure_misses_the_bound_of_lemma_1(cli):
    status, out, _ = cli("noisy", "thresholds:n=2", "--p", "0.1", "--delta", "0.01", "--json")
    result = json.loads(out)
    assert (result["noisy"]["stated_tosses"], result["noisy"]["fewest_tosses"]) == (17, 256)
    assert result["claims"]["nowak-lemma-1"]["verdict"] == "violated"
    assert result["claims"]["nowak-theorem-3"]["verdict"] == "holds"
    assert status == 0


def test_the_simulation_is_seeded_and_can_disagree():
    first, again = (gbs_dist.noisy("linear:d=4,r=3", 0.3, 0.05, runs=500, seed=7) for _ in range(2))
    computed = first.document["noisy"]
    assert computed["simulation"] == again.document["noisy"]["simulation"]
    assert computed["simulation"]["agrees"] and computed["questions"] == 7
    noisier = Noise(Fraction(33, 100), Fraction(1, 20))
    assert not simulate(
        build("linear:d=4,r=3"), first.witnesses["worst_max"], noisier, computed, 500, 7
    )["agrees"]


def test_the_procedures_run_against_any_oracle():
    problem, delta = build("polygon:m=6"), Fraction(1, 10)
    assert decide(lambda times: 0, delta) == (False, 128)
    search = NoisyGBS(problem, delta)
    for truth in range(problem.n):
        found, queries = search.run(
            lambda test, times, truth=truth: times * problem.answer(truth, test)
        )
        assert found == truth and queries in (3 * 128, 4 * 128, 5 * 128)


def test_one_hypothesis_needs_no_query():
    figures = gbs_dist.noisy("thresholds:n=1", 0.2, 0.1).noisy_figures
    assert figures["failure"].value == figures["queries_mean"].value == 0


@pytest.mark.parametrize(
    ("p", "delta"),
    [(0.5, 0.1), (-0.1, 0.1), (0.1, 0), (0.1, 1), ("often", 0.1), (float("nan"), 0.1)],
)
def test_bad_noise(p, delta):
    with pytest.raises(InputError):
        gbs_dist.noisy("thresholds:n=4", p, delta)


def test_the_simulation_keeps_to_the_time_limit_and_ctrl_c_keeps_the_figures(monkeypatch):
    result = gbs_dist.noisy("disjoint_intervals:n=1001", 0.3, 0.05, runs=10**6, time_limit=2)
    assert 1 <= result.document["noisy"]["simulation"]["runs"] < 10**6
    monkeypatch.setattr(NoisyGBS, "run", lambda *_: signal.raise_signal(signal.SIGINT))
    with pytest.raises(gbs_dist.Interrupted) as stop:
        gbs_dist.noisy("thresholds:n=9", 0.3, 0.05)
    assert "failure" in stop.value.result.noisy_figures
