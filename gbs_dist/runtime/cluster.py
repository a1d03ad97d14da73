"""What it takes to use someone's cluster: its address, and our package on its nodes."""

from __future__ import annotations

import re
import socket
from dataclasses import dataclass
from importlib.metadata import requires
from pathlib import Path
from urllib.parse import urlsplit

from gbs_dist.errors import InputError

PACKAGE = Path(__file__).parent.parent
CONNECT_SECONDS = 10


class UnreachableError(InputError):
    """The cluster gives no proper answer, though it may later."""


@dataclass(frozen=True)
class Cluster:
    address: str
    install: bool = True  # have Ray install our requirements on each node

    @property
    def takes_jobs(self) -> bool:
        return self.address.startswith(("http://", "https://"))

    def check_reachable(self) -> None:
        """Ray itself would keep trying for minutes."""
        if self.address == "auto":
            return
        try:
            place = urlsplit(self.address if "//" in self.address else f"//{self.address}")
            if not (place.hostname and place.port):
                raise ValueError
            socket.create_connection((place.hostname, place.port), CONNECT_SECONDS).close()
        except ValueError:
            raise InputError(f"{self.address!r} is no address: write HOST:PORT, or auto") from None
        except OSError as error:
            raise unreachable(self.address, error.strerror or str(error)) from None


def unreachable(address: str, cause: str) -> UnreachableError:
    return UnreachableError(
        f"cannot reach {address}: {cause}. Check that the head is running, and that its port is "
        "open to this machine or forwarded to it"
    )


def requirements() -> list[str]:
    """Ours, with those for workbooks. Ray is the cluster's own."""
    wanted = (
        re.fullmatch(r"([^;]+)(; extra == .xlsx.)?", one) for one in requires("gbs-dist") or ()
    )
    return [match[1] for match in wanted if match and not match[1].startswith("ray")]


def supported_ray() -> str:
    """The versions of Ray that we require, as a specifier."""
    return next(one for one in requires("gbs-dist") or () if one.startswith("ray")).removeprefix(
        "ray"
    )
