"""Each kind of witness and figure is altered, and must be refused."""

import base64
import json
import tracemalloc
import zlib
from contextlib import suppress
from copy import deepcopy
from fractions import Fraction
from functools import cache

import numpy as np
import pytest
from support import ROOT
from test_rules import drawn, duels

import gbs_dist
from gbs_dist import Problem, Result
from gbs_dist.claims import judge
from gbs_dist.claims.ratios import ratios
from gbs_dist.measures.catalog import DEFAULT
from gbs_dist.problem import Origin
from gbs_dist.rules import YES_NO
from gbs_dist.verify.branches import check_proof

SOURCE = "linear:d=5,r=3"  # its extremes differ, and its alpha needs subsets and branching


@cache
def original(source=SOURCE, witnesses="all"):
    return json.loads(gbs_dist.analyze(source, workers=0, witnesses=witnesses).to_json())


def report(document):
    """Without the checker's own search, so that each witness is on its own."""
    return next(gbs_dist.verify_results(Result(document), time_limit=0))


def test_says_what_each_bound_rests_on():
    found = report(original())
    assert found.faults == [] and found.rebuilt
    assert set(found.on_trust) == {
        ("worst_max", "upper"),
        ("worst_min", "lower"),
        ("average_max", "upper"),
        ("average_min", "lower"),
        ("beta_reached", "lower"),
        ("optimal_worst", "lower"),
        ("optimal_average", "lower"),
    }


def test_large_certificates_can_be_left_out():
    found = report(original(witnesses="small"))
    assert found.faults == []
    assert found.grounds["beta_star"] == {"lower": "search", "upper": "certificate"}
    assert found.grounds["beta"]["lower"] == "search"
    assert "holds no table" in report(original(witnesses="none")).faults[0]


def test_verdicts_cannot_be_dropped_by_claiming_an_earlier_release():
    assert report(original() | {"release": "0.1.0"}).faults == []
    assert "is missing" in report(original() | {"release": "0.0.1", "claims": {}}).faults[0]


def test_a_family_has_no_invented_merged_rows():
    merged = [[original()["problem"]["hypotheses"][0], "invented"]]
    assert "names are not this family's" in report(original() | {"merged": merged}).faults[0]


def test_an_empty_file_of_results_is_not_verified(tmp_path):
    (tmp_path / "results.jsonl").touch()
    with pytest.raises(gbs_dist.InputError, match="holds no results"):
        gbs_dist.verify_results(tmp_path / "results.jsonl", strict=True)


def test_a_deep_branching_certificate_takes_memory_only_for_its_own_length():
    proof = {"split": "1/3", "last_is_relaxed": True, "trees": [[-1, 0] * 5000]}
    tracemalloc.start()
    with pytest.raises(StopIteration):
        check_proof(np.eye(3, 1000, dtype=bool), proof)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2_000_000


def test_repeated_subtrees_are_stored_once():
    nodes = [tuple(node) for node in original()["witnesses"]["nodes"]]
    assert len(set(nodes)) == len(nodes) < 3 * (original()["n"] - 1)


@pytest.mark.parametrize("sides", [["lower"], ["upper"], ["lower", "upper"]])
@pytest.mark.parametrize("change", [Fraction(1, 1000), Fraction(-1, 1000), 1, -1])
@pytest.mark.parametrize("name", DEFAULT)
def test_an_altered_figure_is_refused(name, change, sides):
    """The claims and ratios are made to fit, so that the figure alone is wrong."""

    def altered(by):
        document = original() | {"measures": deepcopy(original()["measures"])}
        for side in sides:
            document["measures"][name][side] = str(Fraction(document["measures"][name][side]) + by)
        with suppress(ArithmeticError, ValueError):
            n, figures = document["n"], Result(document).measures
            if figures[name].lower > 0 and (name not in ("beta", "beta_star") or figures[name] < 1):
                document["claims"] = judge(n, figures, Origin("linear", {"d": 5, "r": Fraction(3)}))
                document["ratios"] = ratios(n, figures)
        return report(document).faults

    assert altered(0) == [] and altered(change)


def swap(items, a=0, b=1):
    items[a], items[b] = items[b], items[a]


def root(witnesses, name):
    return witnesses["nodes"][witnesses[name]["tree"]]


def weaken_a_leaf(proof):
    tree = proof["trees"][0]
    tree[-1] = 0


def one_way_only(alpha):
    target = alpha["edges"][0][1]
    alpha["edges"][:] = [edge for edge in alpha["edges"] if edge[1] != target]


def reasoned(alpha):
    return next(edge for edge in alpha["edges"] if edge[2] is not None)


