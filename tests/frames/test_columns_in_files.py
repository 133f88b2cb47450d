"""Columns leave threads, seeking, appends, parity, recovery and memory as they were."""

import io
import random

import pytest

import bpecompress as bpe
from bpecompress._frames.levels import LEVELS, memory_of_thread
from tests import damage, samples, tabular
from tests.frames.test_columns import checked, first_block, has_columns
from tests.independent.conventions import Bytes
from tests.independent.streams import column_shares
from tests.processes import megabytes_both_ways

PIECE = 1 << 20


@pytest.fixture(scope="module")
def content():
    """Two blocks."""
    return tabular.service_log(85_000)


@pytest.fixture(scope="module")
def packed(content):
    packed = bpe.compress(content)
    assert has_columns(packed) and len(content) > samples.DEFAULT_BLOCK
    return packed


def test_threads_change_nothing(content, packed):
    assert bpe.compress(content, threads=2) == packed
    assert bpe.decompress(packed, threads=2) == content


def test_incremental_use(content, packed):
    compressor, decompressor = bpe.BPECompressor(), bpe.BPEDecompressor()
    parts = [
        compressor.compress(content[at : at + 99_999]) for at in range(0, len(content), 99_999)
    ]
    assert b"".join(parts) + compressor.flush() == packed
    parts = [decompressor.decompress(packed[at : at + 999]) for at in range(0, len(packed), 999)]
    assert b"".join(parts) == content


def test_seeking(content, packed):
    with bpe.open(io.BytesIO(packed)) as file:
        for at in len(content) - 9, PIECE - 50, first_block(packed).raw_size - 50, 0, 4 * PIECE:
            file.seek(at)
            assert file.read(99) == content[at : at + 99]


def test_appends(tmp_path):
    path, parts = tmp_path / "rows.bpe", [tabular.table(3000), tabular.access_log(3000)]
    for part in parts:
        with bpe.open(path, "ab") as file:
            file.write(part)
    assert bpe.decompress(path.read_bytes()) == b"".join(parts)
    assert path.stat().st_size < 0.6 * sum(len(bpe.compress(part, 5)) for part in parts)


@pytest.mark.parametrize("kind", [damage.burst, damage.first_sector, damage.ten_bits])
def test_parity_repairs(content, kind):
    packed = bpe.compress(content[: 2 * PIECE], parity=30)
    assert has_columns(packed)
    assert damage.repaired(damage.damaged(packed, kind, random.Random(0))) == packed


def recovered(packed):
    report = bpe.recover(io.BytesIO(packed), target := io.BytesIO())
    return target.getvalue(), report.lost


def test_a_cut_loses_at_most_one_piece(content):
    content = content[: 7 * PIECE // 2]
    packed, kept = bpe.compress(content), []
    for size in reversed(range(len(packed) - 99, len(packed) // 3, -len(packed) // 12)):
        output, lost = recovered(packed[:size])
        kept.append(lost[0][0])
        assert output[: kept[-1]] == content[: kept[-1]]
        # The rows are alike, so a share of the file holds about that share of the content.
        assert kept[-1] > len(content) * size / len(packed) - 1.05 * PIECE
    assert kept == sorted(kept) and kept[-1] >= len(content) - PIECE


def test_damage_costs_only_the_rest_of_its_block(content, packed):
    at = first_block(packed).end * 3 // 4
    output, [(start, end)] = recovered(packed[:at] + bytes([packed[at] ^ 1]) + packed[at + 1 :])
    assert start >= PIECE and end == first_block(packed).raw_size
    assert output == content[:start] + bytes(end - start) + content[end:]


def digits(size):
    """The densest table."""
    rng = random.Random(0)
    table = bytearray(b"0,0,0,0,0,0,0,0\n" * (size // 16))
    table[::2] = rng.randbytes(size // 2).translate((b"0123456789" * 26)[:256])
    table[8::16] = table[10::16] = table[::16]
    table[12::16] = table[14::16] = table[4::16]
    return bytes(table)


def distinct_words(size):
    letters = samples.noise(size).translate((b"abcdefghijklmnopqrstuvwxyz" * 10)[:256])
    rows = (
        b"%d,%s,%s\n" % (10**8 + at, letters[at : at + 5], letters[at + 5 : at + 10])
        for at in range(0, size, 22)
    )
    return b"".join(rows)[:size]


def test_a_share_of_several_parts():
    packed = checked(distinct_words(5 * PIECE))
    header = first_block(packed)
    assert has_columns(packed)
    shares, _ = next(
        column_shares(Bytes(packed[header.payload_offset + 2 :]), header.raw_size, PIECE)
    )
    assert max(map(len, shares)) > 2**17


def test_distinct_words_do_not_hide_a_table():
    """Cut at its digits, each row is a new template. A sample has room for those, and this not."""
    assert has_columns(checked(distinct_words(PIECE)))


def test_more_words_than_a_block_may_hold_keep_their_columns():
    content = distinct_words(13 * PIECE)
    packed = bpe.compress(content, block_size=16 * PIECE)
    assert has_columns(packed) and len(packed) < 0.35 * len(content)
    assert bpe.decompress(packed) == content


@pytest.mark.memory
@pytest.mark.parametrize("level", [6, pytest.param(9, marks=pytest.mark.slow)])
@pytest.mark.parametrize("make", [digits, distinct_words])
def test_memory(make, level, tmp_path):
    writing, reading = megabytes_both_ways(make(LEVELS[level].block_size), level, tmp_path)
    assert has_columns((tmp_path / "packed").read_bytes())
    assert writing * 1e6 < memory_of_thread(level) and reading < 64
