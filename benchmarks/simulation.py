"""A cluster in one process: the real scheduler and real shards, on a clock that lets them overlap.

Each worker has its own memo. The driver is one queue, so all that it does delays everyone.
"""

import heapq
import pickle
import time
from dataclasses import dataclass

from gbs_dist import Result
from gbs_dist.jobs.analysis import ProblemCell
from gbs_dist.jobs.settings import Settings
from gbs_dist.measures.catalog import resolve
from gbs_dist.measures.loading import load_kernels
from gbs_dist.runtime.messages import LEAST_STORED_BYTES, Post
from gbs_dist.runtime.scheduler import Scheduler
from gbs_dist.runtime.worker import Setup, Worker
from gbs_dist.sources.source import family_source

# Seconds. The driver pays for each message and byte, on top of its own measured time.
_MESSAGE, _PARCEL, _DRIVER_BYTE = 200e-6, 30e-6, 2e-9
# A worker waits for its message, and for its bytes as if it had a node of its own.
_LATENCY, _LINK_BYTE = 2e-3, 1e-9


@dataclass
class Run:
    result: Result | None = None
    seconds: float = 0
    work: float = 0  # the seconds of all workers
    driver: float = 0
    messages: int = 0
    bytes: int = 0  # to and from the driver

    def charge(self, seconds, size=None):
        if size is not None:
            seconds += _MESSAGE + size * _DRIVER_BYTE
            self.messages, self.bytes = self.messages + 1, self.bytes + size
        self.seconds, self.driver = self.seconds + seconds, self.driver + seconds


def simulate(source, measures, workers, memory):
    """`memory` is the bytes of each worker's search."""
    run, post, stored, replies, names = Run(), Post(), {}, [], resolve(measures)

    def deliver(_, ending):
        run.result = Result(ending)

    scheduler = Scheduler((), deliver, memory, lambda: run.seconds)
    scheduler.adopt(ProblemCell(family_source(source), Settings(names, None, "none")))
    pool = [Worker(Setup(memory, lambda: load_kernels(names))) for _ in range(workers)]
    for number in range(workers):
        scheduler.join(number)
    started = time.perf_counter()
    while True:
        messages = [(number, post.pack(task)) for number, task in scheduler.assign()]
        run.charge(time.perf_counter() - started)
        if scheduler.finished:
            return run
        for number, message in messages:
            stored |= message.new
            parcels = [stored[one] for one in message.parcels]
            for one in message.spent:
                del stored[one]
            inline = [one for one in parcels if len(one) < LEAST_STORED_BYTES]
            sent = message.body, *inline, *message.new.values()
            run.charge(_PARCEL * len(parcels), sum(map(len, sent)))
            started = time.perf_counter()
            reply = pool[number].handle(message.body, *parcels)
            run.work += (taken := time.perf_counter() - started)
            on_the_way = 2 * _LATENCY + _LINK_BYTE * sum(map(len, (message.body, *parcels, reply)))
            heapq.heappush(replies, (run.seconds + taken + on_the_way, number, reply))
        arrival, number, reply = heapq.heappop(replies)
        run.seconds = max(run.seconds, arrival)
        run.charge(0, len(reply))
        started = time.perf_counter()
        scheduler.reply(number, pickle.loads(reply))
