"""The public calls, with the caller's buffers against guard pages."""

from contextlib import suppress

import pytest

import bpecompress as bpe
from bpecompress import gage
from bpecompress._core.block.decoding import decode_block
from bpecompress._core.block.headers import FRAME_HEADER_SIZE, read_block_header
from bpecompress._core.frame.survey import Survey
from bpecompress.records import Table
from tests import cases_far, cases_tables, cases_v3, samples, texts

INPUTS = [make(size) for make in samples.KINDS.values() for size in (0, 1, 33, 700, 20_001)]
# These are large enough to be sampled and surveyed, and some end in part of a record.
ENDINGS = [
    *(make(70_001) for make in samples.KINDS.values()),
    *(make(70_008)[:size] for make in samples.FILTERED for size in (70_000, 70_003)),
    samples.prose(1 << 17),
    samples.noise(50_000) * 3,
    samples.mixture(300_000),
]


def check_round_trip(guarded, data, level, **options):
    packed = bpe.compress(guarded(data, in_bytes=True), level, **options)
    out = guarded(b"", len(data))
    assert bpe.decompress_into(guarded(packed), out) == len(data) and out == data


@pytest.mark.parametrize("level", samples.LEVELS)
def test_a_round_trip_stays_within_its_buffers(guarded, level):
    for data in INPUTS:
        check_round_trip(guarded, data, level)


@pytest.mark.parametrize("level", [1, 3, 4, 6, 8])
def test_a_long_input_is_encoded_within_its_own_bytes(guarded, level):
    for data in ENDINGS:
        check_round_trip(guarded, data, level)


@pytest.mark.parametrize("level", samples.LEVELS)
def test_a_payload_is_read_within_its_own_bytes(guarded, level):
    for data in filter(None, INPUTS):
        check_first_payload(guarded, bpe.compress(data, level), data)


def test_parts_in_ans_are_read_within_their_own_bytes(guarded):
    for name in (name for name in cases_v3.GOOD if name.startswith("ans-")):
        check_first_payload(guarded, *cases_v3.GOOD[name])


@pytest.mark.parametrize("level", [5, 8])
def test_far_copies_are_found_and_made_within_their_buffers(guarded, level):
    for first in samples.noise(1 << 16), samples.prose(70_001), samples.x86_program(99_999):
        data = first + samples.edited(first) + first
        check_round_trip(guarded, data, level, block_size=1 << 16)


def test_handmade_far_copies_and_new_tables_stay_within_their_buffers(guarded):
    for packed, content in cases_far.GOOD.values():
        out = guarded(b"", len(content))
        assert bpe.decompress_into(guarded(packed), out) == len(content) and out == content
    for packed, _ in cases_far.BAD.values():
        with pytest.raises(bpe.CorruptDataError):
            size = Survey(packed, 1 << 20, None).size
            bpe.decompress_into(guarded(packed), guarded(b"", size))


@pytest.mark.parametrize("level", [4, 6, 9])
def test_short_text_stays_within_its_buffers(guarded, level):
    text = "\n".join(texts.SCRIPTS).encode()
    for size in *range(1, 70), len(text):
        check_round_trip(guarded, text[:size], level)
        check_first_payload(guarded, bpe.compress(text[:size], level), text[:size])


def test_table_codes_are_read_within_their_own_bytes(guarded):
    for name, (shared, codes, data) in (cases_tables.GOOD | cases_tables.BAD).items():
        table, packed = Table.from_bytes(guarded(shared.stored)), shared.frame(data or b"a", codes)
        header = read_block_header(packed[FRAME_HEADER_SIZE:], FRAME_HEADER_SIZE, packed[4])
        payload, out = guarded(shared.label + codes), guarded(b"", header.raw_size)
        if data and name in cases_tables.GOOD:
            decode_block(header, payload, out, table)
            assert out == data
            assert table.decompress(table.compress(guarded(data, in_bytes=True))) == data
        else:
            with pytest.raises(bpe.CorruptDataError):
                decode_block(header, payload, out, table)


def check_first_payload(guarded, packed, data):
    """In a frame, the header and the end marker would hide a read that strays a little."""
    header = read_block_header(packed[FRAME_HEADER_SIZE:], FRAME_HEADER_SIZE, packed[4])
    payload = guarded(packed[header.payload_offset : header.end])
    out, content = guarded(b"", header.raw_size), data[: header.raw_size]
    decode_block(header, payload, out)
    assert out == content
    for position in range(0, len(payload), len(payload) // 20 + 1):
        payload[position] ^= 0x55
        with suppress(bpe.CorruptDataError, bpe.UnsupportedFormatError):
            decode_block(header, payload, out)
            assert out == content
        payload[position] ^= 0x55


@pytest.mark.parametrize("level", [3, 9])
def test_a_frame_that_is_cut_short_is_not_read_past_its_end(guarded, level):
    packed = bpe.compress(samples.prose(700), level)
    for size in range(1, len(packed)):
        with pytest.raises(bpe.BPEError):
            bpe.decompress(guarded(packed[:size]))


def test_the_1994_format(guarded):
    for data in INPUTS:
        assert gage.decompress(guarded(gage.compress(guarded(data)))) == data


@pytest.mark.parametrize("check", [False, True])
def test_records(guarded, check):
    lines = [b"", b"a", *samples.prose(9000).splitlines()]
    table = Table.train(lines, check=check)
    for line in lines:
        assert table.decompress(guarded(table.compress(guarded(line)))) == line
