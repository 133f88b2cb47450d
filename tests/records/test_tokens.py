"""Records under version 3 tables, and under the versions before."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import bpecompress as bpe
from bpecompress import reference
from bpecompress.records import Table
from tests import cases_tables, samples, strategies
from tests.frozen import origin
from tests.handmade import wide_table
from tests.handmade_tables import stored_table
from tests.independent import decoder as independent

LINES = samples.web_log(40_000).splitlines()
TABLE, UNCHECKED = Table.train(LINES), Table.train(LINES, check=False)
ORACLE = independent.read_table(TABLE.to_bytes())
WINDOW = 2**18


@given(st.one_of(strategies.any_data, st.binary(max_size=300)))
def test_a_record_grows_by_at_most_four_bytes(record):
    assert len(packed := TABLE.compress(record)) <= len(record) + 4
    assert len(UNCHECKED.compress(record)) <= len(record) + 2
    assert TABLE.decompress(packed) == independent.decode_record(ORACLE, packed) == record


def test_noise_is_stored():
    for record in map(samples.noise, [*range(9, 70), 5000, WINDOW + 1]):
        assert UNCHECKED.compress(record) == b"\xff\xff" + record
    for record in b"", b"\xff", b"\xff\xff":
        assert UNCHECKED.decompress(b"\xff\xff" + record) == record
        assert UNCHECKED.decompress(UNCHECKED.compress(record)) == record


def test_a_repetitive_message_shrinks_though_it_is_unlike_the_samples():
    message = b"".join(b'{"id": %d, "state": "waiting"},' % (n % 7) for n in range(500))
    assert len(message) >= 15_000 and len(TABLE.compress(message)) < 238


@pytest.mark.parametrize("size", [WINDOW - 1, WINDOW, WINDOW + 1, 2 * WINDOW + 99])
@pytest.mark.parametrize("make", [samples.web_log, samples.near_repeats, bytes])
def test_a_record_that_is_longer_than_any_distance(make, size):
    assert len(packed := TABLE.compress(record := make(size))) < size // 2
    assert TABLE.decompress(packed) == record
    assert size != WINDOW + 1 or independent.decode_record(ORACLE, packed) == record


@pytest.mark.parametrize(
    "records",
    [[], [b""], [b""] * 99, [b"a"], LINES[:1], [samples.web_log(WINDOW + 9999)]],
    ids=["none", "empty", "all empty", "a byte", "one", "one long"],
)
def test_few_samples_give_a_valid_table(records):
    oracle = independent.read_table((table := Table.train(records)).to_bytes())
    for record in b"", LINES[0], bytes(range(256)) * 9:
        packed = table.compress(record)
        assert table.decompress(packed) == independent.decode_record(oracle, packed) == record
        assert bpe.decompress(bpe.compress(record, table=table), table=table) == record


@pytest.mark.parametrize("name", ["PLAIN", "TERSE", "LONG", "FULL", "LARGEST"])
def test_records_are_packed_under_any_valid_table(name):
    table = Table.from_bytes(getattr(cases_tables, name).stored)
    for record in b"ab" * 999, b"a" + b"b" * 300, b"\n".join(LINES[:30]):
        assert table.decompress(table.compress(record)) == record
        assert bpe.decompress(bpe.compress(record, 9, table=table), table=table) == record


@pytest.mark.parametrize("name", ["lines", "version2/checked"])
def test_a_released_table_packs_to_the_same_bytes(name):
    path = origin.FOLDER / name
    table = Table.from_bytes(path.with_suffix(".table").read_bytes())
    packed = path.with_suffix(".packed").read_text().splitlines()
    assert [table.compress(line).hex() for line in origin.LINES] == packed


@pytest.mark.parametrize("version", [1, 2])
def test_an_earlier_version_serves_only_records(version):
    stored = stored_table(wide_table(range(256), [(97, 98)], [3] * 256 + [0]), version)
    packed = (table := Table.from_bytes(stored)).compress(b"abc")
    assert packed[:2] == (0b1111_01100011_11_00).to_bytes(2, "little")
    assert len(packed) == 2 * version and table.decompress(packed) == b"abc"
    assert independent.decode_record(independent.read_table(stored), packed) == b"abc"
    if version == 2:
        with pytest.raises(bpe.CorruptDataError):
            table.decompress(bytes([packed[0] ^ 16]) + packed[1:])
    for call in bpe.compress, bpe.decompress, reference.decompress:
        with pytest.raises(ValueError, match="train a new one"):
            call(bpe.compress(LINES[0], table=TABLE), table=table)
