"""Table codes and shared tables: every decoder against the specification, and the shipped table."""

import functools
import hashlib
import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

import bpecompress as bpe
from bpecompress import reference
from bpecompress.records import Table
from tests import samples, strategies, texts
from tests.cases_tables import BAD, BAD_TABLES, GOOD, GOOD_TABLES, PLAIN
from tests.handmade import TABLE_CODES, block, frame3, short_frame
from tests.handmade_tables import label_for, literals, repeat, stored_table
from tests.independent import decoder as independent
from tests.independent.table_codes import SHIPPED_FILE, shipped_table
from tests.processes import ROOT, run_python

LINES = samples.web_log(40_000).splitlines(keepends=True)
TRAINED = Table.train(LINES)
independent_table = functools.cache(independent.read_table)


class Unread:
    """A stored table that the compiled code has not seen, and so cannot have refused."""

    def __init__(self, stored):
        self.to_bytes = lambda: stored


def by_core(packed, stored):
    return bpe.decompress(packed, table=stored and Table.from_bytes(stored))


def by_reference(packed, stored):
    return reference.decompress(packed, table=stored and Unread(stored))


def by_independent(packed, stored):
    try:
        return independent.decode_file(packed, stored and independent_table(stored))
    except independent.Corrupt as error:
        raise bpe.CorruptDataError(str(error), 0) from None
    except independent.NeedsTable as error:
        raise bpe.WrongTableError(str(error)) from None


DECODERS = [by_core, by_reference, by_independent]
every_decoder = pytest.mark.parametrize("decode", DECODERS)


@pytest.mark.parametrize("name", GOOD)
def test_good_codes(name):
    table, codes, raw = GOOD[name]
    assert Table.from_bytes(table.stored).decompress(codes) == raw
    assert independent.decode_record(independent_table(table.stored), codes) == raw
    for decode in DECODERS if raw else []:
        assert decode(table.frame(raw, codes), table.stored) == raw


@pytest.mark.parametrize("name", BAD)
def test_bad_codes(name):
    table, codes, raw = BAD[name]
    with pytest.raises(bpe.CorruptDataError):
        Table.from_bytes(table.stored).decompress(codes)
    with pytest.raises(independent.Corrupt):
        independent.decode_record(independent_table(table.stored), codes)
    for decode in DECODERS:
        with pytest.raises(bpe.CorruptDataError) as caught:
            decode(table.frame(raw, codes), table.stored)
        assert "checksum" not in caught.value.reason


@every_decoder
@pytest.mark.parametrize("tokens", [[], literals(b"aaaa"), [*literals(b"a"), repeat(1, 3)]])
@pytest.mark.parametrize("size", [3, 5])
def test_codes_must_give_the_size_of_their_block(decode, tokens, size):
    with pytest.raises(bpe.CorruptDataError) as caught:
        decode(PLAIN.frame(b"a" * size, PLAIN.codes(tokens)), PLAIN.stored)
    assert "checksum" not in caught.value.reason


@pytest.mark.parametrize("name", GOOD_TABLES)
def test_good_tables(name):
    table, raw = GOOD_TABLES[name], b"abbba" * 9 + bytes(range(256))
    for decode in DECODERS:
        assert decode(table.frame(raw, table.codes(literals(raw))), table.stored) == raw
    packed = Table.from_bytes(table.stored).compress(raw)
    assert independent.decode_record(independent_table(table.stored), packed) == raw


@every_decoder
@pytest.mark.parametrize("name", BAD_TABLES)
def test_bad_tables(decode, name):
    """The frame names another table, so a decoder that accepted this one would say that."""
    with pytest.raises(bpe.CorruptDataError):
        decode(PLAIN.frame(b"a", PLAIN.codes(literals(b"a"))), BAD_TABLES[name].stored)


@every_decoder
def test_a_table_whose_fields_are_cut_short(decode):
    fields = PLAIN.stored[5:-4]
    for size in *range(0, len(fields), 13), len(fields) - 1:
        with pytest.raises(bpe.CorruptDataError):
            decode(PLAIN.frame(b"a", PLAIN.codes(literals(b"a"))), stored_table(fields[:size]))


