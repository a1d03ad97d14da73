"""Each kind of witness and figure is altered, and must be refused."""

import base64
import json
import zlib
from contextlib import suppress
from copy import deepcopy
from fractions import Fraction
from functools import cache

import numpy as np
import pytest
from support import ROOT

import gbs_dist
from gbs_dist import Result
from gbs_dist.claims import judge
from gbs_dist.claims.ratios import ratios
from gbs_dist.measures.catalog import DEFAULT
from gbs_dist.problem import Origin

SOURCE = "linear:d=5,r=3"  # its extremes differ, and its alpha needs subsets and branching


@cache
def original(source=SOURCE, witnesses="all"):
    return json.loads(gbs_dist.analyze(source, workers=0, witnesses=witnesses).to_json())


def report(document):
    return next(gbs_dist.verify_results(Result(document)))


def test_says_what_each_bound_rests_on():
    found = report(original())
    assert found.faults == [] and found.rebuilt
    searched = {
        (name, side)
        for name, sides in found.grounds.items()
        for side in sides
        if sides[side] == "search"
    }
    assert searched == {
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


def test_mangled_results_never_crash_the_checker():
    generator, refused = np.random.default_rng(0), 0
    for _ in range(400):
        document = holder = deepcopy(original("three_points"))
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
    assert status == 0 and "rests on exhaustive search" in out and "proven by certificate" in out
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
