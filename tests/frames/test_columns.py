"""The encoder finds columns in tables, logs and JSON, and any spelling comes back."""

import random
import re
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

import bpecompress as bpe
from bpecompress import reference
from tests import cases_columns, samples, tabular
from tests.far import headers
from tests.handmade import COLUMNS, STREAMS
from tests.handmade_columns import column, folded, pattern, wide
from tests.independent.decoder import decode_file


def first_block(packed):
    return headers(packed)[0]


def has_columns(packed):
    header = first_block(packed)
    return header.kind == STREAMS and packed[header.payload_offset + 1] == COLUMNS


def checked(data, level=6):
    packed = bpe.compress(data, level)
    assert bpe.decompress(packed) == data
    return packed


@pytest.mark.parametrize("level", [6, 9])
@pytest.mark.parametrize("shape", tabular.SHAPES)
def test_each_shape_is_found(shape, level):
    data = tabular.SHAPES[shape](3000)
    assert len(checked(data, level)) < 0.6 * len(bpe.compress(data, 5))


def test_lines_that_end_in_a_carriage_return_alone():
    data = tabular.table(3000)
    assert len(checked(data.replace(b"\n", b"\r"))) < 1.1 * len(checked(data))


@pytest.mark.parametrize("shape", tabular.SHAPES)
def test_the_other_decoders_agree(shape):
    packed = bpe.compress(data := tabular.SHAPES[shape](1000), 7)
    assert has_columns(packed) and decode_file(packed) == reference.decompress(packed) == data


@pytest.mark.parametrize("level", range(4, 10))
def test_levels_from_6_write_columns(level):
    assert has_columns(checked(tabular.table(3000), level)) == (level >= 6)


@pytest.mark.parametrize("kind", ["prose", "noise", "binary_table", "base64"])
def test_other_content_gets_none(kind):
    assert not has_columns(checked(samples.KINDS[kind](99_999)))


@pytest.mark.parametrize("field", range(len(tabular.NAMES)), ids=tabular.NAMES)
def test_a_few_odd_values_cost_about_their_own_size(field):
    rows, rng = tabular.fields(10_000), random.Random(field)
    clean = len(checked(tabular.joined(rows)))
    for value in tabular.AWKWARD:
        rng.choice(rows)[field] = value
    # Each also has a place to be stated, and may spoil the guess of the value after it.
    allowed = sum(len(value) + 16 for value in tabular.AWKWARD)
    assert len(checked(tabular.joined(rows))) - clean < allowed


VALUE = re.compile(rb"-?\d[\d.:-]*|\w+")
ODD_VALUES = st.sampled_from(tabular.AWKWARD) | st.binary(max_size=9)


@given(
    shape=st.sampled_from(sorted(tabular.SHAPES)),
    odd=st.lists(ODD_VALUES, min_size=1, max_size=12),
    odd_share=st.sampled_from([0.001, 0.01, 0.05, 0.3]),
    newline=st.sampled_from([b"\n", b"\r\n"]),
    start=st.sampled_from([b"", b"\xef\xbb\xbf", b'"', b"\n\n", b"[" * 99]),
    cut=st.integers(0, 60),
    level=st.integers(6, 9),
    seed=st.integers(0, 999),
)
def test_any_spelling_comes_back(shape, odd, odd_share, newline, start, cut, level, seed):
    def respelled(match):
        return rng.choice(odd) if rng.random() < odd_share else match[0]

    rng = random.Random(seed)
    data = start + VALUE.sub(respelled, tabular.SHAPES[shape](700)).replace(b"\n", newline)
    data = data[: len(data) - cut]
    assert bpe.decompress(bpe.compress(data, level)) == data


@pytest.mark.parametrize("level", [6, 9])
def test_a_column_of_nothing_but_odd_values(level):
    rng = random.Random(0)
    values = [value for value in tabular.AWKWARD if b"\n" not in value]
    rows = [[*row, rng.choice(values)] for row in tabular.fields(3000)]
    assert has_columns(checked(tabular.joined(rows), level))


@pytest.mark.parametrize(
    "spelling",
    ["{}", "-{}", "{:+}", "{:07}", "{:>9}", "{:,}", "{:_}", "{:x}", "{}.50", "{}e5", "0.{:017}"],
)
@pytest.mark.parametrize("first", [-1500, 10**16 - 1500, 10**18 - 1500, 2**63 - 1500, 2**64 - 1500])
def test_counters_that_cross_a_boundary(spelling, first):
    rows = tabular.fields(3000, ";")
    rows = [[spelling.format(first + at).encode(), *row] for at, row in enumerate(rows)]
    assert has_columns(checked(tabular.joined(rows, ";"), 7))


@pytest.mark.parametrize("start", [0, 10_000, 20_000])
def test_numbers_that_a_sample_of_their_column_misses(start):
    rng = random.Random(start)
    values = [rng.choice([b"none", b"unknown"]) for _ in range(40_000)]
    values[start : start + 1500] = [b"%d" % rng.randrange(10**9) for _ in range(1500)]
    rows = ([b"%d" % at, value, b"%d" % rng.randrange(100)] for at, value in enumerate(values))
    assert has_columns(checked(tabular.joined(rows)))


@pytest.mark.parametrize("digits", [8, 16])
@pytest.mark.parametrize("end", [b"", b"%", b" kg at sea level", "°".encode()])
@pytest.mark.parametrize("kind", [b"1", b"2", b"3"])
def test_patterns_of_each_length_are_printed(kind, end, digits):
    """A vector prints those that are short and in ASCII."""
    sizes = [0, 5, 70, 100, 1230, 10 ** (digits - 1), 10**digits - 1]
    numbers = sizes + [-size for size in sizes]

    def spelled(number):
        text = b"-" * (number < 0) + b"%d.%02d" % divmod(abs(number), 100)
        text = text if kind == b"1" else text.removesuffix(b"0")
        return text.removesuffix(b".0") if kind == b"2" else text

    for lead in (b"x" * size for size in range(20)):
        packed, raw = cases_columns.lines(
            b"".join(lead + spelled(number) + end + b"\n" for number in numbers),
            [column(numbers=wide())],
            list(map(folded, numbers)),
            [pattern(kind + lead + b"#.##" + end)],
        )
        assert bpe.decompress(packed) == raw


@pytest.mark.parametrize("count", [255, 3999, 4000, 4001, 9000])
def test_thousands_of_fields(count):
    rng = random.Random(count)
    firsts = [rng.randrange(10**6) for _ in range(count)]
    data = tabular.joined([b"%d" % (first + 3 * row) for first in firsts] for row in range(24))
    assert len(checked(data)) <= 1.02 * len(bpe.compress(data, 5))


@pytest.mark.parametrize("size", [4096, 2**16, 2**18, 2**20 + 1])
@pytest.mark.parametrize("byte", [b"x", b"7", b",", b'"'])
def test_a_very_long_line(byte, size):
    data = tabular.table(3000) + byte * size + b"\n" + tabular.service_log(3000)
    assert len(checked(data)) <= len(bpe.compress(data, 5))


def test_bad_blocks_are_refused_quickly():
    """Some claim counts of up to 2**64 - 1. All of them together take milliseconds."""
    start = time.process_time()
    for packed, _ in cases_columns.BAD.values():
        with pytest.raises(bpe.CorruptDataError):
            bpe.decompress(packed)
    assert time.process_time() - start < 2
