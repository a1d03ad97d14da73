import psutil
import pytest
from support import actors_below, eventually, findings

import gbs_dist
from gbs_dist import InputError
from gbs_dist.runtime.jobs_api import JobsApi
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
    assert findings(result) == expected and cli("verify", tmp_path)[0] == 0
    assert "A worker was lost" in cli("logs", remote.id, "--address", cluster.url)[1]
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


def test_a_damaged_download_is_not_used(cluster, tmp_path, monkeypatch):
    remote = submit(cluster, {"grid": [{"family": "three_points"}]})
    assert remote.follow(tmp_path / "whole").summary["exact"] == 1
    node_file = JobsApi.node_file

    def cut_short(api, node, name):
        data = b"".join(node_file(api, node, name))
        yield data[:-100] if name.endswith("journal.msgpack") else data

    monkeypatch.setattr(JobsApi, "node_file", cut_short)
    with pytest.raises(InputError, match="did not arrive as it was written"):
        remote.fetch(tmp_path / "cut")
    assert [path.name for path in (tmp_path / "cut").iterdir()] == ["journal.msgpack"]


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
            assert status == 2 and cause in error and "RAY_AUTH_TOKEN_PATH" in error


def test_the_dashboard_listens_on_loopback_only(cluster):
    listening = {
        one.laddr.ip
        for one in psutil.net_connections()
        if one.laddr.port == 8265 and one.status == "LISTEN"
    }
    assert listening == {"127.0.0.1"}
