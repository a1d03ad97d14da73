"""The scheduler, fed by hand: no processes, and a clock that moves when told to."""

from dataclasses import dataclass

import numpy as np
import pytest
from support import MEMORY, copy, values

import gbs_dist
from gbs_dist import Result
from gbs_dist.jobs.analysis import ProblemCell
from gbs_dist.jobs.settings import Settings
from gbs_dist.measures.catalog import DEFAULT
from gbs_dist.runtime import scheduler
from gbs_dist.runtime.scheduler import Scheduler
from gbs_dist.runtime.worker import Batch, BatchReply, Failed, Setup, ShardTask, Skipped, Worker
from gbs_dist.sources.source import family_source

ENDLESS = "random:n=600,tests=300"


def cell(source, measures=DEFAULT, time_limit=None):
    return ProblemCell(family_source(source), Settings(measures, time_limit, "all"))


class Bench:
    def __init__(self, cells, workers, turn_seconds=0.0):
        self.now, self.endings, self.out, self.workers, self.sent = 0.0, {}, {}, {}, []
        self.scheduler = Scheduler(cells, self.deliver, MEMORY, lambda: self.now, turn_seconds)
        for _ in range(workers):
            self.add_worker()

    def add_worker(self):
        self.workers[number := len(self.workers) + 1] = Worker(Setup(MEMORY, lambda: None))
        self.scheduler.join(number)

    def deliver(self, cell, ending):
        assert cell.source.label not in self.endings
        self.endings[cell.source.label] = ending

    def assign(self):
        tasks = self.scheduler.assign()
        self.sent += tasks
        self.out |= {number: copy(task) for number, task in tasks}

    def answer(self, number):
        reply = copy(self.workers[number].answer(self.out.pop(number)))
        self.scheduler.reply(number, reply)
        return reply

    def lose(self, number):
        del self.out[number]
        self.scheduler.lose(number, "killed")
        self.add_worker()

    def finish(self, step):
        self.assign()
        while not self.scheduler.finished:
            step()
            self.assign()


SOURCES = [
    "random:n=100,tests=70,seed=1",
    "linear:d=5,r=3",
    "thresholds:n=5",
    "box:d=2,radius=6",
    "polygon:m=12",
]
MEASURES = (
    "worst_max",
    "worst_min",
    "average_max",
    "average_min",
    "worst_first",
    "c",
    "k",
    "alpha",
)


@pytest.mark.parametrize("seed", range(4))
def test_any_order_of_replies_repeats_and_losses_gives_the_same_figures(seed):
    sources = [source.replace("n=100,tests=70", "n=40,tests=70") for source in SOURCES]
    bench, generator = (
        Bench([cell(source, MEASURES) for source in sources], 1 + seed),
        np.random.default_rng(seed),
    )

    def step():
        number = generator.choice(list(bench.out))
        if generator.random() < 0.03:
            bench.lose(number)
        else:
            bench.scheduler.reply(number, bench.answer(number))  # and once more

    bench.finish(step)
    for source in sources:
        assert values(Result(bench.endings[source])) == values(
            gbs_dist.analyze(source, MEASURES, workers=0)
        )


def test_one_hard_cell_is_shared_by_all_workers():
    bench = Bench([cell("random:n=200,tests=60", ("worst_max",))], 4)
    bench.finish(lambda: bench.answer(next(iter(bench.out))))
    assert next(iter(bench.endings.values()))["workers"] == 4


def test_a_cell_takes_no_more_workers_than_the_driver_can_serve(monkeypatch):
    monkeypatch.setattr(scheduler, "_SHARDS_A_TURN", 3)
    bench = Bench([cell(ENDLESS, ("worst_max",))], 10, turn_seconds=0.01)

    def most_at_once():
        counts = []
        for _ in range(40):
            bench.assign()
            counts.append(len(bench.out))
            bench.answer(next(iter(bench.out)))
        return max(counts)

    assert most_at_once() == 3
    bench.now = 8  # its turns may now be twice as long
    assert most_at_once() == 6 and max(task.seconds for _, task in bench.sent) > 0.015


