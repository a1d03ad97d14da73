"""Arguments and options that several commands share."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, signature
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from gbs_dist.measures.catalog import GROUPS
from gbs_dist.measures.measure import Witnesses
from gbs_dist.sources.tables.reading import Reading

Source = Annotated[
    str,
    Argument(metavar="SOURCE", help="A table's path, or family:key=value,... (see `families`)."),
]
Job = Annotated[Path, Argument(metavar="JOB.toml", help="The job file.")]
Address = Annotated[
    str | None,
    Option(
        metavar="A", help="A cluster to use: its head's HOST:PORT, or auto on one of its nodes."
    ),
]
Install = Annotated[bool, Option(help="Have Ray install the requirements on the cluster's nodes.")]
Measures = Annotated[
    list[str] | None,
    Option(
        "--measure",
        metavar="LIST",
        help=f"Measures and groups, with commas between: {', '.join(GROUPS)}.",
        show_default="every group",
    ),
]
TimeLimit = Annotated[
    float, Option(metavar="S", help="Seconds until proven bounds are given instead, or inf.")
]
Workers = Annotated[
    int | None,
    Option(
        metavar="N",
        help="Ray actors. 0 stays in this process.",
        show_default="one a core, as far as memory allows",
    ),
]
Memory = Annotated[int, Option(metavar="MIB", help="Memory for each worker.")]
Json = Annotated[bool, Option("--json", help="Print the result as one JSON object.")]
WitnessLevel = Annotated[
    Witnesses,
    Option(
        help="What --json holds for `verify`. small omits large certificates; proof adds hints."
    ),
]


def _table_option(kind: Any, flag: str, metavar: str | None, meaning: str) -> Any:
    return Annotated[
        kind,
        Option(flag, metavar=metavar, help=meaning, show_default=False),
    ]


_READING = {
    "name": _table_option(str | None, "--name", "COL", "The column that names the hypotheses."),
    "ignore": _table_option(list[str] | None, "--ignore", "COL", "Leave a column out."),
    "label": _table_option(
        str | None, "--label", "COL", "Rows with the same value there are one diagnosis."
    ),
    "weight": _table_option(str | None, "--weight", "COL", "The column of the rows' priors."),
    "cost": _table_option(str | None, "--cost", "ROW", "The row of the tests' costs."),
    "multiway": _table_option(
        list[str] | None,
        "--multiway",
        "COL",
        "Make one question of a column, or of all, with an answer for each value.",
    ),
    "min_split": _table_option(
        str | None, "--min-split", "B", "Count a test that surely rules out this share as tied."
    ),
    "given": _table_option(
        list[str] | None, "--given", "TEST=ANSWER", "Start from an answer that is known."
    ),
    "categorical": _table_option(
        list[str] | None,
        "--categorical",
        "COL",
        "Make a yes/no test of each value in a column, or in all.",
    ),
    "map": _table_option(
        list[str] | None, "--map", "VALUE=OTHER", "Read a value as yes, no, any or another."
    ),
    "exact": _table_option(list[str] | None, "--exact", "COL", "Take values just as written."),
    "skip": _table_option(list[str] | None, "--skip", "ROW", "Leave a row out."),
    "long": _table_option(
        str | None, "--long", "HYPOTHESIS,TEST[,ANSWER]", "The columns of a table in long form."
    ),
    "decimal": _table_option(
        str | None, "--decimal", "MARK", "The decimal mark of weights and costs: . or ,"
    ),
    "sheet": _table_option(str | None, "--sheet", "NAME", "The sheet of a workbook."),
    "transpose": _table_option(bool | None, "--transpose", None, "Hypotheses are the columns."),
    "header": _table_option(
        bool | None, "--header/--no-header", None, "Whether the first row is a header."
    ),
}


def reads_tables(command: Callable[..., None]) -> Callable[..., None]:
    """Replace a command's `reading` parameter by the options that make it up."""

    @wraps(command)
    def with_reading(**given: Any) -> None:
        chosen = {key: value for key in _READING if (value := given.pop(key)) is not None}
        command(**given, reading=Reading(**chosen))

    own = [one for one in signature(command).parameters.values() if one.name != "reading"]
    added = [
        Parameter(key, Parameter.KEYWORD_ONLY, default=None, annotation=option)
        for key, option in _READING.items()
    ]
    vars(with_reading)["__signature__"] = signature(command).replace(parameters=own + added)
    with_reading.__annotations__ = {one.name: one.annotation for one in own + added}
    return with_reading
