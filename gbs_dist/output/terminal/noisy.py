"""The figures of noisy search."""

from gbs_dist.bounds import Bounds, parse_rational
from gbs_dist.output.terminal.result import show_claims, show_ending, show_problem
from gbs_dist.output.terminal.screen import Screen
from gbs_dist.result import StoredResult
from gbs_dist.text import MOST_LISTED, counted, figure, rounded

_MEANINGS = {
    "failure": "chance of ending at a wrong hypothesis",
    "queries_mean": "queries on average",
    "queries_median": "queries that half of all runs stay within",
    "queries_enough": "queries that a run stays within, with probability 1 - delta",
    "coin_error": "chance of getting one question wrong",
    "coin_in_time": "chance of getting one right within the tosses that Lemma 1 allows",
}


def show_noisy(screen: Screen, result: StoredResult) -> None:
    noisy, figures = result.document.get("noisy"), result.noisy_figures
    show_problem(screen, result)
    screen.say()
    if noisy is None:
        screen.say(
            f"Noisy search needs the exact worst_max, which is {figure(result['worst_max'])}."
        )
        show_ending(screen, result)
        return
    screen.say(
        f"Each answer is wrong with probability {noisy['p']}. The worst hypothesis and ties take "
        f"{figure(result['worst_max'])} questions, and each is asked at least "
        f"{counted(noisy['fewest_tosses'], 'time')}: the procedure is not told p, so it is wary."
    )
    rows = [
        (name, figure(figures[name]), meaning)
        for name, meaning in _MEANINGS.items()
        if name in figures
    ]
    screen.table(("figure", "value", "meaning"), rows)
    chances = {one["queries"]: Bounds.from_dict(one) for one in noisy["distribution"]}
    likeliest = sorted(sorted(chances, key=lambda total: -chances[total].lower)[:MOST_LISTED])
    if likeliest:
        screen.table(
            ("queries", "probability"), [(f"{one:,}", figure(chances[one])) for one in likeliest]
        )
        left_out = rounded(parse_rational(noisy["truncation_error"]), up=True)
        screen.say(
            f"--json lists {counted(len(chances), 'total')}. Truncation error: at most {left_out}."
        )
    show_claims(screen, result)
    if simulation := noisy.get("simulation"):
        screen.say()
        screen.say(
            f"Simulated {counted(simulation['runs'], 'run')} with seed {simulation['seed']}: "
            f"{simulation['failures']:,} failed, and they took {simulation['mean_queries']:,.1f} "
            f"queries on average. That {'agrees' if simulation['agrees'] else 'DISAGREES'}."
        )
    show_ending(screen, result)
