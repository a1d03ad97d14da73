"""A head and a worker that share neither a network stack nor a disk with the client or each other.

STOCK may name the bin folder of an environment that holds only ray[default]. The nodes then run
from there, and install what the job needs from the wheels in the folder WHEELS.
"""

import os
import subprocess

from support import actors_below, eventually, findings

import gbs_dist

HEAD, WORKER = "10.77.0.1", "10.77.0.2"


def test_a_job_needs_no_shared_disk(machines, job, tmp_path):
    stock = os.environ.get("STOCK")
    settings = [
        f"PATH={stock}:{os.environ['PATH']}",
        "PIP_NO_INDEX=1",
        f"PIP_FIND_LINKS={os.environ.get('WHEELS')}",
    ]
    token = machines.folder / "secret/token"
    token.parent.mkdir()
    token.write_text("0123456789abcdef" * 4)
    own_disk = f"""exec 3<{token} && mount -t tmpfs disk /tmp && mkdir -p {token.parent} &&
        cat <&3 >{token} && exec "$@"
    """
    own_network = f"""until ip link show worker; do sleep 0.1; done
        ip addr add {WORKER}/24 dev worker && ip link set worker up && ip link set lo up
    """
    link = f"""ip link add head type veth peer name worker &&
        ip addr add {HEAD}/24 dev head && ip link set head up"""
    subprocess.run(link, shell=True, check=True)
    environment = ["env", "GBS_DIST_CACHE=/tmp/kernels", *(settings if stock else ())]
    arguments = [f"{HEAD}:6379", f"--node-ip-address={WORKER}"]
    apart = ["unshare", "--mount", "--net", "sh", "-c", own_network + own_disk, "sh", *environment]
    machines.start_head(
        f"--node-ip-address={HEAD}",
        prefix=["unshare", "--mount", "sh", "-c", own_disk, "sh", *environment],
    )
    worker = machines.start("start-worker.sh", *arguments, prefix=apart)
    eventually(
        lambda: os.readlink(f"/proc/{worker.pid}/ns/net") != os.readlink("/proc/self/ns/net")
    )
    subprocess.run(["ip", "link", "set", "worker", "netns", str(worker.pid)], check=True)

    remote = gbs_dist.submit(job, machines.url, install=bool(stock))
    eventually(lambda: actors_below(worker) or remote.status().state == "failed", seconds=600)
    result = remote.follow(tmp_path / "fetched")
    assert list(result.results())[-1].document["workers"] == 2
    assert findings(result) == findings(gbs_dist.run(job, tmp_path / "here", workers=0))
