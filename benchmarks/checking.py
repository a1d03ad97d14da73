"""How long `verify --strict` takes, and what hints cost."""

import os
import time
from pathlib import Path

import gbs_dist
from benchmarks.tools import process, scratch, seconds, show

MEASURES = "gbs,optimal"
SYMMETRIC = [
    "disjunction:d=12,m=3",
    "cnf:d=9,m=2,l=2",
    "box:d=2,radius=10",
    "linear:d=7,r=2",
    "sorting:items=7",
    "mastermind:pegs=4,colours=5",
]


def analysed(source, witnesses):
    """The result, and the least CPU time of five."""
    times = []
    for _ in range(5):
        started = time.process_time()
        result = gbs_dist.analyze(source, MEASURES, workers=0, witnesses=witnesses)
        times.append(time.process_time() - started)
    return result, min(times)


def confirmed(result):
    started = time.process_time()
    (report,) = gbs_dist.verify_results(result, strict=True)
    assert not report.is_refuted
    return "over 60 s" if report.faults else seconds(time.process_time() - started)


def with_hints(source):
    (plain, before), (hinted, after) = (analysed(source, one) for one in ("all", "proof"))
    added = (len(hinted.to_json()) - len(plain.to_json())) // 1000
    times = map(seconds, (plain.seconds, after - before))
    return f"`{source}`", *times, f"{added:,} kB", confirmed(hinted), confirmed(plain)


def checking():
    """Set TABLES to sources of your own, each with its options, and with a semicolon between."""
    headers = "problem", "search", "hints take", "and add", "`verify`", "without hints"
    show(headers, map(with_hints, SYMMETRIC))
    folder, rows = scratch("papers"), []
    gbs_dist.run(Path(__file__).parent.parent / "jobs/papers.toml", folder, workers=0)
    for workers in (0, 2):
        _, taken, memory = process("verify", folder, "--strict", "--workers", workers)
        rows.append((f"`jobs/papers.toml`, `--workers {workers}`", seconds(taken), f"{memory} MiB"))
    for source in filter(None, os.environ.get("TABLES", "").split(";")):
        path = scratch("result.json")
        path.write_bytes(process("analyze", *source.split(), "--measure", MEASURES, "--json")[0])
        _, taken, memory = process("verify", path, "--strict")
        rows.append((f"`{source}`", seconds(taken), f"{memory} MiB"))
    show(("`verify --strict`, whole process", "time", "largest process"), rows)
