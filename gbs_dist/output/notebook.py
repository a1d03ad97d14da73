"""Results and jobs as a notebook shows them."""

from collections.abc import Iterable

from gbs_dist.output.overview import Section, claims_section, measures_section
from gbs_dist.output.pages import render
from gbs_dist.result import StoredResult
from gbs_dist.text import counted


def sections_html(title: str, sections: Iterable[Section]) -> str:
    return render("tables.html", title=title, sections=sections)


class Result(StoredResult):
    """What was found out about one problem. `document` is the object that `analyze --json` prints.

    `result["worst_max"]` is short for `result.measures["worst_max"]`.
    """

    def _repr_html_(self) -> str:
        title = f"{self.source}: {counted(self.n, 'hypothesis', 'hypotheses')}"
        return sections_html(title, [measures_section(self), claims_section(self)])
