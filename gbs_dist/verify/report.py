"""What the checker found out about one result."""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal

from gbs_dist.bounds import Bounds
from gbs_dist.verify.table import RefusedError

Ground = Literal["certificate", "counting", "search"]
SIDES = ("lower", "upper")
_MALFORMED = (
    LookupError,
    TypeError,
    ValueError,
    AttributeError,
    ArithmeticError,
    StopIteration,
    zlib.error,
)


@dataclass
class Verification:
    source: str
    measures: dict[str, Bounds] = field(default_factory=dict)
    grounds: dict[str, dict[str, Ground]] = field(default_factory=dict)  # by measure and side
    rebuilt: bool = False  # the table was built again from its family, and is the same
    faults: list[str] = field(default_factory=list)
    caveat: str = ""  # only in a folder's last report, which is about its summary

    @contextmanager
    def checking(self, what: str) -> Iterator[None]:
        try:
            yield
        except RefusedError as error:
            self.faults.append(f"{what}: {error}")
        except _MALFORMED as error:
            self.faults.append(f"{what}: malformed ({type(error).__name__}: {error})")