def largest(proofs):
    return max(proofs, key=lambda proof: len(proof["trees"][0]))


ALTERATIONS = {
    "worst_max": [
        lambda w: w["worst_max"].update(hypothesis=w["beta_star"]["subset"][0]),
        lambda w: w["worst_max"]["path"].pop(),
        lambda w: w["worst_max"]["path"][0].update(test=w["worst_max"]["path"][1]["test"]),
        lambda w: w["worst_max"]["path"][2].update(answer=not w["worst_max"]["path"][2]["answer"]),
        lambda w: w["worst_max"]["path"][1].update(left=1),
    ],
    "worst_min": [
        lambda w: swap(root(w, "worst_min"), 1, 2),
        lambda w: root(w, "worst_min").__setitem__(1, w["worst_min"]["tree"]),
    ],
    "optimal_average": [lambda w: w["optimal_average"].update(w["average_max"])],
    "optimal_worst": [lambda w: swap(root(w, "optimal_worst"), 1, 2)],
    "average_max": [lambda w: w["average_max"].update(w["average_min"])],
    "average_min": [
        lambda w: root(w, "average_min").__setitem__(0, "x=00001"),
        lambda w: w["average_min"].update(tree=-1),
    ],
    "worst_first": [
        lambda w: w["worst_first"].update(
            next(w[n] for n in ("average_max", "average_min") if w[n] != w["worst_first"])
        )
    ],
    "beta_reached": [lambda w: w["beta_reached"]["path"].clear()],
    "c": [
        lambda w: w["c"]["distribution"].pop(),
        lambda w: w["c"]["distribution"][0].update(test=w["c"]["distribution"][1]["test"]),
        lambda w: w["c"]["dual"][0].update(answer=not w["c"]["dual"][0]["answer"]),
        lambda w: w["c"]["dual"][0].update(chance="1"),
    ],
    "k": [
        lambda w: w["k"]["spanning_tree"].pop(),
        lambda w: w["k"]["spanning_tree"].__setitem__(0, w["k"]["spanning_tree"][1]),
        lambda w: w["k"]["cut"].clear(),
        lambda w: w["k"].update(cut=["no such test"]),
    ],
    "alpha": [
        lambda w: one_way_only(w["alpha"]),
        lambda w: reasoned(w["alpha"]).__setitem__(2, None),
        lambda w: swap(w["alpha"]["cleared"], 0, -1),
        lambda w: w["alpha"]["cleared"][0]["hypotheses"].reverse(),
        lambda w: weaken_a_leaf(largest(w["alpha"]["proofs"])),
        lambda w: w["alpha"]["subsets"].clear(),
        lambda w: [subset.pop() for subset in w["alpha"]["subsets"]],
    ],
    "beta_star": [
        lambda w: w["beta_star"]["subset"].pop(),
        lambda w: w["beta_star"]["subset"].append(w["beta_star"]["subset"][0]),
        lambda w: w["beta_star"]["tests"].reverse(),
        lambda w: weaken_a_leaf(w["beta_star"]["proof"]),
        lambda w: w["beta_star"]["proof"]["trees"][0].pop(),
        lambda w: w["beta_star"]["proof"]["trees"][0].append(0),
        lambda w: w["beta_star"]["proof"].update(trees=[[0, 1]]),
        lambda w: w["beta_star"]["proof"].update(trees=[]),
        lambda w: w["beta_star"]["proof"].update(last_is_relaxed=False),
    ],
}


@pytest.mark.parametrize(
    ("name", "which"), [(name, at) for name, all_ in ALTERATIONS.items() for at in range(len(all_))]
)
def test_an_altered_witness_is_refused(name, which):
    document = deepcopy(original())
    ALTERATIONS[name][which](document["witnesses"])
    assert any(fault.startswith(f"{name}, ") for fault in report(document).faults)


def test_a_certificate_cannot_be_passed_off_for_a_better_split():
    document = deepcopy(original("sorting:items=4"))
    document["measures"]["beta_star"] = {"lower": "1/3", "upper": "1/3"}
    document["witnesses"]["beta_star"]["proof"]["split"] = "1/3"
    assert any("proves too little" in fault for fault in report(document).faults)


def test_an_altered_table_source_or_verdict_is_refused():
    cells = bytearray(zlib.decompress(base64.b64decode(original()["problem"]["cells"])))
    cells[5] ^= 1
    for fault, alter in {
        "hash": lambda d: d["problem"].update(
            cells=base64.b64encode(zlib.compress(cells)).decode()
        ),
        "not this family's": lambda d: d.update(source="linear:d=5,r=4"),
        "facts": lambda d: d["problem"]["facts"].update(r="2"),
        "does not follow": lambda d: d["claims"]["ml-lemma-3.1"].update(verdict="tight"),
        "not the table's": lambda d: d.update(n=191),
    }.items():
        document = deepcopy(original())
        alter(document)
        assert fault in " ".join(report(document).faults)


