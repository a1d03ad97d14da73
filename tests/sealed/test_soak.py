"""Kill actors, nodes and drivers at random. SOAK is the number of kills."""

import os
import random
import time
from collections import Counter
from contextlib import suppress

import psutil
from support import eventually, findings

import gbs_dist

JOB = {
    "time_limit": 3600,
    "grid": [
        {"family": "random", "n": 30, "tests": 14, "density": 0.3, "seed": {"from": 1, "to": 300}},
        {"family": "box", "d": 2, "radius": 15, "measures": "gbs,depth_by_hypothesis"},
        {"family": "cnf", "d": 8, "m": 2, "l": 2},
        {"family": "random", "n": 500, "tests": 100, "measures": "gbs,depth_by_hypothesis"},
    ],
}


def test_no_result_is_wrong_or_lost(cluster, tmp_path):
    here = gbs_dist.run(JOB, tmp_path / "here", workers=0)
    expected, kills, jobs, chance = findings(here), Counter(), 0, random.Random(0)
    while kills.total() < int(os.environ["SOAK"]):
        out, jobs, held = tmp_path / str(jobs), jobs + 1, 0
        while True:
            remote = gbs_dist.submit(JOB, cluster.url, out, install=False)

            def ended(remote=remote):
                return remote.status().state not in ("pending", "running")

            while eventually(lambda: cluster.actors() or ended()) and not ended():
                time.sleep(chance.uniform(0, 2.5))
                kind = chance.choices(["actor", "node", "driver"], [6, 2, 2])[0]
                with suppress(psutil.NoSuchProcess, IndexError, TypeError):
                    if kind == "node":
                        cluster.kill(cluster.nodes[-1])
                        cluster.add_node()
                    else:
                        (
                            chance.choice(cluster.actors())
                            if kind == "actor"
                            else cluster.drivers()[-1]
                        ).kill()
                    kills[kind] += 1
                    if kind == "driver":
                        eventually(ended)
            result = remote.fetch(out)
            assert result.summary["exact"] >= held
            if (held := result.summary["exact"]) == len(expected[0]):
                break
        assert findings(result) == expected
        assert [one.depth_by_hypothesis for one in result.results()] == [
            one.depth_by_hypothesis for one in here.results()
        ]
        assert not any(report.faults for report in gbs_dist.verify_results(out, time_limit=1))
    print(f"\n{dict(kills)} kills over {jobs} jobs of {len(expected[0])} cells")
