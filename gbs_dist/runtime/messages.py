"""Tasks as bytes. A parcel is kept apart, so that the driver sends it once for all the actors."""

from __future__ import annotations

import io
import pickle
from collections.abc import Sequence
from itertools import count
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from gbs_dist.work import Parcel

LEAST_STORED_BYTES = 16 << 10  # a smaller parcel is quicker to send with each task that needs it
_MOST_BYTES = 64 << 20  # that a pool keeps


class Message(NamedTuple):
    body: bytes
    parcels: list[int]  # the numbers of those that the body refers to, in its order
    new: dict[int, bytes]  # for the pool to store first
    spent: list[int]  # for the pool to forget afterwards


class _Packer(pickle.Pickler):
    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.places: dict[Parcel, int] = {}

    def persistent_id(self, one: Any) -> int | None:
        return self.places.setdefault(one, len(self.places)) if type(one) is Parcel else None


class _Unpacker(pickle.Unpickler):
    def __init__(self, body: bytes, parcels: Sequence[bytes]) -> None:
        super().__init__(io.BytesIO(body))
        self._parcels = parcels

    def persistent_load(self, place: int) -> Any:
        return pickle.loads(self._parcels[place])


class Post:
    """Packs the tasks for one pool, and knows which parcels that pool has stored."""

    def __init__(self) -> None:
        self._numbers: WeakKeyDictionary[Parcel, int] = WeakKeyDictionary()
        self._sizes: dict[int, int] = {}  # of those stored, the latest to be used last
        self._bytes, self._next = 0, count()

    def pack(self, task: object) -> Message:
        packer = _Packer(body := io.BytesIO())
        packer.dump(task)
        message = Message(body.getvalue(), [], {}, [])
        for parcel in packer.places:
            number = self._numbers.setdefault(parcel, next(self._next))
            if (size := self._sizes.pop(number, None)) is None:
                message.new[number] = pickle.dumps(parcel)
                self._bytes += (size := max(LEAST_STORED_BYTES, len(message.new[number])))
            self._sizes[number] = size
            message.parcels.append(number)
        while self._bytes > _MOST_BYTES and len(self._sizes) > 1:
            message.spent.append(oldest := next(iter(self._sizes)))
            self._bytes -= self._sizes.pop(oldest)
        return message


def unpack(body: bytes, parcels: Sequence[bytes]) -> Any:
    return _Unpacker(body, parcels).load()
