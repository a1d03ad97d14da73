"""Arguments and options that several commands share."""

from typing import Annotated

from typer import Argument, Option

_TABLES = "Reading a table"

Source = Annotated[
    str,
    Argument(
        metavar="SOURCE",
        help="A table's path, or family:key=value,... (see `families`).",
        show_default=False,
    ),
]
Workers = Annotated[
    int | None,
    Option(
        metavar="N", help="Ray actors to use. 0 stays in this process.", show_default="one a core"
    ),
]
Memory = Annotated[int, Option(metavar="MIB", help="Memory for each worker.")]
Json = Annotated[bool, Option("--json", help="Print the result as one JSON object.")]

Name = Annotated[
    str | None,
    Option(
        "--name",
        metavar="COL",
        help="The column that names the hypotheses.",
        rich_help_panel=_TABLES,
    ),
]
Ignore = Annotated[
    list[str] | None, Option(metavar="COL", help="Leave a column out.", rich_help_panel=_TABLES)
]
Categorical = Annotated[
    list[str] | None,
    Option(metavar="COL", help="Make a test of each value in a column.", rich_help_panel=_TABLES),
]
Map = Annotated[
    list[str] | None,
    Option(
        "--map", metavar="VALUE=yes|no", help="Say what a value means.", rich_help_panel=_TABLES
    ),
]
Transpose = Annotated[
    bool, Option("--transpose", help="The hypotheses are the columns.", rich_help_panel=_TABLES)
]
Header = Annotated[
    bool | None,
    Option(
        "--header/--no-header",
        help="Whether the first row is a header.",
        show_default="found out",
        rich_help_panel=_TABLES,
    ),
]
