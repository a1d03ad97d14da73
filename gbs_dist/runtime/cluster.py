"""What it takes to use someone's cluster: its address, its token, and our package on its nodes."""

from __future__ import annotations

import os
import re
import socket
from dataclasses import dataclass
from importlib.metadata import requires
from pathlib import Path
from urllib.parse import urlsplit

from gbs_dist.errors import InputError

PACKAGE = Path(__file__).parent.parent
CONNECT_SECONDS = 10
TOKEN_REMEDY = (
    "Put the cluster's token in a file that RAY_AUTH_TOKEN_PATH names, or in RAY_AUTH_TOKEN"
)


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


def unreachable(address: str, cause: str) -> InputError:
    return InputError(
        f"cannot reach {address}: {cause}. Check that the head is running, and that its port is "
        "open to this machine or forwarded to it"
    )


def token() -> str | None:
    """From where Ray looks. The file in the home folder counts only if tokens are switched on."""
    if given := os.environ.get("RAY_AUTH_TOKEN", "").strip():
        return given
    path, usual = os.environ.get("RAY_AUTH_TOKEN_PATH"), Path.home() / ".ray/auth_token"
    if not path and not (os.environ.get("RAY_AUTH_MODE") == "token" and usual.exists()):
        return None
    try:
        return Path(path or usual).read_text(errors="replace").strip()
    except OSError as error:
        raise InputError(f"cannot read the token in {path or usual}: {error.strerror}") from None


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