def test_small_cells_travel_in_batches_that_shrink_towards_the_end():
    bench = Bench((cell(f"thresholds:n={n}") for n in range(1, 3001)), 2, turn_seconds=0.2)

    def step():
        number = next(iter(bench.out))
        cells = bench.out.pop(number).cells
        bench.scheduler.reply(number, BatchReply([{}] * len(cells), seconds=0.001 * len(cells)))

    bench.finish(step)
    sizes = [len(task.cells) for _, task in bench.sent]
    assert len(bench.endings) == sum(sizes) == 3000
    assert max(sizes) in (199, 200) and sizes[-1] == 1 and len(sizes) < 50


def test_workers_keep_to_their_own_cells_and_get_each_workspace_once():
    bench = Bench([cell(f"{ENDLESS},seed={seed}", ("worst_max",)) for seed in range(3)], 2)
    for _ in range(6):
        bench.assign()
        bench.answer(next(iter(bench.out)))
    assert [type(task) for _, task in bench.sent] == [Batch, Batch] + [ShardTask] * 5
    assert all(task.workspace is None for _, task in bench.sent[2:])


def test_a_time_limit_does_not_wait_for_a_silent_worker():
    bench = Bench((), 1, turn_seconds=0.2)
    bench.scheduler.adopt(cell(ENDLESS, time_limit=5))
    bench.assign()
    bench.now = 5.1
    bench.assign()
    assert not bench.endings
    bench.now = 5.5
    bench.assign()
    assert bench.scheduler.finished and bench.endings[ENDLESS]["stopped"] == "time limit"
    bench.answer(1)  # too late, and harmless


def test_it_tells_when_to_hire_and_whom_to_let_go():
    bench = Bench([cell(ENDLESS, ("worst_max",))], 1)
    bench.assign()
    bench.answer(1)
    bench.assign()
    assert bench.scheduler.wants_workers
    bench.now = 50
    bench.add_worker()
    bench.now = 70
    assert not bench.scheduler.wants_workers
    assert [bench.scheduler.unchanged_for(60, busy) for busy in (True, False)] == [[1], []]
    assert bench.scheduler.unchanged_for(10, busy=False) == [2]


def test_a_cell_is_not_charged_while_no_worker_is_on_it():
    bench = Bench((), 0)
    bench.scheduler.adopt(cell("polygon:m=8", time_limit=1))
    bench.now = 100
    bench.assign()
    bench.add_worker()
    bench.finish(lambda: bench.answer(1))
    assert Result(bench.endings["polygon:m=8"]).exact


def test_an_interrupt_ends_open_cells_with_bounds_and_starts_no_more():
    bench = Bench([cell(ENDLESS), cell("thresholds:n=4")], 1)
    bench.assign()
    bench.scheduler.interrupt()
    bench.finish(lambda: bench.answer(1))
    assert list(bench.endings) == [ENDLESS] and bench.endings[ENDLESS]["stopped"] == "interrupted"


@pytest.mark.parametrize("kind", [Batch, ShardTask])
def test_a_cell_that_keeps_killing_its_worker_fails_alone(kind):
    sources = [
        "thresholds:n=3",
        "thresholds:n=4",
        ENDLESS,
        *(f"polygon:m={m}" for m in range(4, 20)),
    ]
    bench = Bench([cell(source, ("worst_max",)) for source in sources], 1, turn_seconds=0.05)

    def step():
        ((number, task),) = bench.out.items()
        deadly = isinstance(task, kind) and (
            kind is ShardTask or any(one.source.label == ENDLESS for one in task.cells)
        )
        bench.lose(number) if deadly else bench.answer(number)

    bench.finish(step)
    assert bench.endings.pop(ENDLESS) == Failed("its worker was lost 3 times: killed")
    assert [Result(ending).exact for ending in bench.endings.values()] == [True] * 18


@dataclass
class Broken:
    source = family_source("three_points")
    time_limit = None

    def open(self):
        return 1 // 0


def test_a_fault_in_one_cell_is_recorded_and_the_rest_go_on():
    bench = Bench(
        [Broken(), cell("disjunction:d=2,m=3"), cell("thresholds:n=4")], 1, turn_seconds=5
    )
    bench.finish(lambda: bench.answer(1))
    broken, skipped, solved = bench.endings.values()
    assert broken.reason.startswith("ZeroDivisionError") and Result(solved).exact
    assert skipped == Skipped("m is more than d")
