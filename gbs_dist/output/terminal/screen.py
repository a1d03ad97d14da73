"""Lines and tables on a terminal. Users' text is never read as markup or control codes."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from gbs_dist.output.overview import Section
from gbs_dist.text import printable

_PIPE_WIDTH = 200
_COLOURS = {"holds": "green", "tight": "green", "violated": "red", "open": "yellow"}


class Screen:
    def __init__(self, stderr: bool = False) -> None:
        self.console = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
        if not self.console.is_terminal:
            self.console.width = _PIPE_WIDTH

    def say(self, text: str = "", style: str = "", wrap: bool = True) -> None:
        wraps = wrap and self.console.is_terminal
        self.console.print(Text(printable(text), style), soft_wrap=not wraps)

    def section(self, section: Section) -> None:
        if section.title:
            self.say()
            self.say(section.title, "bold")
        if section.rows:
            self.table(section.headers, section.rows)
        if section.note:
            self.say(section.note)

    def table(self, headers: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for header in headers:
            table.add_column(header, overflow="fold")
        for row in rows:
            table.add_row(*(Text(printable(cell), _COLOURS.get(cell, "")) for cell in row))
        self.console.print()
        if self.console.is_terminal:
            self.console.print(table)
            return
        for line in self.console.render_lines(table, pad=False):
            self.console.out("".join(segment.text for segment in line).rstrip())
