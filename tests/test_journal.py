import io

import msgpack
import pytest

from gbs_dist import InputError
from gbs_dist.runtime import journal
from gbs_dist.runtime.journal import Journal

RECORDS = [{"kind": "cell", "key": bytes([number]), "text": "é" * number} for number in range(4)]


def recover(path):
    with Journal(path) as opened:
        return [record for _, record in opened.recover()]


@pytest.fixture
def path(tmp_path):
    with Journal(tmp_path / "journal") as opened:
        assert not list(opened.recover())
        places = [opened.append(record) for record in RECORDS]
        assert [opened.read(place) for place in places] == RECORDS
        assert [at for at, _ in opened.recover()] == places
    return tmp_path / "journal"


def test_it_is_a_plain_msgpack_stream(path):
    objects = list(msgpack.Unpacker(io.BytesIO(path.read_bytes())))
    assert objects[1::2] == [{"kind": "gbs_dist journal", "format": 1}, *RECORDS]


def test_a_tail_torn_at_any_byte_is_dropped(path):
    whole, counts = path.read_bytes(), set()
    for length in range(len(whole)):
        path.write_bytes(whole[:length])
        with Journal(path) as opened:
            kept = [record for _, record in opened.recover()]
            opened.append({"after": 1})
        assert recover(path) == [*RECORDS[: len(kept)], {"after": 1}]
        counts.add(len(kept))
    assert counts == {0, 1, 2, 3}


def test_a_tail_of_zeros_is_dropped(path):
    path.write_bytes(path.read_bytes() + bytes(5000))
    assert recover(path) == RECORDS


def test_damage_at_any_byte_is_refused_and_nothing_is_changed(path):
    whole = path.read_bytes()
    for at in range(len(whole)):
        damaged = whole[:at] + bytes([whole[at] ^ 0x40]) + whole[at + 1 :]
        path.write_bytes(damaged)
        with pytest.raises(InputError, match=r"damaged|not a gbs-dist journal"):
            recover(path)
        assert path.read_bytes() == damaged


def test_a_second_writer_is_refused(path):
    with Journal(path), pytest.raises(InputError, match="another run"):
        Journal(path)


def test_a_later_format_is_refused(tmp_path):
    (tmp_path / "journal").write_bytes(journal._framed({"kind": "gbs_dist journal", "format": 99}))
    with pytest.raises(InputError, match="newer gbs-dist"):
        recover(tmp_path / "journal")
