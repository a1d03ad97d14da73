"""A result in its table's own terms: what was read, what cannot be told apart, and the promise."""

from __future__ import annotations

from collections import defaultdict
from fractions import Fraction

from gbs_dist.bounds import Bounds
from gbs_dist.measures.catalog import MEASURES
from gbs_dist.result import StoredResult
from gbs_dist.sources.tables.building import SPLIT_COLUMN
from gbs_dist.text import MOST_LISTED, amount, counted, depth_text, some, with_decimal
from gbs_dist.work import Document


def _stored_rules(result: StoredResult) -> Document:
    """Empty also if the result has no witnesses."""
    return dict(result.document["problem"].get("rules", {}))


def labels_by_name(result: StoredResult) -> dict[str, list[str]]:
    names = result.document["problem"].get("hypotheses", ())
    return dict(zip(names, _stored_rules(result).get("labels", ()), strict=False))


def costs_by_test(result: StoredResult) -> dict[str, Fraction]:
    tests, costs = (
        result.document["problem"].get("tests", ()),
        _stored_rules(result).get("costs", ()),
    )
    return dict(zip(tests, map(Fraction, costs), strict=False))


def with_label(name: str, labels: dict[str, list[str]], shown: str = "") -> str:
    return (shown or name) + (f" ({' or '.join(labels[name])})" if name in labels else "")


def title(result: StoredResult) -> str:
    sizes = counted(result.n, "hypothesis", "hypotheses"), counted(result.document["tests"], "test")
    return f"{result.source}: {', '.join(sizes)}" + f"; {', '.join(result.rules)}" * bool(
        result.rules
    )


def _merged(result: StoredResult) -> tuple[list[str], list[str]]:
    """The sets of equal rows that have one diagnosis, and the others."""
    labels, harmless, others = labels_by_name(result), list[str](), list[str]()
    for first, names in result.merged_names.items():
        text = with_label(first, labels, some(names, " = "))
        (harmless if len(labels.get(first, ())) == 1 else others).append(text)
    return harmless, others


def not_told_apart(result: StoredResult) -> list[str]:
    (harmless, merged), labels, lines = _merged(result), labels_by_name(result), []
    if pairs := result.inseparable:
        count = result.inseparable_count
        shown = [
            " and ".join(with_label(name, labels) for name in pair) for pair in pairs[:MOST_LISTED]
        ]
        more = f"; and {count - len(shown):,} more" * (count > len(shown))
        lines.append(f"No test tells these apart for certain: {'; '.join(shown)}{more}")
    if merged:
        rows = "Rows of different diagnoses" if labels else "Rows"
        lines.append(f"{rows} that no test tells apart count as one: {some(merged, '; ')}")
    if harmless:
        lines.append(f"Equal rows of one diagnosis count as one: {some(harmless, '; ', 3)}")
    return lines


def _is_split(result: StoredResult) -> bool:
    """Whether a column of several values became a yes/no test for each."""
    return any(SPLIT_COLUMN in note for note in result.document["notes"])


def _depth(result: StoredResult, depth: Fraction) -> str:
    text = depth_text(depth, result.has_costs)
    only_yes_no = _is_split(result) and "several answers" not in result.rules
    return text.replace("question", "yes/no question") if only_yes_no else text


def _promise(result: StoredResult, most: str) -> str:
    within = f"within {most}, however its ties are broken."
    if result.inseparable or _merged(result)[1]:
        return f"GBS ends {within} It may end with several left, which it cannot tell apart."
    found = "finds the diagnosis" if "labels" in result.rules else "identifies any of them"
    return f"GBS {found} {within}"


def _optimum(result: StoredResult) -> list[str]:
    optimum = result.measures.get("optimal_worst")
    if optimum is None and not result.rules:  # under any rule, this count could be false
        optimum = Bounds.of((result.n - 1).bit_length(), result.n)
    if optimum is None:
        return []
    method, least = "method" + " with these tests" * _is_split(result), amount(optimum.lower)
    if optimum.exact:
        return [f"The best possible {method} {'costs' if result.has_costs else 'needs'} {least}."]
    return [
        f"No {method} can promise {'a cost below' if result.has_costs else 'fewer than'} {least}."
    ]


def headline(result: StoredResult) -> list[str]:
    worst, best = result.measures.get("worst_max"), result.measures.get("worst_min")
    if worst is None:
        return []
    lines = [_promise(result, _depth(result, worst.upper))]
    verb = "costs" if result.has_costs else "needs"
    if "loose greed" in result.rules:
        share = _stored_rules(result).get("min_split", "min_split")
        lines.append(f"Here a test also counts as tied if it surely rules out a share of {share}.")
    if not worst.exact:
        least = amount(worst.lower)
        lines.append(f"Some case {verb} at least {least}; the true worst case lies between.")
    elif best and best.exact and best != worst:
        is_enough = "is enough" if result.has_costs or best == 1 else "are enough"
        lines.append(f"With the best ties, {amount(best.value)} {is_enough}.")
    lines += _optimum(result)
    if "weights" in result.rules and (average := result.measures.get("average_max")):
        mean = with_decimal(average)
        lines.append(f"On average by weight, GBS with the worst ties {verb} {mean}.")
    if _is_split(result):
        lines.append("To count a column of several values as one question, use --multiway.")
    return lines


def meaning(measure: str, has_costs: bool, has_weights: bool = False) -> str:
    text = MEASURES[measure].meaning
    if has_costs:
        text = text.replace("most questions", "highest cost").replace("questions", "cost")
    return text.replace("on average", "on average by weight") if has_weights else text


def left_out(result: StoredResult) -> list[str]:
    by_reason = defaultdict(list)
    for name, reason in result.document.get("not_offered", {}).items():
        by_reason[reason].append(name)
    return [f"Left out: {', '.join(names)} ({reason})." for reason, names in by_reason.items()]
