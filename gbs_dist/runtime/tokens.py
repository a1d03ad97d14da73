"""A cluster's token: where Ray looks for it, and what to do when a cluster refuses us."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from gbs_dist.errors import InputError

_HOME_FILE = "~/.ray/auth_token"
_WHERE = f"in {_HOME_FILE}, in a file that RAY_AUTH_TOKEN_PATH names, or in RAY_AUTH_TOKEN"
TOKENS_ARE_OFF = "has tokens switched off, and refuses ours. Set RAY_AUTH_MODE=disabled"


@dataclass(frozen=True)
class Token:
    secret: str = field(repr=False)
    origin: str  # the variable or file

    def __post_init__(self) -> None:
        if not self.secret:
            raise InputError(f"the token in {self.origin} is empty")
        if not re.fullmatch(r"[!-~]+", self.secret):
            raise InputError(f"the token in {self.origin} holds spaces or other odd characters")

    @property
    def is_incidental(self) -> bool:
        """No setting asks for it: any `ray.init()` leaves a token in the home folder."""
        return self.origin == _HOME_FILE and _mode() != "token"


def _mode() -> str:
    return os.environ.get("RAY_AUTH_MODE", "").lower()


def _read(path: str) -> str:
    try:
        text = Path(os.path.expanduser(path)).read_text(errors="replace")
    except OSError as error:
        raise InputError(f"cannot read the token in {path}: {error.strerror}") from None
    return text.partition("\n")[0].strip()


def find_token() -> Token | None:
    """The first that there is, in Ray's order."""
    if _mode() == "disabled":
        return None
    if secret := os.environ.get("RAY_AUTH_TOKEN", "").strip():
        return Token(secret, "RAY_AUTH_TOKEN")
    if path := os.environ.get("RAY_AUTH_TOKEN_PATH"):
        return Token(_read(path), path)
    if os.path.isfile(os.path.expanduser(_HOME_FILE)) and (secret := _read(_HOME_FILE)):
        return Token(secret, _HOME_FILE)
    return None


def token_settings(token: Token | None) -> dict[str, str]:
    """For a process that joins a cluster. Ray 2.61 insists on a token unless told otherwise."""
    if token is None:
        return {"RAY_AUTH_MODE": "disabled"}
    return {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": token.secret}


def refusal(token: Token | None) -> str:
    """What a cluster with tokens has against us, and the remedy."""
    if token:
        return f"refused the token in {token.origin}. Put the cluster's own there"
    if _mode() == "disabled":
        return f"needs a token. Unset RAY_AUTH_MODE, and have the token {_WHERE}"
    return f"needs a token. Put it {_WHERE}"
