from fractions import Fraction

import naive
import numpy as np
import pytest
from support import MEMORY, random_problem, values

import gbs_dist
from gbs_dist import InputError
from gbs_dist.jobs.settings import Settings
from gbs_dist.kinds.hunt.annealing import Hunting
from gbs_dist.kinds.hunt.chain import Chain
from gbs_dist.kinds.hunt.scoring import Scorer
from gbs_dist.work import Budget, Request

HUNT = {
    "kind": "hunt",
    "n": 16,
    "tests": 12,
    "objective": "worst_ratio",
    "evaluations": 20_000,
    "chains": 4,
    "seed": 3,
}


def objective_of(figures, name):
    return {
        "worst_ratio": Fraction(figures["worst_max"]) / figures["optimal_worst"],
        "average_ratio": figures["average_max"] / figures["optimal_average"],
        "tie_gap": figures["worst_max"] - figures["worst_min"],
    }[name]


@pytest.mark.parametrize("objective", ["worst_ratio", "average_ratio", "tie_gap"])
def test_one_scorer_agrees_with_the_twins_table_after_table(objective):
    scorer = Scorer(Chain(40, 16, objective, 1, 0, 1), MEMORY)
    for problem in (random_problem(seed, 24, 9) for seed in range(60)):
        if problem.n > 1:
            table = naive.rows_of(problem)
            expected = objective_of(naive.gbs(table) | naive.optimal(table), objective)
            assert scorer.score(problem.table).value == expected
    assert scorer.score(np.zeros((2, 3), bool)) is None


@pytest.mark.parametrize("objective", ["worst_ratio", "average_ratio", "tie_gap"])
def test_it_beats_random_sampling_and_saves_small_verified_tables(objective, tmp_path):
    job = gbs_dist.run(HUNT | {"objective": objective, "n": 32, "tests": 16}, tmp_path, workers=0)
    best = job.summary["found"][0]
    scorer, generator = Scorer(Chain(32, 16, objective, 1, 0, 1), MEMORY), np.random.default_rng(0)
    samples = (
        generator.random((32, 16)) < generator.uniform(0.1, 0.5) for _ in range(HUNT["evaluations"])
    )
    assert Fraction(best["found"]) > max(
        score.value for score in map(scorer.score, samples) if score
    )

    result = gbs_dist.analyze(tmp_path / best["table"])
    assert objective_of(values(result), objective) == Fraction(best["found"])
    assert best["proven_extreme"] is False
    assert [report.faults for report in gbs_dist.verify_results(tmp_path)] == [[]] * 4
    table = result.problem().table
    smaller = (np.delete(table, at, axis) for axis in (0, 1) for at in range(table.shape[axis]))
    assert all(
        score.value < Fraction(best["found"]) for score in map(scorer.score, smaller) if score
    )


def test_the_outcome_is_the_same_with_any_number_of_workers(tmp_path):
    here, shared = (gbs_dist.run(HUNT, tmp_path / str(count), workers=count) for count in (0, 2))
    assert here.summary["found"] == shared.summary["found"]
    assert [one.problem().digest for one in here.results()] == [
        one.problem().digest for one in shared.results()
    ]
    assert gbs_dist.run(HUNT, tmp_path / "0", workers=0).summary["resumed"] == 4


def test_a_chain_goes_on_from_any_step():
    def state_after(*stages):
        saved = {}
        for steps in stages:
            hunting = Hunting(
                Chain(12, 8, "average_ratio", 1000, 5, 1), Settings((), None, "all"), saved
            )
            bench = hunting.workspace(MEMORY)
            for _ in range(steps):
                shard = hunting.take(Request())
                hunting.fold(shard, shard.run(bench, Budget(0)), 0)
            saved = hunting.save(0)
        return saved

    assert state_after(300) == state_after(1, 255, 44) != state_after(299)


def test_it_can_be_held_to_c_and_alpha_and_can_seek_a_claims_least_slack(tmp_path, cli):
    (tmp_path / "job.toml").write_text("""
        kind = "hunt"
        n = 6
        tests = 5
        objective = "ml-lemma-3.1"
        evaluations = 300
        chains = 2
        c = "1/4"
        alpha = 0.5""")
    status, out, _ = cli("run", tmp_path / "job.toml", "--out", tmp_path, "--workers", 0)
    assert status == 0 and "Worse ones may exist" in out
    result = gbs_dist.analyze(tmp_path / gbs_dist.load(tmp_path).summary["found"][0]["table"])
    assert result["c"].value >= Fraction(1, 4) and result["alpha"].value >= Fraction(1, 2)
    assert result.verdicts["ml-lemma-3.1"] == "tight"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"objective": "worst_ration"}, "did you mean 'worst_ratio'"),
        ({"objective": "ml-box-k"}, "unknown objective"),
        ({"tests": 3}, "cannot tell 16 hypotheses apart"),
        ({"n": 1}, "2 to 256 rows"),
        ({"evaluations": 0}, "evaluations"),
        ({"c": 2}, "between 0 and 1"),
        ({"kind": "hunts"}, "did you mean 'hunt'"),
    ],
)
def test_a_bad_hunt(change, message, tmp_path):
    with pytest.raises(InputError, match=message):
        gbs_dist.run(HUNT | change, tmp_path)
