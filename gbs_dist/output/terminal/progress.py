"""Progress on standard error: a bar on a terminal, and a line now and then elsewhere."""

from __future__ import annotations

import time
from datetime import timedelta

from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table

from gbs_dist.output.terminal.screen import Screen

_QUIET_SECONDS = 1  # quick work shows nothing
_LINE_SECONDS = 10


class Progress:
    def __init__(self, enabled: bool) -> None:
        self._screen = Screen(stderr=True) if enabled else None
        self._live: Live | None = None
        self._started = self._printed = time.perf_counter()
        self._first: tuple[float, float] | None = None  # a share, and when it was reached

    def note(self, text: str) -> None:
        if self._screen:
            self._screen.say(text, "dim")

    def update(self, share: float, what: str) -> None:
        self.show(share, f"{share:.0%} {what}")

    def show(self, share: float, standing: str, time_limit: float | None = None) -> None:
        now = time.perf_counter()
        if self._first is None:
            self._started = self._printed = now
        if self._first is None or self._first[0] == 0:
            self._first = share, now  # what was resumed, or went on starting, sets no pace
        if self._screen is None or now - self._started < _QUIET_SECONDS:
            return
        gained, taken = share - self._first[0], now - self._first[1]
        left = taken * (1 - share) / gained if gained > 1e-9 else float("inf")
        text = f"{standing or 'Tracing the witnesses'}, {self._estimate(left, now, time_limit)}"
        if self._screen.console.is_terminal:
            line = Table.grid(padding=(0, 1))
            line.add_row(ProgressBar(1, share, width=24), text)
            if self._live is None:
                self._live = Live(
                    console=self._screen.console,
                    auto_refresh=False,
                    transient=True,
                    redirect_stdout=False,
                )
                self._live.start()
            self._live.update(line, refresh=True)
        elif now - self._printed >= _LINE_SECONDS:
            self._printed = now
            self._screen.say(text)

    def _estimate(self, seconds: float, now: float, time_limit: float | None) -> str:
        elapsed = now - self._started
        if time_limit and seconds > time_limit - elapsed:
            return f"time limit in {timedelta(seconds=round(max(0, time_limit - elapsed)))}"
        return (
            f"about {timedelta(seconds=round(seconds))} left"
            if seconds < 1e9
            else "no estimate yet"
        )

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, *_: object) -> None:
        if self._live:
            self._live.stop()
