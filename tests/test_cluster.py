"""Clusters: what can be checked without one, and the door to the tests that start one."""

import json
import os
import re
import runpy
import socket
import subprocess
import sys
import threading
from contextlib import nullcontext
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from support import ROOT, sealed

from gbs_dist.runtime.host import _remedy

JOB = ROOT / "jobs/quickstart.toml"


def run_sealed(name):
    line = [
        *sealed(),
        sys.executable,
        "-m",
        "pytest",
        "-qxs",
        "--durations=5",
        "-p",
        "no:cacheprovider",
        f"tests/sealed/{name}",
    ]
    status = subprocess.call(line, cwd=ROOT, env=os.environ | {"SEALED": "1"})
    assert status == 0


def test_on_a_real_head_and_a_second_node():
    run_sealed("test_submit.py")


@pytest.mark.skipif(not os.environ.get("SOAK"), reason="make soak")
@pytest.mark.parametrize("name", ["test_two_hosts.py", "test_soak.py"])
def test_soak(name):
    run_sealed(name)


def test_the_ray_job_names_the_image_and_the_ray_of_the_dockerfile():
    docker, job = (
        (ROOT / "cluster" / name).read_text() for name in ("Dockerfile", "kuberay/ray-job.yaml")
    )
    assert set(re.findall(r"image: (\S+)", job)) == set(re.findall(r" -t (\S+)", docker))
    assert re.findall(r'rayVersion: "(.+)"', job) == re.findall(r"ray\[default]==([\d.]+)", docker)


@pytest.mark.parametrize("status", [1, 2, 3])
def test_the_ray_job_fails_for_any_cause_but_a_violated_claim(status, monkeypatch):
    job = (ROOT / "cluster/kuberay/ray-job.yaml").read_text()
    script = ROOT / re.search(r"entrypoint: python /opt/gbs_dist/(\S+)", job)[1]
    monkeypatch.setattr("gbs_dist.cli.main.main", lambda: sys.exit(status))
    with nullcontext() if status == 1 else pytest.raises(SystemExit, match=str(status)):
        runpy.run_path(str(script), run_name="__main__")


def test_an_unreachable_address(cli, tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = "{}:{}".format(*closed.getsockname())
        for arguments in (
            ("submit", JOB, "--address", f"http://{address}"),
            ("status", "gbs-1", "--address", f"http://{address}"),
            ("run", JOB, "--out", tmp_path, "--address", address),
            ("analyze", "three_points", "--address", address),
        ):
            status, _, error = cli(*arguments)
            assert status == 2 and "cannot reach" in error and "head is running" in error


def test_a_version_mismatch(cli):
    class OldDashboard(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"ray_version": "2.9.3"}).encode())

    with HTTPServer(("127.0.0.1", 0), OldDashboard) as server:
        threading.Thread(target=server.handle_request).start()
        status, _, error = cli("submit", JOB, "--address", f"http://127.0.0.1:{server.server_port}")
    assert status == 2 and "runs Ray 2.9.3, but gbs-dist needs ray" in error
    assert "use `submit`" in _remedy(RuntimeError("Version mismatch: The cluster was started"), "")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("submit", JOB, "--address", "127.0.0.1:6379"), "dashboard's URL"),
        (("analyze", "three_points", "--address", "http://127.0.0.1:9"), "HOST:PORT"),
        (("analyze", "three_points", "--address", "head"), "is no address"),
        (("analyze", "three_points", "--address", "auto", "--workers", 0), "takes no address"),
        (("logs", "../version", "--address", "http://127.0.0.1:9"), "not a job's id"),
    ],
)
def test_the_wrong_kind_of_address(cli, arguments, message):
    status, _, error = cli(*arguments)
    assert status == 2 and message in error
