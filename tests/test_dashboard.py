"""The client of Ray's dashboard, against a small model of it. sealed/ has the real one."""

import io
import json
import random
import threading
import zipfile
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

import pytest
from relay import Relay
from urllib3 import Retry

from gbs_dist import InputError, RemoteJob
from gbs_dist.runtime import dashboard, segments
from gbs_dist.runtime.cluster import UnreachableError
from gbs_dist.runtime.jobs_api import JobsApi, MissingFileError
from gbs_dist.runtime.segments import SegmentWriter, download
from gbs_dist.runtime.tokens import find_token

SEGMENT = 50_000
DATA = random.Random(0).randbytes(10 * SEGMENT + 123)


class Answer(BaseHTTPRequestHandler):
    """With the statuses and words of Ray 2.61."""

    def answer(self):
        head, url = self.server, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        head.asked.append((self.command, url.path))
        if (given := self.headers.get("Authorization")) != (head.token and f"Bearer {head.token}"):
            return 403 if given and head.token else 401, b"Unauthorized"
        if head.scripted:
            return head.scripted.pop(0)
        if url.path == "/api/v0/logs/file":
            path = head.logs / parse_qs(url.query)["filename"][0]
            return (200, path.read_bytes()) if path.exists() else (500, b"A file is not found at:")
        if self.command == "PUT":
            head.package = body
        if self.command == "POST":
            if (job := json.loads(body)["submission_id"]) in head.jobs:
                cause = f"Job with submission_id {job} already exists."
                return 500, f"Request failed with status code 400: {cause}".encode()
            head.jobs.append(job)
        return 200, b'{"ray_version": "2.61.0", "status": "RUNNING", "driver_node_id": "1"}'

    def do_GET(self):
        status, body = self.answer()
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    do_PUT = do_POST = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def scaled_down(monkeypatch, tmp_path):
    monkeypatch.setattr(dashboard, "_RETRY", Retry(total=3))
    monkeypatch.setattr(segments, "SEGMENT_BYTES", SEGMENT)
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("RAY_AUTH_MODE", "RAY_AUTH_TOKEN", "RAY_AUTH_TOKEN_PATH"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def head(tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Answer) as server:
        server.url, server.logs = f"http://127.0.0.1:{server.server_port}", tmp_path / "logs"
        server.token, server.asked, server.scripted, server.jobs = None, [], [], []
        server.logs.mkdir()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def relay(head):
    with Relay(head.url) as link:
        yield link


@pytest.fixture
def api(relay):
    (client := JobsApi(relay.url)).check_version()
    return client


@pytest.fixture
def written(head):
    writer = SegmentWriter(head.logs, "file")
    for start in range(0, len(DATA), 70_001):
        writer.append(DATA[start : start + 70_001])
    return writer


@pytest.fixture
def get(api, tmp_path):
    def read_whole(extent):
        return download(extent, tmp_path, partial(api.node_file, "1"), lambda _: None).read_bytes()

    return read_whole


def uploaded(head):
    return zipfile.ZipFile(io.BytesIO(head.package)).read("table")


def test_an_upload_may_outlast_every_limit_while_it_moves(api, relay, head, monkeypatch):
    monkeypatch.setattr(dashboard, "CONNECT_SECONDS", 3)
    monkeypatch.setattr(dashboard, "_SILENCE_SECONDS", 3)
    table, relay.bytes_per_second = random.Random(0).randbytes(48_000_000), 12_000_000
    api.upload({"table": table})
    assert uploaded(head) == table


def test_a_broken_upload_starts_again_and_is_then_pinned(api, relay, head):
    relay.cuts["up"] = [200_000]
    path = api.upload({"table": DATA}).replace("gcs://", "/api/packages/gcs/")
    assert uploaded(head) == DATA and not relay.cuts["up"] and head.asked[-1] == ("GET", path)


def test_a_job_whose_reply_was_lost_is_submitted_once(api, relay, head):
    relay.cuts["down"] = [0]
    api.submit("gbs-1", "true", {})
    assert head.jobs == ["gbs-1"] and head.asked.count(("POST", "/api/jobs/")) == 2


def test_each_break_costs_a_segment_at_most_however_many_there_are(get, written, relay):
    relay.cuts["down"] = list(range(70_000, 500_000, 70_000))
    most = len(DATA) + len(relay.cuts["down"]) * SEGMENT
    assert get(written.extent) == DATA and not relay.cuts["down"] and relay.moved["down"] < most


def test_a_download_that_gave_up_goes_on_where_it_stopped(get, written, relay):
    relay.down_after = 7.5 * SEGMENT
    with pytest.raises(UnreachableError):
        get(written.extent)
    relay.down_after, relay.moved["down"] = float("inf"), 0
    assert get(written.extent) == DATA and relay.moved["down"] < 3.5 * SEGMENT


def test_a_growing_file_is_downloaded_as_far_as_it_was_described(get, written, relay):
    before = written.extent
    written.append(b"more")
    assert get(before) == DATA
    relay.moved["down"] = 0
    assert get(written.extent) == DATA + b"more" and relay.moved["down"] < SEGMENT


def test_a_damaged_download_is_neither_used_nor_kept(get, written, head):
    head.scripted = [(200, bytes(SEGMENT))]
    with pytest.raises(InputError, match="did not arrive as it was written"):
        get(written.extent)
    assert get(written.extent) == DATA


@pytest.mark.parametrize("fault", [(500, b"RpcError"), (502, b""), (429, b""), (200, b"short")])
def test_a_passing_fault_is_tried_again(fault, get, written, head):
    head.scripted = [fault] * 3
    assert get(written.extent) == DATA


def test_a_lasting_fault_is_named_and_a_missing_file_is_asked_for_once(api, head):
    with pytest.raises(MissingFileError):
        api.node_file("1", "absent")
    assert head.asked.count(("GET", "/api/v0/logs/file")) == 1
    head.scripted = [(500, b"Traceback\nOSError: no space\n.")] * 4
    with pytest.raises(UnreachableError, match="answered 500: OSError: no space"):
        api.node_file("1", "absent")


def test_a_job_of_an_earlier_release_has_a_status_and_says_how_to_fetch_it(head, tmp_path):
    (head.logs / "gbs-1").mkdir()
    (head.logs / "gbs-1/state.json").write_text('{"length": 9, "progress": {"cells": 3}}')
    assert RemoteJob("gbs-1", head.url).status().cells == 3
    with pytest.raises(InputError, match="submitted by an earlier gbs-dist"):
        RemoteJob("gbs-1", head.url).fetch(tmp_path / "out")


@pytest.fixture
def home_token(tmp_path):
    (tmp_path / ".ray").mkdir()
    (tmp_path / ".ray/auth_token").write_text("from-home\n")


def test_the_token_is_found_in_rays_order(home_token, tmp_path, monkeypatch):
    assert find_token().secret == "from-home" and "from-home" not in repr(find_token())
    (tmp_path / "token").write_text("from-file")
    monkeypatch.setenv("RAY_AUTH_TOKEN_PATH", str(tmp_path / "token"))
    assert find_token().secret == "from-file"
    monkeypatch.setenv("RAY_AUTH_TOKEN", "from-variable")
    assert find_token().secret == "from-variable"
    monkeypatch.setenv("RAY_AUTH_MODE", "Disabled")
    assert find_token() is None


@pytest.mark.parametrize("token", ["from-home", None])
def test_the_token_at_home_needs_no_setting_and_is_in_nobodys_way(token, home_token, head, cli):
    head.token = token
    assert cli("status", "gbs-1", "--address", head.url)[:2] == (0, "running\n")


@pytest.mark.parametrize(
    ("theirs", "settings", "remedy"),
    [
        ("sesame", {}, "needs a token. Put it in ~/.ray/auth_token"),
        ("sesame", {"RAY_AUTH_TOKEN": "barley"}, "refused the token in RAY_AUTH_TOKEN"),
        (
            "sesame",
            {"RAY_AUTH_TOKEN": "sesame", "RAY_AUTH_MODE": "disabled"},
            "Unset RAY_AUTH_MODE",
        ),
        (None, {"RAY_AUTH_TOKEN": "sesame"}, "Set RAY_AUTH_MODE=disabled"),
        (None, {"RAY_AUTH_TOKEN": "open sesame"}, "holds spaces"),
        (None, {"RAY_AUTH_TOKEN_PATH": "/dev/null"}, "/dev/null is empty"),
        (None, {"RAY_AUTH_TOKEN_PATH": "absent"}, "cannot read the token in absent"),
    ],
)
def test_each_refusal_has_its_own_remedy(theirs, settings, remedy, head, cli, monkeypatch):
    head.token = theirs
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    status, _, error = cli("status", "gbs-1", "--address", head.url)
    assert status == 2 and remedy in " ".join(error.split())
    assert "sesame" not in error and "barley" not in error
