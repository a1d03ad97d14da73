"""Requests to a Ray dashboard, over a link that may be slow or break.

A transfer may take any time, as long as it moves. Every request that we make is safe to repeat.
"""

from __future__ import annotations

import io
import re
from http import HTTPStatus
from typing import Any

import requests
from urllib3 import Retry
from urllib3.exceptions import MaxRetryError

from gbs_dist.errors import InputError
from gbs_dist.runtime.cluster import CONNECT_SECONDS, UnreachableError, unreachable
from gbs_dist.runtime.tokens import TOKENS_ARE_OFF, find_token, refusal

_SILENCE_SECONDS = 120
# The pauses add up to about a minute. We apply it ourselves: inside requests, it would neither see
# a reply that breaks off, nor tell Ray's lasting 500s from passing ones.
_RETRY = Retry(total=7, backoff_factor=0.5)
# Ray answers 500 to these too, though asking again would not help.
NO_SUCH_FILE = re.compile(r"A file is not found|Agent for node id: \w+ doesn't exist")
_AGENT_REFUSED = re.compile(r"Request failed with status code 4\d\d")


def _may_pass(reply: requests.Response) -> bool:
    if reply.status_code >= HTTPStatus.INTERNAL_SERVER_ERROR:
        return not (NO_SUCH_FILE.search(reply.text) or _AGENT_REFUSED.search(reply.text))
    return reply.status_code == HTTPStatus.TOO_MANY_REQUESTS


def complaint(reply: requests.Response) -> str:
    """A refusal in one line. Ray's are often tracebacks, which end with the cause."""
    lines = [line for line in reply.text.splitlines() if line.strip(". ")] or [""]
    return f"answered {reply.status_code}: {lines[-1][:300]}"


class Dashboard:
    def __init__(self, address: str) -> None:
        if not re.fullmatch(r"https?://[^\s@]+", address):
            raise InputError("jobs go to the dashboard's URL, such as http://127.0.0.1:8265")
        self.address, self._token = address.rstrip("/"), find_token()
        self._session = requests.Session()
        self._has_answered = False  # until then, the address is more likely wrong than the link

    def request(
        self, method: str, path: str, *, least_bytes: int = 0, **options: Any
    ) -> requests.Response:
        """The whole reply, once it is no passing fault. A success must have `least_bytes`."""
        retry = _RETRY
        while True:
            try:
                reply = self._authorised(method, path, **options)
            except requests.RequestException as error:
                silent = isinstance(error, requests.Timeout)
                fault = unreachable(self.address, "it is silent" if silent else "no connection")
                if not self._has_answered:
                    raise fault from None
            else:
                if _may_pass(reply):
                    fault = UnreachableError(f"{self.address}{path} {complaint(reply)}")
                elif reply.ok and len(reply.content) < least_bytes:
                    fault = UnreachableError(f"{self.address} keeps cutting a download short")
                else:
                    return reply
            try:
                retry = retry.increment()
            except MaxRetryError:
                raise fault from None
            retry.sleep()

    def _authorised(self, method: str, path: str, **options: Any) -> requests.Response:
        reply = self._send(method, path, **options)
        # A wrong token gets 403. It gets 401 from a cluster without tokens.
        if reply.status_code == HTTPStatus.UNAUTHORIZED and self._token:
            if not self._token.is_incidental:
                raise InputError(f"{self.address} {TOKENS_ARE_OFF}")
            self._token = None
            reply = self._send(method, path, **options)
        if reply.status_code in (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN):
            raise InputError(f"{self.address} {refusal(self._token)}")
        return reply

    def _send(
        self, method: str, path: str, upload: bytes = b"", **options: Any
    ) -> requests.Response:
        # The first limit also covers each write. Bytes would be one write, but a file goes in many.
        limits = _SILENCE_SECONDS if upload else CONNECT_SECONDS, _SILENCE_SECONDS
        body = io.BytesIO(upload) if upload else None
        reply = self._session.request(
            method, self.address + path, data=body, auth=self._add_token, timeout=limits, **options
        )
        self._has_answered = True
        return reply

    def _add_token(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        if self._token:
            request.headers["Authorization"] = f"Bearer {self._token.secret}"
        return request
