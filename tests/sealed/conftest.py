"""A real head and nodes, started by the scripts in cluster/."""

import os
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from support import ROOT, actors_below, alive, eventually

import gbs_dist
from gbs_dist import InputError
from gbs_dist.runtime.jobs_api import JobsApi


class Cluster:
    url, address = "http://127.0.0.1:8265", "127.0.0.1:6379"

    def __init__(self, folder):
        self.folder, self.nodes = Path(folder), []

    def start(self, script, *arguments, prefix=()):
        small = ["--num-cpus=1", "--object-store-memory=100000000"]
        line = [*prefix, ROOT / "cluster" / script, *arguments, *small]
        with (self.folder / f"node{len(self.nodes)}.txt").open("w") as log:
            self.nodes.append(
                psutil.Popen(line, stdout=log, stderr=subprocess.STDOUT, start_new_session=True)
            )
        return self.nodes[-1]

    def start_head(self, *arguments, prefix=()):
        def answers():
            with suppress(InputError):
                JobsApi(self.url).check_version()
                return True

        self.start("start-head.sh", f"--temp-dir={self.folder}", *arguments, prefix=prefix)
        eventually(answers)

    def restart_without_tokens(self):
        """The script insists on tokens, so it is given a `ray` that switches them off."""
        for node in alive(self.nodes):
            self.kill(node)
        (wrapper := self.folder / "bin/ray").parent.mkdir()
        wrapper.write_text(f'#!/bin/sh\nRAY_AUTH_MODE=disabled exec {shutil.which("ray")} "$@"')
        wrapper.chmod(0o755)
        self.start_head(prefix=["env", f"PATH={wrapper.parent}{os.pathsep}{os.environ['PATH']}"])

    def add_node(self):
        """With its own folder for jobs' files: Ray would unpack them over the head's."""
        own = f'mount -t tmpfs disk {self.folder}/session_latest/runtime_resources && exec "$@"'
        return self.start(
            "start-worker.sh", self.address, prefix=["unshare", "--mount", "sh", "-c", own, "sh"]
        )

    def actors(self):
        return actors_below(*self.nodes)

    def drivers(self):
        with suppress(psutil.Error):
            below = self.nodes[0].children(recursive=True)
            return [one for one in below if one.cmdline()[-1:] == ["gbs_dist.cli.on_cluster"]]

    def kill(self, node):
        for process in alive([node, *node.children(recursive=True)]):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        node.wait()


@pytest.fixture(scope="module")
def machines():
    with pytest.MonkeyPatch.context() as patch, tempfile.TemporaryDirectory(dir="/tmp") as folder:
        patch.setenv("RAY_AUTH_TOKEN_PATH", f"{folder}/secret/token")
        patch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
        yield (cluster := Cluster(folder))
        for node in alive(cluster.nodes):
            cluster.kill(node)


@pytest.fixture(scope="module")
def cluster(machines):
    """A head and a second node, both of which have compiled the kernels."""
    machines.start_head()
    machines.add_node()
    endless = {"grid": [{"family": "random", "n": 900, "tests": 300, "time_limit": 600}]}
    remote = gbs_dist.submit(endless, machines.url, install=False)
    eventually(lambda: remote.status().workers == 2, seconds=240)
    remote.cancel()
    return machines


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    """Small cells, files from several folders, and one cell of some seconds."""
    folder = tmp_path_factory.mktemp("job")
    (folder / "tables").mkdir()
    (folder / "tables/pump.csv").write_bytes((ROOT / "jobs/data/pump.csv").read_bytes())
    (folder / "job.toml").write_text(f"""
        time_limit = 600
        grid = [
            {{ family = "polygon", m = {{ from = 2, to = 12 }} }},
            {{ table = "tables/*.csv" }},
            {{ family = "shape", mask = "{ROOT}/jobs/data/cross.txt" }},
            {{ family = "random", n = 500, tests = 100, measures = "gbs,depth_by_hypothesis" }},
        ]""")
    return folder / "job.toml"
