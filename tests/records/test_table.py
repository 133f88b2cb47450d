import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

import bpecompress as bpe
from bpecompress.records import Table
from tests import samples, strategies
from tests.handmade import wide_table
from tests.handmade_tables import stored_table
from tests.independent import decoder as independent

LINES = samples.prose(100_000).splitlines()
TABLE = Table.train([*LINES, bytes(9000)])
UNCHECKED = Table.train([*LINES, bytes(9000)], check=False)


def stored(table):
    return stored_table(table, version=1)


@given(strategies.any_data)
def test_any_bytes_come_back(record):
    for table in TABLE, UNCHECKED:
        assert table.decompress(table.compress(record)) == record


@given(st.lists(strategies.any_data, max_size=5), st.binary())
def test_any_samples_give_a_table_for_any_record(records, stranger):
    table = Table.train(iter(records))
    for record in [*records, stranger]:
        assert table.decompress(bytearray(table.compress(memoryview(record)))) == record


def test_records_shrink_and_have_no_header():
    assert sum(len(UNCHECKED.compress(line)) for line in LINES) + len(UNCHECKED.to_bytes()) < 40_000
    assert UNCHECKED.compress(b"") == b""


@pytest.mark.parametrize("record", [bytes(100_000), samples.noise(100_000)], ids=["zeros", "noise"])
def test_a_long_record(record):
    assert TABLE.decompress(TABLE.compress(record)) == record


def test_rules_do_not_cross_records():
    assert Table.train([b"a", b"b"] * 999) == Table.train([b"a"] * 999 + [b"b"] * 999)


def test_the_table_is_only_as_large_as_pays():
    stored = Table.train([samples.noise(20, seed) for seed in range(99)]).to_bytes()
    table = independent.read_table(stored)[0]
    assert len(table.symbols) == 256 and list(map(len, table.sets)) == [1] and len(stored) < 500


@given(st.binary(max_size=40))
def test_any_bytes_decode_safely(packed):
    try:
        assert len(UNCHECKED.decompress(packed)) <= 255 * 4 * len(packed)
    except bpe.CorruptDataError as error:
        assert "another table" in str(error)


def test_copies_and_threads():
    expected = list(map(TABLE.compress, LINES))
    for copy in Table.from_bytes(TABLE.to_bytes()), pickle.loads(pickle.dumps(TABLE)):
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(copy.compress, LINES)) == expected
    with pytest.raises(TypeError, match="cannot be changed"):
        TABLE.__init__(Table.train([]).to_bytes())


def test_a_table_made_from_the_specification():
    table = Table.from_bytes(stored(wide_table(range(256), [(97, 98)], [3] * 256 + [0])))
    assert table.compress(b"abc") == (0b1111_01100011_11_00).to_bytes(2, "little")
    for packed in b"\xff", b"\x7c", b"\x01":  # A byte of padding, a cut code, an empty class.
        with pytest.raises(bpe.CorruptDataError):
            table.decompress(packed)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (wide_table(range(255), [], [3] * 255), "lacks a code"),
        (wide_table([0, *range(255)], [], [3] * 256), "lacks a code"),
        (wide_table(range(256), [], [4] + [3] * 255), "lacks a code"),
        (wide_table(range(256), [], [2] * 224 + [3] * 32), "last class"),
        (wide_table(range(256), [(n, n) for n in range(255, 263)], [3] * 264), "too long"),
        (wide_table(range(256), [], [3] * 256) + b"\0", "bytes follow"),
    ],
    ids=range(6),
)
def test_bad_tables(table, message):
    with pytest.raises(bpe.CorruptDataError, match=message):
        Table.from_bytes(stored(table))


def test_damage_is_found():
    good = Table.train(LINES[:9]).to_bytes()
    for at in range(len(good)):
        with pytest.raises(bpe.CorruptDataError):
            Table.from_bytes(good[:at])
        with pytest.raises(bpe.UnsupportedFormatError if at == 4 else bpe.CorruptDataError):
            Table.from_bytes(good[:at] + bytes([good[at] ^ 4]) + good[at + 1 :])


def test_wrong_types_get_advice():
    with pytest.raises(TypeError, match="encode"):
        TABLE.compress("text")
    with pytest.raises(TypeError, match="list of records"):
        Table.train(b"one record")