@every_decoder
def test_a_label_names_its_table(decode):
    codes = PLAIN.codes(literals(b"a"))
    assert decode(short_frame(block(b"a", PLAIN.label + codes, TABLE_CODES)), PLAIN.stored) == b"a"
    other = label_for(PLAIN.label[:2] + bytes([PLAIN.label[2] ^ 1]))
    for label, stored in (PLAIN.label, None), (other, PLAIN.stored):
        with pytest.raises(bpe.WrongTableError, match=label[:3].hex()):
            decode(frame3(block(b"a", label + codes, TABLE_CODES)), stored)
    damaged = PLAIN.label[:4] + bytes([PLAIN.label[4] ^ 1]) + codes
    for payload in damaged, *(PLAIN.label[:size] for size in range(1, 5)):
        for stored in None, PLAIN.stored:
            with pytest.raises(bpe.CorruptDataError):
                decode(frame3(block(b"a", payload, TABLE_CODES)), stored)


def test_the_shipped_table_is_the_one_in_the_specification():
    stored, page = SHIPPED_FILE.read_bytes(), (ROOT / "docs" / "format.md").read_text("utf-8")
    assert re.findall(r"SHA-256 is\s+`(\w+)`", page) == [hashlib.sha256(stored).hexdigest()]
    assert len(stored) <= 300_000
    assert max(map(len, shipped_table().symbols)) <= 32


def test_the_shipped_table_is_opened_once_and_only_for_content_that_needs_it():
    run_python("""
        import sys
        opened = []
        sys.addaudithook(lambda event, args: event == "open" and opened.append(str(args[0])))
        def opens():
            return sum(path.endswith(".table") for path in opened)

        import bpecompress as bpe
        from bpecompress import reference
        from tests import samples
        text = b"A short text, of the kind that the table is for."
        inputs = [(text, level) for level in (1, 2, 3)]
        inputs += [(samples.prose(200_000), level) for level in (4, 6)]
        inputs += [(samples.noise(n), level) for n in (1000, 1024, 60_000) for level in (4, 6, 9)]
        for raw, level in inputs:
            assert bpe.decompress(bpe.compress(raw, level)) == raw
            assert not opens(), (len(raw), level)
        assert reference.decompress(bpe.compress(text, 3)) == text and not opens()
        for count, decompress in enumerate([bpe.decompress, reference.decompress], 1):
            assert [decompress(bpe.compress(text)) for _ in range(2)] == [text] * 2
            assert opens() == count
    """)


short_content = st.one_of(strategies.any_text.map(str.encode), strategies.any_data)


@given(short_content, st.integers(4, 9), st.sampled_from([None, TRAINED]))
def test_every_decoder_reads_what_is_written(raw, level, table):
    raw += LINES[0] if table else b""
    packed = bpe.compress(raw, level, table=table)
    for decode in DECODERS:
        assert decode(packed, table and table.to_bytes()) == raw


@pytest.mark.parametrize("level", range(4, 10))
def test_short_text_gets_the_shipped_table(level):
    packed = bpe.compress(raw := "\n".join(texts.SCRIPTS).encode(), level)
    assert packed[4] >> 5 == 0b111 and packed[12] == 1  # A short header of kind 7, and its label.
    assert [decode(packed, None) for decode in DECODERS] == [raw] * 3


@pytest.mark.parametrize("size", [2**18 - 1, 2**18, 2**18 + 1])
def test_a_frame_as_long_as_the_farthest_distance(size):
    raw = samples.web_log(2 * size)[:size]
    assert bpe.decompress(bpe.compress(raw, table=TRAINED), table=TRAINED) == raw


def test_threads_share_a_table_from_its_first_use():
    def there_and_back(line):
        return bpe.decompress(packed := bpe.compress(line, table=table), table=table), packed

    expected = [(line, bpe.compress(line, table=TRAINED)) for line in LINES]
    table = Table.from_bytes(TRAINED.to_bytes())
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(there_and_back, LINES)) == expected
