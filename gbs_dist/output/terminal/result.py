"""One result, in words that a newcomer can follow."""

from collections import Counter

from gbs_dist.bounds import Bounds
from gbs_dist.claims import shown_findings
from gbs_dist.decision_tree import NamedTree
from gbs_dist.measures.catalog import MEASURES
from gbs_dist.output.overview import claims_section, measures_section
from gbs_dist.output.terminal.screen import Screen, some
from gbs_dist.result import StoredResult
from gbs_dist.text import counted, figure, with_decimal

_MOST_STEPS = 20
_WHY = {
    "time limit": "The time limit was reached",
    "interrupted": "Interrupted",
    "precision": "The solver's precision or memory ran out",
}


def show_result(screen: Screen, result: StoredResult, with_claims: bool = False) -> None:
    show_problem(screen, result)
    if lines := _headline(result):
        screen.say()
        screen.say(" ".join(lines))
        _tell_worst_case(screen, result)
    screen.section(measures_section(result))
    if any(MEASURES[name].unit == "split" for name in result.measures):
        screen.say("A split is the smaller side's share: 1/2 is a perfect question.")
    _show_ratios(screen, result)
    _show_depths(screen, result)
    show_claims(screen, result, with_claims or "family" in result.document["problem"])
    show_ending(screen, result)


def show_problem(screen: Screen, result: StoredResult) -> None:
    document = result.document
    sizes = f"{counted(result.n, 'hypothesis', 'hypotheses')}, {counted(document['tests'], 'test')}"
    screen.say(f"{result.source}: {sizes}", "bold")
    for note in document["notes"]:
        screen.say(f"  {note}")
    if merged := [some(names, " = ") for names in document["merged"]]:
        screen.say(f"  Rows that no test tells apart count as one: {some(merged, '; ')}")


def _headline(result: StoredResult) -> list[str]:
    worst, best = result.measures.get("worst_max"), result.measures.get("worst_min")
    if worst is None:
        return []
    most = counted(int(worst.upper), "question")
    lines = [f"GBS identifies any of them within {most}, however its ties are broken."]
    if not worst.exact:
        lines.append(f"Some case needs at least {worst.lower}; the true worst case lies between.")
    elif best and best.exact and best != worst:
        lines.append(f"With the best ties, {best} are enough.")
    optimum = result.measures.get("optimal_worst", Bounds.of((result.n - 1).bit_length(), result.n))
    if optimum.exact:
        return [*lines, f"The best possible method needs {optimum}."]
    return [*lines, f"No method can promise fewer than {optimum.lower}."]


def _tell_worst_case(screen: Screen, result: StoredResult) -> None:
    worst, witnesses = result.witnesses.get("worst_max"), result.witnesses
    if not (worst and worst["path"]):
        return
    steps, name = worst["path"], worst["hypothesis"]
    case = "The worst case" if result["worst_max"].exact else "The worst case found"
    story = f"{case} is {name}, in {counted(len(steps), 'question')}."
    if "worst_min" in witnesses and result["worst_min"].exact:
        best = NamedTree.from_witness(result, "worst_min", "").root
        depth = next(visit.depth for visit in best.walk() if name in visit.node.names)
        story += f" The best ties find it in {depth}." * (best.height < len(steps))
    screen.say(story)
    rows = [
        (
            f"{step['test']}?",
            "yes" if step["answer"] else "no",
            f"{step['left']:,}",
            str(step["tied"] or ""),
        )
        for step in steps
    ]
    if len(rows) > _MOST_STEPS:
        rows[_MOST_STEPS - 2 : -1] = [(f"and {len(rows) - _MOST_STEPS + 1:,} more", "", "", "")]
    screen.table(("question", "answer", "left", "others as even"), rows)


def _show_ratios(screen: Screen, result: StoredResult) -> None:
    ratios = result.document["ratios"]
    if any("optimum" in one for one in ratios.values()):
        rows = [
            (
                name,
                *(
                    with_decimal(Bounds.from_dict(one[to])) if to in one else ""
                    for to in ("optimum", "information")
                ),
            )
            for name, one in ratios.items()
        ]
        screen.table(("the price of greed", "over the optimum", "over the information bound"), rows)


def _show_depths(screen: Screen, result: StoredResult) -> None:
    by_depth: dict[Bounds, list[str]] = {}
    for name, depth in result.depth_by_hypothesis.items():
        by_depth.setdefault(depth, []).append(name)
    deepest_first = sorted(by_depth, key=lambda depth: (depth.upper, depth.lower), reverse=True)
    rows = [(figure(one), f"{len(by_depth[one]):,}", some(by_depth[one])) for one in deepest_first]
    if rows:
        screen.table(("depth with the worst ties", "count", "hypotheses"), rows)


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
