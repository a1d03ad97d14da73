"""What a kind of job is asked to draw, and what it gives back."""

from typing import Literal, NamedTuple

FileType = Literal["svg", "pdf"]


class PlotRequest(NamedTuple):
    file_type: FileType | None  # None for the page
    x: str | None = None  # a parameter, in place of the number of hypotheses
    caveat: str = ""  # which cells are missing. A saved plot must say that itself
    other_axes: int = 0  # how many more may be drawn, over all families, for a reader to choose


class Plot(NamedTuple):
    name: str  # fit for a file
    title: str
    caption: str
    data: bytes
    family: str = ""  # if it shows only one
    x: str = ""  # if it is one of several that differ in that
