"""What `verify` found."""

from collections import Counter
from collections.abc import Iterable

from gbs_dist.bounds import Bounds
from gbs_dist.output.terminal.screen import Screen
from gbs_dist.text import counted, figure
from gbs_dist.verify.report import SIDES, Verification

_GROUNDS = {
    "certificate": "proven by certificate",
    "counting": "true of any table",
    "confirmed": "confirmed by independent search",
    "search": "rests on exhaustive search",
}


def _ground(report: Verification, name: str, side: str) -> str:
    """For a bound that is on trust, also how far a certificate or the checker's search reaches."""
    words, proven = _GROUNDS[report.grounds[name][side]], report.proven.get((name, side))
    if report.is_on_trust(name, side) and proven and proven.ground != "counting":
        bound = Bounds.of(proven.value)
        return f"{words}; at {'least' if side == 'lower' else 'most'} {figure(bound)} is proven"
    return words


def _show_one(screen: Screen, report: Verification) -> None:
    values = {name: figure(bounds) for name, bounds in report.measures.items()}
    rows = [
        (name, values.get(name, "one for each"), *(_ground(report, name, side) for side in SIDES))
        for name in report.grounds
    ]
    screen.table(("measure", "value", "lower bound", "upper bound"), rows)
    screen.say()
    rebuilt = " Its table was built again from the family, and is the same." * report.rebuilt
    screen.say(f"Verified {report.source}: every witness checks.{rebuilt}", "bold")


def _show_many(screen: Screen, tallies: dict[tuple[str, str], Counter[str]], results: int) -> None:
    counts = [(*key, *(f"{tally[one]:,}" for one in _GROUNDS)) for key, tally in tallies.items()]
    screen.table(("measure", "bound", *_GROUNDS.values()), counts)
    screen.say()
    screen.say(f"Verified {counted(results, 'result')}: every witness checks.", "bold")


def _trust(bounds: int, timed_out: bool, caveat: str) -> str:
    rest = f"{counted(bounds, 'bound')} that {'rests' if bounds == 1 else 'rest'}"
    left = [f"{rest} on exhaustive search."] * bool(bounds) + [caveat] * bool(caveat)
    remedy = " A longer --time-limit, or a result with --witnesses proof, may confirm more."
    if not left:
        return "Nothing is left on trust."
    return f"Left on trust: {' Also '.join(left)}{remedy * timed_out}"


def show_verifications(screen: Screen, reports: Iterable[Verification]) -> bool:
    """Return whether all passed."""
    tallies: dict[tuple[str, str], Counter[str]] = {}
    refused: list[Verification] = []
    results, last, caveat, timed_out = 0, None, "", False
    try:
        for report in reports:
            caveat, timed_out = report.caveat or caveat, timed_out or report.timed_out
            refused += [report] * bool(report.faults)
            if report.faults or not report.caveat:
                last, results = report, results + 1
            for name, sides in report.grounds.items():
                for side, ground in sides.items():
                    tallies.setdefault((name, side), Counter())[ground] += 1
    finally:  # after the progress bar has gone, and also after Ctrl-C
        for report in refused:
            for fault in report.faults:
                screen.say(f"{report.source}: {fault}", "red")
    if refused:
        screen.say(f"Verification FAILED for {len(refused):,} of {results:,}.", "bold red")
    elif last and results == 1:
        _show_one(screen, last)
    else:
        _show_many(screen, tallies, results)
    if not any(report.is_refuted for report in refused):
        on_trust = sum(tally["search"] for tally in tallies.values())
        screen.say(_trust(on_trust, timed_out, caveat), "bold")
    return not refused
