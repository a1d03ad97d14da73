"""One result, in words that a newcomer can follow."""

from collections import Counter

from gbs_dist.bounds import Bounds
from gbs_dist.claims import shown_findings
from gbs_dist.decision_tree import NamedTree, answer_name
from gbs_dist.measures.catalog import MEASURES
from gbs_dist.output import telling
from gbs_dist.output.overview import claims_section, measures_sections
from gbs_dist.output.terminal.screen import Screen
from gbs_dist.result import StoredResult
from gbs_dist.text import amount, counted, figure, some, with_decimal

_MOST_STEPS = 20
_BASES = {"optimum": "over the optimum", "information": "over the information bound"}
_WHY = {
    "time limit": "The time limit was reached",
    "interrupted": "Interrupted",
    "precision": "The solver's precision or memory ran out",
}


def show_result(screen: Screen, result: StoredResult, with_claims: bool = False) -> None:
    show_problem(screen, result)
    if lines := telling.headline(result):
        screen.say()
        screen.say(" ".join(lines))
        _tell_worst_case(screen, result)
    for section in measures_sections(result):
        screen.section(section)
    if any(MEASURES[name].unit == "split" for name in result.measures):
        screen.say("A split is the smaller side's share: 1/2 is a perfect question.")
    _show_ratios(screen, result)
    _show_depths(screen, result)
    show_claims(screen, result, with_claims or "family" in result.document["problem"])
    show_ending(screen, result)


def show_problem(screen: Screen, result: StoredResult) -> None:
    screen.say(telling.title(result), "bold")
    for line in (*result.document["notes"], *telling.not_told_apart(result)):
        screen.say(f"  {line}")


def _tell_worst_case(screen: Screen, result: StoredResult) -> None:
    worst, witnesses = result.witnesses.get("worst_max"), result.witnesses
    if not (worst and worst["path"]):
        return
    steps, name, costs = worst["path"], worst["hypothesis"], telling.costs_by_test(result)
    spent = sum(costs.get(step["test"], 1) for step in steps)
    case = "The worst case" if result["worst_max"].exact else "The worst case found"
    story = f"{case} is {telling.with_label(name, telling.labels_by_name(result))}, in "
    story += counted(len(steps), "question") + f" that cost {amount(spent)}" * bool(costs) + "."
    if "worst_min" in witnesses and result["worst_min"].exact and result["worst_min"] < spent:
        depths = NamedTree.from_witness(result, "worst_min", "").root.depths()
        depth = amount(next(depth for one, depth in depths.items() if name in one.names))
        verb = "end on it" if result.inseparable else "find it"
        story += f" The best ties {verb} {'for' if costs else 'in'} {depth}."
    screen.say(story)
    headers = ["question", *["cost"] * bool(costs), "answer", "left"]
    headers.append("other ties" if result.rules else "others as even")
    rows = [
        [
            f"{step['test']}?",
            *([amount(costs[step["test"]])] if costs else []),
            answer_name(step["answer"]),
            f"{step['left']:,}",
            str(step["tied"] or ""),
        ]
        for step in steps
    ]
    if len(rows) > _MOST_STEPS:
        rows[_MOST_STEPS - 2 : -1] = [[f"and {len(rows) - _MOST_STEPS + 1:,} more"]]
    screen.table(headers, rows)


def _show_ratios(screen: Screen, result: StoredResult) -> None:
    ratios = result.document["ratios"]
    bases = [to for to in _BASES if any(to in one for one in ratios.values())]
    if "optimum" in bases:
        rows = [
            (name, *(with_decimal(Bounds.from_dict(one[to])) if to in one else "" for to in bases))
            for name, one in ratios.items()
        ]
        screen.table(("the price of greed", *map(_BASES.__getitem__, bases)), rows)


def _show_depths(screen: Screen, result: StoredResult) -> None:
    by_depth: dict[Bounds, list[str]] = {}
    for name, bounds in result.depth_by_hypothesis.items():
        by_depth.setdefault(bounds, []).append(name)
    deepest_first = sorted(by_depth, key=lambda depth: (depth.upper, depth.lower), reverse=True)
    rows = [(figure(one), f"{len(by_depth[one]):,}", some(by_depth[one])) for one in deepest_first]
    if rows:
        depth = "cost" if result.has_costs else "depth"
        screen.table((f"{depth} with the worst ties", "count", "hypotheses"), rows)


def show_claims(screen: Screen, result: StoredResult, in_full: bool = True) -> None:
    findings = shown_findings(result)
    verdicts = Counter(one["verdict"] for one in findings.values())
    if in_full or verdicts["violated"]:
        screen.section(claims_section(result))
    elif findings:
        undecided = f", and {verdicts['open']} are still open" * bool(verdicts["open"])
        screen.say()
        screen.say(
            f"Of {counted(len(findings), 'published claim')}, none is violated{undecided}. "
            "--claims lists them."
        )


def show_ending(screen: Screen, result: StoredResult) -> None:
    screen.say()
    if result.exact:
        screen.say(f"The search was complete, and took {result.seconds:.3g} s.")
        return
    opening = f"{_WHY[result.stopped or 'precision']} after {result.seconds:.3g} s."
    screen.say(f"{opening} Each range is proven to hold the true value.", "yellow")
    if result.stopped == "time limit":
        screen.say(_advice(result))


def _advice(result: StoredResult) -> str:
    unknown = [name for name, bounds in result.measures.items() if not bounds.exact]
    longer = "A longer --time-limit narrows the ranges, though each step costs more than the last."
    if len(unknown) < 2:
        return longer
    shared = f"{counted(len(unknown), 'open figure')} shared the time"
    return f"{longer} The {shared}: --measure {unknown[0]} gives it all to that one."
