"""What the words in a table mean."""

import re
from collections.abc import Sequence, Set


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


Style = tuple[frozenset[str], frozenset[str]]  # the words for yes, and for no

_PAIRS = "1:0, 1:-1, true t:false f, yes y:no n, +:-, positive pos:negative neg, present:absent"
STYLES: list[Style] = [
    (_words(yes), _words(no))
    for yes, no in (pair.split(":") for pair in f"{_PAIRS}, pass:fail".split(","))
]
ANSWERS = frozenset().union(*(yes | no for yes, no in STYLES))
MARKS = _words("x * ✓ ✔ ● • fail").union(*(yes for yes, _ in STYLES))  # yes, where a blank is no
OPEN = _words("? ?? * ± variable varies unknown n/a na nan null <na> either any")
ANY = "any"  # what a value is mapped to, to make it an open cell
LIST_MARK = re.compile(r"[/;|]|, | or ")  # between the answers of a cell such as a/b
NAME_HEADERS = _words("name names id fault hypothesis item")
LABEL_HEADERS = _words("class diagnosis prognosis label target type category disease fault outcome")
WEIGHT_HEADERS = _words("weight rate frequency freq prior probability prob prevalence count")
SUMMARY_ROWS = _words("total totals sum cost costs price unit units")
COST_ROW = re.compile(r"\b(costs?|prices?)\b|^(time|duration|minutes|seconds)\b", re.IGNORECASE)
UNCOMPUTED = "#UNCOMPUTED!"  # stands for a workbook's formula that has no stored value
ERROR = re.compile(r"#(n/a|name\?|[a-z_/0]+!)|err:\d+", re.IGNORECASE)
NUMBER = re.compile(r"[+-]?[\d.,]*\d(e[+-]?\d+)?\s?%?", re.IGNORECASE)
WHOLE_NUMBER = re.compile(r"-?\d+")


def word(text: str) -> str:
    """A cell as it is compared: 1.0 and +1 are 1, and Red and RED are red. AA is not aa."""
    text = text.replace("\N{MINUS SIGN}", "-").replace("\N{EN DASH}", "-")
    if number := re.fullmatch(r"\+?(-?\d+)(?:[.,]0{1,2}|\.0+)?", text):
        return number[1]
    usual_case = text in (text.upper(), text.capitalize(), text.title())
    is_word = re.search(r"[^\W\d_]{3}", text) or text.lower() == "no"
    return text.lower() if usual_case and is_word else text


def style_of(values: Set[str]) -> Style | None:
    return next(((yes, no) for yes, no in STYLES if values <= yes | no), None)


def role_in(header: str) -> str | None:
    """The option that a header calls for, if it says that its column is not a test."""
    header = header.casefold()
    if set(re.findall(r"[^\W\d_]+", header)) & WEIGHT_HEADERS:
        return "weight"
    return "label" if {header, header.rpartition(" ")[2]} & LABEL_HEADERS else None


def is_running(words: Sequence[str]) -> bool:
    """Whether they count up from 0 or 1."""
    start = words[0] if words else ""
    return start in ("0", "1") and all(text == str(at) for at, text in enumerate(words, int(start)))
