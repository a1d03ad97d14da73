"""Results and jobs as a notebook shows them."""

from collections.abc import Iterable

from gbs_dist.output.overview import Section, claims_section, measures_section
from gbs_dist.output.pages import render
from gbs_dist.result import StoredResult
from gbs_dist.sources.parameters import Value, read_parameters
from gbs_dist.sources.source import parameters_in
from gbs_dist.text import counted


def sections_html(title: str, sections: Iterable[Section]) -> str:
    return render("tables.html", title=title, sections=sections)


class Result(StoredResult):
    """What was found out about one problem. `document` is the object that `analyze --json` prints.

    `result["worst_max"]` is short for `result.measures["worst_max"]`.
    """

    @property
    def family(self) -> str | None:
        """The name of the built-in family or of the function. None for a table."""
        name: str | None = self.document.get("family") or self.document["problem"].get("family")
        return name

    @property
    def parameters(self) -> dict[str, Value]:
        """The family's parameters, defaults included. Empty for a table."""
        if "parameters" in self.document:
            return read_parameters(self.document["parameters"])
        return parameters_in(self.source) if self.family else {}  # the first release stored none

    def _repr_html_(self) -> str:
        title = f"{self.source}: {counted(self.n, 'hypothesis', 'hypotheses')}"
        return sections_html(title, [measures_section(self), claims_section(self)])
