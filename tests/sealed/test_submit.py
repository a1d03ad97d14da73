import shutil
from importlib.metadata import version

import psutil
import pytest
from packaging.version import Version
from relay import Relay
from support import actors_below, eventually, findings
from urllib3 import Retry

import gbs_dist
from gbs_dist.engine.kernel_cache import cache_folder
from gbs_dist.runtime import dashboard
from gbs_dist.runtime.cluster import PACKAGE
from gbs_dist.runtime.journal import read_records


@pytest.fixture(scope="module")
def expected(job):
    return findings(gbs_dist.run(job, job.parent / "here", workers=0))


def submit(cluster, job, out=None, **options):
    return gbs_dist.submit(job, cluster.url, out, install=False, **options)


def at_the_hard_cell(remote):
    status = remote.status()
    assert status.state in ("pending", "running"), remote.logs()
    return status.ended == 13 and status.share > 13.05 / 14


def test_a_job_survives_an_actor_and_a_node_and_takes_in_a_new_node(
    cluster, job, expected, tmp_path, cli
):
    remote = submit(cluster, job)
    eventually(lambda: at_the_hard_cell(remote) and remote.status().workers == 2)
    assert cli("status", remote.id, "--address", cluster.url)[1].startswith("running: 13 of 14")
    assert remote.fetch(tmp_path).summary["pending"] == 1
    commands = " ".join(
        " ".join(one.info["cmdline"] or ()) for one in psutil.process_iter(["cmdline"])
    )
    eventually(lambda: actors_below(cluster.nodes[0]))[0].kill()
    cluster.kill(cluster.nodes[1])
    newcomer = cluster.add_node()
    result = remote.follow(tmp_path)
    assert findings(result) == expected and cli("verify", tmp_path, "--time-limit", 1)[0] == 0
    logs = " ".join(cli("logs", remote.id, "--address", cluster.url)[1].split())
    assert "A worker was lost" in logs and "lack of memory, lower --memory or --workers" in logs
    assert newcomer.is_running() and list(result.results())[-1].document["workers"] >= 3

    def cell_records():
        return [one for _, one in read_records(tmp_path / "journal.msgpack") if "key" in one]

    before = cell_records()
    assert cli("fetch", remote.id, "--address", cluster.url, "--out", tmp_path)[0] == 0
    assert cell_records() == before

    token = (cluster.folder / "secret/token").read_bytes().strip()
    written = [
        *cluster.folder.glob("*.txt"),
        *cluster.folder.glob("session_latest/logs/**/*"),
        *tmp_path.iterdir(),
    ]
    assert [path for path in written if path.is_file() and token in path.read_bytes()] == []
    assert token.decode() not in commands
    assert (cluster.folder / "secret/token").stat().st_mode & 0o077 == 0


def test_a_cancelled_job_and_a_killed_driver_both_resume(cluster, job, expected, tmp_path, cli):
    def saved_seconds():
        records = read_records(tmp_path / "journal.msgpack")
        return [record["saved"]["seconds"] for _, record in records if record["kind"] == "progress"]

    first = submit(cluster, job, keep=str(cluster.folder / "kept"))
    eventually(lambda: at_the_hard_cell(first))
    assert cli("cancel", first.id, "--address", cluster.url)[1].startswith("stopped")
    assert first.fetch(tmp_path).summary["bounded"] == 1
    assert (cluster.folder / "kept/results.jsonl").exists()

    before = saved_seconds()
    second = submit(cluster, job, tmp_path)
    eventually(
        lambda: second.status().cells and second.fetch(tmp_path) and saved_seconds() != before
    )
    eventually(cluster.drivers)[-1].kill()
    eventually(lambda: second.status().state == "failed")
    second.fetch(tmp_path)
    assert saved_seconds() == sorted(saved_seconds())  # it went on from where the first had got to

    result = gbs_dist.run(job, tmp_path, address=cluster.address, install=False)
    assert findings(result) == expected and result.summary["resumed"] == 12
    solved = [
        record["result"]
        for _, record in read_records(tmp_path / "journal.msgpack")
        if "result" in record
    ]
    assert sum(result["stopped"] is None for result in solved) == 13


def test_a_census_comes_back_whole(cluster, tmp_path):
    census = {"kind": "census", "hypotheses": 4}
    here = gbs_dist.run(census, tmp_path / "here", workers=0)
    fetched = submit(cluster, census).follow(tmp_path / "fetched")
    assert fetched.summary == here.summary and findings(fetched) == findings(here)


