"""Whole commands, the largest problems, and the time of each stage."""

from pathlib import Path

import numpy as np

import gbs_dist
from benchmarks.tools import process, result_of, scratch, searched, seconds, show, shuffled, timed
from gbs_dist.sources.source import family_source, source_of

DEPTHS = ("worst_max", "worst_min", "average_max", "average_min")
CONDITIONS = [
    ("alpha", "disjunction:d=10,m=3"),
    ("alpha", "cnf:d=8,m=2,l=2"),
    ("alpha", "linear:d=7,r=2"),
    ("alpha", "random:n=200,tests=60,density=0.2"),
    ("k,c", "disjunction:d=16,m=3"),
]


def _as_csv(table):
    path = scratch("table.csv")
    cells = np.full((len(table), 2 * table.shape[1]), ord(","), np.uint8)
    cells[:, 1::2] = table.view(np.uint8) + ord("0")
    header = "name," + ",".join(f"t{test}" for test in range(table.shape[1]))
    path.write_bytes(
        b"\n".join(
            [header.encode(), *(b"h%d%s" % (at, row.tobytes()) for at, row in enumerate(cells))]
        )
    )
    return path


def commands():
    def rows():
        cold = {"GBS_DIST_CACHE": str(scratch("cache"))}
        yield (
            "first run, with compiling",
            seconds(process("analyze", "three_points", environment=cold)[1]),
            "",
        )
        for source in (
            "random:n=60,tests=20,density=0.3",
            "random:n=60,tests=40",
            "random:n=60,tests=85,density=0.35",
        ):
            path = _as_csv(shuffled(source))
            _, taken, memory = min(
                (process("analyze", path) for _ in range(3)), key=lambda run: run[1]
            )
            yield f"`analyze` of `{source}` as CSV", seconds(taken), f"{memory} MiB"
        for measures, source in CONDITIONS:
            out, taken, memory = process(
                "analyze", source, "--measure", measures, "--workers", 0, "--json"
            )
            assert result_of(out).exact
            yield f"`{measures}` of `{source}`", seconds(taken), f"{memory} MiB"
        for cap in (1024, 320):
            source = "random:n=4000,tests=40,seed=7"
            out, taken, memory = process(
                "analyze",
                source,
                "--measure",
                "gbs",
                "--workers",
                0,
                "--memory",
                cap,
                "--time-limit",
                "inf",
                "--json",
            )
            yield f"`gbs` of `{source}`, `--memory {cap}`", seconds(taken), f"{memory} MiB"

    show(("whole process, one core", "time", "peak memory"), rows())


def frontier():
    """Each problem of the job has both actors to itself."""

    def rows():
        for cell in gbs_dist.plan(Path(__file__).parent.parent / "jobs/frontier.toml"):
            result = searched(cell.source, "gbs", 1, workers=2, time_limit=600, witnesses="none")
            figures = (result[name] for name in DEPTHS)
            yield f"`{cell.source}`", f"{result.n:,}", *figures, seconds(result.seconds)

    show(("on 2 actors", "n", *(f"`{name}`" for name in DEPTHS), "time"), rows())


def stages():
    sources = (
        "polygon:m=12",
        "linear:d=7,r=2",
        "polygon:m=128",
        "random:n=200,tests=40,density=0.3",
    )
    measures = ("first", "gbs", "depth_by_hypothesis", "c", "k", "alpha", "beta_star")

    def column(source):
        problem, built = timed(family_source(source).build, repeats=2)
        _, read = timed(source_of, _as_csv(problem.table), gbs_dist.Reading(), repeats=2)
        results = [searched(problem, name, time_limit=20) for name in measures]
        whole, taken = timed(gbs_dist.analyze, source, workers=0, time_limit=20)
        _, written = timed(whole.to_json)
        _, verified = timed(lambda: next(gbs_dist.verify_results(whole, time_limit=0)))
        each = ["over " * (not one.exact) + seconds(one.seconds) for one in results]
        return [
            seconds(built),
            seconds(read),
            *each,
            *map(seconds, (taken - built - whole.seconds, written, verified)),
        ]

    names = (
        "build",
        "read as CSV",
        *(f"`{name}`" for name in measures),
        "witnesses",
        "JSON",
        "`verify --time-limit 0`",
    )
    show(
        ("stage", *(f"`{source}`" for source in sources)),
        zip(names, *map(column, sources), strict=True),
    )

    def reading():
        for rows in (10_000, 100_000):
            path = _as_csv(np.random.default_rng(0).random((rows, 1000), np.float32) < 0.5)
            yield f"{rows:,} × 1,000", seconds(timed(source_of, path, gbs_dist.Reading())[1])

    show(("CSV", "read"), reading())


def large_grid():
    def rows():
        for cells in (10_000, 100_000, 1_000_000):
            job = scratch("job.toml")
            job.write_text(f"""measures = "gbs"
                witnesses = "none"
                [[grid]]
                family = "random"
                n = {{ from = 3, to = 12 }}
                tests = {{ from = 3, to = 12 }}
                seed = {{ from = 1, to = {cells // 100} }}""")
            _, taken, memory = process("run", job, "--out", job.parent)
            _, reported, _ = process("report", job.parent)
            yield f"{cells:,}", seconds(taken), f"{memory} MiB", seconds(reported)

    show(("cells", "`run`", "the driver's peak memory", "`report`"), rows())
