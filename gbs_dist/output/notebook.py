"""Results and jobs as a notebook shows them."""

from collections.abc import Iterable

from gbs_dist.output.overview import Section, claims_section, measures_sections
from gbs_dist.output.pages import render
from gbs_dist.output.telling import not_told_apart, title
from gbs_dist.result import StoredResult
from gbs_dist.sources.parameters import Value, read_parameters
from gbs_dist.sources.source import parameters_in, split_label


def sections_html(heading: str, sections: Iterable[Section]) -> str:
    return render("tables.html", title=heading, sections=sections)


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
        """The family's parameters, defaults included. A table has only its `min_split`, if any."""
        if "parameters" in self.document:
            return read_parameters(self.document["parameters"])
        if self.family:
            return parameters_in(self.source)  # the first release stored none
        return split_label(self.source)[1] if self.rules else {}

    def _repr_html_(self) -> str:
        notes = (Section(note=one) for one in (*self.document["notes"], *not_told_apart(self)))
        return sections_html(title(self), [*notes, *measures_sections(self), claims_section(self)])