def test_a_function_travels_as_its_tables(cluster, tmp_path):
    def steps(n):
        return [[row > test for test in range(n)] for row in range(12 // (n - 3))]

    job = {"measures": "gbs", "grid": [{"family": steps, "n": range(3, 7)}]}
    here = gbs_dist.run(job, tmp_path / "here", workers=0)
    fetched = submit(cluster, job).follow(tmp_path / "fetched")
    assert fetched.summary == here.summary and findings(fetched) == findings(here)
    assert [one.parameters["n"] for one in fetched.results()] == [4, 5, 6]


@pytest.fixture
def add_to_package(tmp_path, monkeypatch):
    """Add a line to a module of the package that `submit` sends."""
    copy = shutil.copytree(PACKAGE, tmp_path / "code/gbs_dist")
    monkeypatch.setattr("gbs_dist.api.remote.PACKAGE", copy)
    return lambda name, line: (copy / name).write_text((copy / name).read_text() + line)


def test_a_job_goes_and_comes_back_over_a_poor_link(
    cluster, add_to_package, tmp_path, cli, monkeypatch
):
    add_to_package("runtime/segments.py", "SEGMENT_BYTES = 8000")
    monkeypatch.setattr(dashboard, "_RETRY", Retry(total=3))
    grid = {"family": "random", "n": 60, "tests": 20, "seed": {"from": 1, "to": 100}}
    job = {"measures": "gbs", "grid": [grid]}
    with Relay(cluster.url, bytes_per_second=1_000_000) as relay:
        relay.unavailable, relay.cuts["up"] = 2, [100_000]
        remote = gbs_dist.submit(job, relay.url, install=False)
        eventually(lambda: remote.status().state == "succeeded")
        segments = (cluster.folder / "session_latest/logs" / remote.id).glob("journal.gz.*")
        size = sum(one.stat().st_size for one in segments)

        fetch = "fetch", remote.id, "--address", relay.url, "--out", tmp_path / "out"
        relay.moved["down"], relay.down_after = 0, 0.7 * size
        status, _, error = cli(*fetch)
        assert status == 2 and "goes on where this stopped" in " ".join(error.split())
        relay.moved["down"], relay.down_after, relay.unavailable = 0, float("inf"), 2
        relay.cuts["down"] = [10_000]
        assert cli(*fetch)[0] == 0 and relay.cuts == {"up": [], "down": []}
        assert relay.moved["down"] < 0.8 * size
    here = gbs_dist.run(job, tmp_path / "here", workers=0)
    assert findings(gbs_dist.load(tmp_path / "out")) == findings(here)
    assert not list((tmp_path / "out").glob(".download-*"))


def test_a_violated_claim_is_a_success_to_ray_and_status_1_to_us(
    cluster, add_to_package, tmp_path, cli
):
    false = 'CLAIMS["false"] = Claim("false", "", "worst_max", "<=", lambda _: 0)'
    add_to_package("claims/__init__.py", false)
    (job := tmp_path / "job.toml").write_text('grid = [{ family = "three_points" }]')
    at = "--address", cluster.url
    status, out, _ = cli("submit", job, *at, "--no-install", "--out", tmp_path / "followed")
    assert status == 1 and "violated: false on three_points" in out
    assert cli("status", out.split()[0], *at)[1].startswith("succeeded\n1 violated claim")
    assert cli("fetch", out.split()[0], *at, "--out", tmp_path / "fetched")[0] == 1


def test_without_the_token_it_is_refused(cluster, job, cli, monkeypatch):
    monkeypatch.delenv("RAY_AUTH_TOKEN_PATH")
    monkeypatch.setenv("HOME", str(cluster.folder))
    for token, cause in (("", "needs a token"), ("wrong", "refused")):
        monkeypatch.setenv("RAY_AUTH_TOKEN", token)
        for arguments in (
            ("submit", job, "--address", cluster.url),
            ("analyze", "three_points", "--address", cluster.address),
        ):
            status, _, error = cli(*arguments)
            assert status == 2 and cause in error and "RAY_AUTH_TOKEN" in error


def test_the_token_is_found_where_ray_leaves_it(cluster, tmp_path, cli, monkeypatch):
    (tmp_path / ".ray").mkdir()
    shutil.copy(cluster.folder / "secret/token", tmp_path / ".ray/auth_token")
    monkeypatch.delenv("RAY_AUTH_TOKEN_PATH")
    monkeypatch.setenv("GBS_DIST_CACHE", str(cache_folder().parent))
    monkeypatch.setenv("HOME", str(tmp_path))
    assert "knows no job" in cli("status", "gbs-1", "--address", cluster.url)[2]
    assert cli("analyze", "three_points", "--address", cluster.address, "--no-install")[0] == 0


def test_the_dashboard_listens_on_loopback_only(cluster):
    listening = {
        one.laddr.ip
        for one in psutil.net_connections()
        if one.laddr.port == 8265 and one.status == "LISTEN"
    }
    assert listening == {"127.0.0.1"}


def test_a_kept_job_outlives_its_head(cluster, tmp_path, cli, monkeypatch):
    """This must come last. The new head has no tokens, which tests that too."""
    job, keep = {"grid": [{"family": "polygon", "m": [4, 5]}]}, str(tmp_path / "kept")
    first = submit(cluster, job, keep=keep)
    before = findings(first.follow(tmp_path / "before"))
    monkeypatch.setenv("RAY_AUTH_MODE", "disabled")
    cluster.restart_without_tokens()
    status, _, error = cli("fetch", first.id, "--address", cluster.url, "--out", tmp_path / "after")
    assert status == 2 and "again with the same --keep" in " ".join(error.split())
    again = submit(cluster, job, keep=keep)
    assert findings(again.follow(tmp_path / "after")) == before
    assert gbs_dist.load(keep).summary["resumed"] == 2

    monkeypatch.delenv("RAY_AUTH_MODE")
    analyze = "analyze", "three_points", "--address", cluster.address, "--no-install"
    if Version(version("ray")) >= Version("2.61"):  # an earlier one ignores a needless token
        for arguments in (analyze, ("status", again.id, "--address", cluster.url)):
            status, _, error = cli(*arguments)
            assert status == 2 and "RAY_AUTH_MODE=disabled" in error
    monkeypatch.delenv("RAY_AUTH_TOKEN_PATH")
    monkeypatch.setenv("HOME", str(tmp_path))
    assert cli(*analyze)[0] == 0
