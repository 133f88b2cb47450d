"""What docs/format.md says that a record's check catches."""

from contextlib import suppress
from itertools import combinations

import pytest
from hypothesis import given

import bpecompress as bpe
from bpecompress.records import Table
from tests import samples, strategies
from tests.independent import decoder as independent

LINES = samples.prose(100_000).splitlines()
TABLE, UNCHECKED = Table.train(LINES), Table.train(LINES, check=False)
ORACLE = independent.read_table(TABLE.to_bytes())
# Their packed sizes lie on both sides of each boundary between 8-byte words.
RECORDS = [b" ".join(LINES[:9])[:size] for size in range(120)]


def accepted(candidates, table=TABLE):
    passed = []
    for packed in candidates:
        with suppress(bpe.CorruptDataError):
            passed.append(table.decompress(packed))
    return passed


def flipped(packed, mask):
    return (int.from_bytes(packed, "little") ^ mask).to_bytes(len(packed), "little")


def test_it_adds_two_bytes_at_every_size():
    assert {len(UNCHECKED.compress(record)) for record in RECORDS} >= {0, 1, 3, 4, 7, 8, 9, 16, 17}
    for record in RECORDS:
        packed = TABLE.compress(record)
        assert packed[:-2] == UNCHECKED.compress(record)
        assert TABLE.decompress(packed) == UNCHECKED.decompress(packed[:-2]) == record
        assert independent.decode_record(ORACLE, packed) == record


@given(strategies.any_data)
def test_it_follows_the_specification(record):
    assert independent.decode_record(ORACLE, TABLE.compress(record)) == record


def test_the_choice_is_stored_in_the_table():
    assert (UNCHECKED.to_bytes()[4:6], TABLE.to_bytes()[4:6]) == (b"\3\0", b"\3\1")
    for table in TABLE, UNCHECKED:
        assert Table.from_bytes(table.to_bytes()).compress(b"abc") == table.compress(b"abc")


@pytest.mark.parametrize("record", RECORDS[::17], ids=len)
def test_small_damage_always_shows(record):
    size = len(packed := TABLE.compress(record))
    code_bits = range(8 * (size - 2))
    masks = [change << 8 * at for at in range(size) for change in range(1, 256)]
    masks += [1 << low | 1 << high for low, high in combinations(code_bits, 2)]
    masks += [burst << at for at in code_bits[:-14] for burst in range(1, 1 << 15, 1009)]
    assert accepted(flipped(packed, mask) for mask in masks) == []


def test_zeros_and_nothing_always_show():
    for packed in map(TABLE.compress, [b"", *LINES[:300]]):
        padded = [packed + bytes(count) for count in range(1, 10)]
        erased = [packed[:kept].ljust(len(packed), b"\0") for kept in range(len(packed))]
        assert accepted([*padded, *erased, b"", packed[:1]]) == []


def test_cuts_seldom_pass():
    cuts = {packed[:end] for packed in map(TABLE.compress, LINES) for end in range(len(packed))}
    assert len(cuts) > 10_000 and len(accepted(cuts)) <= 3


def test_records_of_another_table_seldom_pass():
    others = [UNCHECKED, *(Table.train(LINES[start:]) for start in range(1, 10))]
    records = {line[at : at + 20] for line in LINES for at in range(0, len(line) + 20, 20)}
    strangers = [packed for other in others for packed in map(other.compress, records)]
    assert len(strangers) > 10_000 and len(accepted(strangers)) <= 3
    with pytest.raises(bpe.CorruptDataError, match="another table"):
        TABLE.decompress(others[1].compress(b""))