@pytest.mark.parametrize("with_rules", [False, True])
def test_mangled_results_never_crash_the_checker(with_rules):
    generator, refused = np.random.default_rng(0), 0
    for _ in range(400):
        document = holder = deepcopy(under_every_rule() if with_rules else original("three_points"))
        while True:
            keys = list(holder) if isinstance(holder, dict) else range(len(holder))
            key = keys[generator.integers(len(keys))]
            if (
                not (isinstance(holder[key], dict | list) and holder[key])
                or generator.random() < 0.2
            ):
                break
            holder = holder[key]
        holder[key] = [None, -1, 10**30, "x", [], {}, 0.5, True, "1/0"][generator.integers(9)]
        refused += bool(report(document).faults)
    assert refused > 100


def test_exit_status(cli, tmp_path):
    path = tmp_path / "result.json"
    path.write_text(json.dumps(original()), encoding="utf-16")  # as PowerShell redirects it
    status, out, _ = cli("verify", path)
    assert (
        status == 0 and "confirmed by independent search" in out and "proven by certificate" in out
    )
    path.write_text(json.dumps(original()).replace('"3/10"', '"1/3"'))
    assert cli("verify", path)[0] == 1
    path.write_text("{")
    assert cli("verify", path)[0] == 2
    assert cli("verify", tmp_path / "absent.json")[0] == 2


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("results.jsonl", '"17/5"', '"16/5"'),
        ("results.csv", "17/5", "16/5"),
        ("results.csv", ",10,11,", ",9,11,"),
        ("summary.json", '"tight"', '"holds"'),
    ],
)
def test_an_altered_folder_is_refused(cli, tmp_path, name, old, new):
    gbs_dist.run({"grid": [{"family": "thresholds", "n": [4, 10]}]}, tmp_path, workers=0)
    assert cli("verify", tmp_path)[0] == 0
    (tmp_path / name).write_text((tmp_path / name).read_text().replace(old, new))
    assert cli("verify", tmp_path)[0] == 1


ERASURES = [
    lambda d: (
        d["witnesses"].pop("worst_first"),
        d["measures"].update(worst_first={"lower": "5", "upper": "5"}),
    ),
    lambda d: d["claims"].pop("ml-lemma-3.1"),
    lambda d: (
        d.update(stopped="time limit"),
        d["claims"]["nowak-trivial-split"].update(verdict="open"),
    ),
    lambda d: (
        d.update(stopped="time limit"),
        d["claims"]["ml-prop-3.1"]["stated"].update(lower="0"),
    ),
    lambda d: d["claims"]["ml-lemma-3.1"].update(erratum=True),
    lambda d: d["problem"].update(family="x"),
    lambda d: d.update(source=" sorting:items=5"),
    lambda d: d["measures"]["depth_by_hypothesis"][0].update(lower="-3", upper="-3"),
    lambda d: d["measures"].update(beta=dict.fromkeys(("lower", "upper"), "1/1" + "0" * 3000)),
    lambda d: d.update(hunt={"objective": "tie_gap", "found": "7"}),
    lambda d: d["measures"]["depth_by_hypothesis"][0].update(names=["another"]),
    lambda d: d["measures"].update(worst_min=[]),
    lambda d: d.update(format=2),
    lambda d: d.update(rules=["weights"]),
    lambda d: d.update(inseparable_count=1),
    lambda d: d["ratios"]["worst_max"]["optimum"].update(upper="2"),
]


@pytest.mark.parametrize("which", range(len(ERASURES)))
def test_nothing_can_be_erased_or_slipped_in(which):
    document = gbs_dist.analyze("sorting:items=4", [*DEFAULT, "depth_by_hypothesis"]).document
    assert report(document).faults == []
    ERASURES[which](document)
    assert report(document).faults


@pytest.mark.parametrize(
    ("name", "fault"),
    [("stopped", "its witness is missing"), ("three_points", "not this family's")],
)
def test_forgeries(cli, name, fault):
    status, out, _ = cli("verify", ROOT / f"tests/data/cases/forged_{name}.json")
    assert status == 1 and fault in out


