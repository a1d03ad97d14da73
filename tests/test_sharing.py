"""What travels between the driver and its workers, and how much of it."""

import numpy as np
from support import MEMORY, build

from gbs_dist.engine.memo import COST, LENGTH, new_entries
from gbs_dist.engine.trees.extremes import Extremes
from gbs_dist.measures.depths.shared_entries import SharedEntries
from gbs_dist.measures.search import Workspace
from gbs_dist.runtime import messages
from gbs_dist.runtime.messages import Post, unpack
from gbs_dist.work import Parcel, Request


def delivered(message, stored):
    stored |= message.new
    task = unpack(message.body, [stored[number] for number in message.parcels])
    for number in message.spent:
        del stored[number]
    return task


def test_a_parcel_leaves_the_driver_once_and_each_worker_may_write_to_its_copy():
    post, stored, parcel = Post(), {}, Parcel(np.arange(100_000))
    first, second = (post.pack({"task": task, "with": [parcel, parcel]}) for task in "ab")
    assert len(first.new) == 1 and not second.new and len(first.body) < 100
    one, other = (delivered(message, stored)["with"][1].content for message in (first, second))
    one[0] = 7
    assert (other == parcel.content).all()


def test_a_pool_stores_only_so_much_and_gets_a_parcel_again_if_need_be(monkeypatch):
    monkeypatch.setattr(messages, "_MOST_BYTES", 100_000)
    post, stored, generator = Post(), {}, np.random.default_rng(0)
    parcels = [Parcel(bytes([number]) * 30_000) for number in range(10)]
    for _ in range(100):
        chosen = generator.choice(10, generator.integers(6), replace=False).tolist()
        task = delivered(post.pack([parcels[number] for number in chosen]), stored)
        assert [parcel.content[0] for parcel in task] == chosen and len(stored) <= 3


def worths(entries):
    found = []
    while len(entries):
        found.append(entries[COST] / entries[LENGTH])
        entries = entries[entries[LENGTH] :]
    return sorted(found)


def test_a_worker_offers_the_entries_that_are_worth_most_within_its_budget():
    problem, engines = build("box:d=2,radius=8"), []
    for _ in range(2):
        engines.append(engine := Workspace(problem, 16 * MEMORY).engine)
        engine.start(Extremes(), np.arange(problem.n))
        engine.advance()
    offered, every = engines[0].offer(0, 2000), worths(new_entries(engines[1]._state.memo))
    assert 0 < len(offered) <= 2000 and not len(engines[0].offer(0, 2000))
    assert worths(offered) == every[-len(worths(offered)) :] != every


def test_each_worker_gets_the_entries_of_the_others_once():
    for workers in (2, 40):
        shared, got = SharedEntries(), [[] for _ in range(workers)]
        for turn in range(20 * workers):
            visit = turn % workers
            shared.add(np.array([turn]), visit)
            for parcel in shared.news(Request(visit, workers)).entries:
                got[visit] += parcel.content.tolist()
        for visit, turns in enumerate(got):
            others = {turn for turn in range(18 * workers) if turn % workers != visit}
            assert others <= set(turns) and len(set(turns)) == len(turns)