@pytest.mark.parametrize("key", ["questions", "distribution", "p", "figures"])
def test_altered_noisy_figures_are_refused(key):
    document = gbs_dist.noisy("thresholds:n=8", 0.1, 0.01, runs=0, workers=0).document
    noisy = document["noisy"]
    assert report(document).faults == []
    figures = noisy["figures"] | {"queries_median": {"lower": "3", "upper": "3"}}
    noisy[key] = {"questions": 2, "distribution": [], "p": "1/9", "figures": figures}[key]
    assert report(document).faults[0].startswith("noisy search: ")


@cache
def under_every_rule():
    return gbs_dist.analyze(drawn(63, 6)[0], workers=0).document


def rehashed(document):
    document["problem"]["sha256"] = Result(document).problem().digest


def first_leaf(document):
    children = (child for _, by_answer in nodes(document) for child in by_answer.values())
    return next(child for child in children if isinstance(child, list))


def nodes(document):
    return document["witnesses"]["nodes"]


def path(document):
    return document["witnesses"]["worst_max"]["path"]


def with_rules(**changed):
    return lambda d: (d["problem"]["rules"].update(changed), rehashed(d))


def each_one(key):
    return lambda d: with_rules(**{key: ["1"] * len(d["problem"]["rules"][key])})(d)


def lead_to_root(document):
    by_answer = root(document["witnesses"], "worst_min")[1]
    by_answer[next(iter(by_answer))] = document["witnesses"]["worst_min"]["tree"]


UNDER_RULES = [
    ("hash", lambda d: d["problem"]["rules"]["weights"].reverse()),
    ("hash", lambda d: d["problem"]["rules"].update(min_split="1/2")),
    ("its format must be 2", lambda d: d.update(format=1)),
    ("its rules are not", lambda d: d["rules"].pop()),
    ("not known", lambda d: d["problem"]["rules"].update(lies=1)),
    ("worst_max", each_one("costs")),
    ("average_first", each_one("weights")),
    ("not a test that GBS may ask", with_rules(min_split="1")),
    ("min_split is out of range", with_rules(min_split="-1")),
    ("not positive", with_rules(costs=["0"] * 6)),
    ("too many digits", with_rules(costs=["1"] * 5 + ["2" * 40])),
    ("after the search has ended", lambda d: with_rules(labels=[["same"]] * d["n"])(d)),
    ("misplaced", lambda d: with_rules(labels=[[str(row)] for row in range(d["n"])])(d)),
    ("misplaced", lambda d: first_leaf(d).pop()),
    ("misplaced", lambda d: first_leaf(d).append(first_leaf(d)[0])),
    ("not those that occur", lambda d: nodes(d)[0][1].popitem()),
    ("not those that occur", lambda d: nodes(d)[0][1].update(maybe=[])),
    ("reached with different rows", lead_to_root),
    ("does not end at its hypothesis", lambda d: path(d).pop()),
    ("does not occur", lambda d: path(d)[0].update(answer=True)),
    ("another number of ties", lambda d: path(d)[0].update(tied=9)),
    ("no such figure", lambda d: d["measures"].update(average_max=d["measures"]["worst_max"])),
    ("no such figure", lambda d: d["measures"].update(c={"lower": "0", "upper": "0"})),
    ("a ratio", lambda d: d["ratios"]["worst_max"].update(information={})),
    ("does not follow", lambda d: d["claims"].update(original()["claims"])),
]


@pytest.mark.parametrize("which", range(len(UNDER_RULES)))
def test_an_altered_result_of_format_2_is_refused(which):
    document, (fault, alter) = deepcopy(under_every_rule()), UNDER_RULES[which]
    assert report(document).faults == []
    alter(document)
    assert fault in " ".join(report(document).faults)


def test_the_inseparable_pairs_are_counted_and_the_first_are_listed():
    cells = np.random.default_rng(0).integers(1, 4, (120, 5))[:, :, None] >> np.arange(2) & 1 == 1
    problem = Problem.from_table(cells.reshape(120, -1), answers=[YES_NO] * 5)
    document = gbs_dist.analyze(problem, "first", workers=0).document
    assert document["inseparable_count"] > 1000 and report(document).faults == []
    for change in ({"inseparable_count": 1000}, {"inseparable": document["inseparable"][1:]}):
        assert report(document | change).faults[0].startswith("inseparable: ")


def test_paths_that_meet_are_not_unfolded():
    """Its 780 nodes lie on 2^39 paths."""
    found = report(gbs_dist.analyze(duels(40), "first", workers=0).document)
    assert found.faults == found.on_trust == []


def test_results_of_format_2_verify():
    reports = list(gbs_dist.verify_results(ROOT / "tests/data/format2/results.jsonl", strict=True))
    assert [one.faults for one in reports] == [[]] * 8
