"""Numbers and machine code get the filter that suits them, and other content gets none."""

import random
import struct

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bpecompress as bpe
from benchmarks.numbers import arrays
from bpecompress._core.planning.plan import describe_plan
from bpecompress._frames.levels import LEVELS
from bpecompress.reference.cursor import Cursor
from bpecompress.reference.filters import ARM_CODE, NO_FILTER, X86_CODE, read_filter
from tests import samples

ARRAYS = {name: array.tobytes() for name, array in arrays(60_000).items()}
TIMES, WALK = ARRAYS["regular times, int64"], ARRAYS["walk, big-endian int32"]
PROSE = samples.prose(400_000)


def plan(data):
    """Each block's start and filter."""
    blocks, start = [], 0
    for size, description in describe_plan(data, LEVELS[6]):
        assert size > 0
        blocks.append((start, read_filter(Cursor(description))))
        start += size
    assert start == len(data)
    return blocks


def kinds(data):
    return [filter_.kind for _, filter_ in plan(data)]


def size_of(data, level=6):
    packed = bpe.compress(data, level)
    assert bpe.decompress(packed) == data
    return len(packed)


def x86_program(size, linked=True):
    rng, code = random.Random(1), bytearray()
    functions = rng.sample(range(size), 60)
    while len(code) < size:
        for _ in range(rng.randrange(1, 6)):
            code += bytes([0x48, rng.choice(b"\x89\x8b"), rng.randrange(64, 128), len(code) % 99])
        code += struct.pack("<Bi", 0xE8, (rng.choice(functions) - len(code) - 5) * linked)
    return bytes(code)


def arm_program(size):
    rng = random.Random(1)
    functions = rng.sample(range(size // 4), 60)
    return b"".join(
        struct.pack("<I", rng.choice([0xF9, 0xAA, 0x91]) << 24 | rng.randrange(999))
        if rng.randrange(6)
        else struct.pack("<I", 0x94000000 | (rng.choice(functions) - index) % 2**26)
        for index in range(size // 4)
    )


def edited(data):
    copy, rng = bytearray(data), random.Random(2)
    for _ in range(20):
        at = rng.randrange(len(copy))
        copy[at : at + 3] = b"edit"
    return bytes(copy)


@pytest.mark.parametrize("order", ["little", "big"])
@pytest.mark.parametrize("width", range(2, 9))
def test_a_walk_is_found_at_any_width_order_and_alignment(width, order):
    rng, value, data = random.Random(width), 256**width // 3, bytearray(b"?" * (width // 2))
    for _ in range(20_000):
        value += rng.randrange(-(16**width) // 2, 16**width // 2)
        data += (value % 256**width).to_bytes(width, order)
    start, filter_ = plan(bytes(data))[-1]
    assert (start, filter_.fields) == (width // 2, [(0, width, order, True, False)])


def test_channels_are_told_apart():
    for name, widths in ("stereo sound, int16", [2, 2]), ("track, 3 x float32", [4, 4, 4]):
        [(_, filter_)] = plan(ARRAYS[name])
        assert [field.width for field in filter_.fields] == widths


def test_a_multiple_of_the_item_size_is_not_taken_for_a_record():
    assert [filter_.record_size for _, filter_ in plan(ARRAYS["labels, int64"])] == [8]


def test_only_the_fields_that_move_smoothly_get_differences():
    rng = np.random.default_rng(0)
    columns = [rng.integers(0, 99_999, 30_000).cumsum(), rng.geometric(0.01, 30_000).astype("<u4")]
    [(_, filter_)] = plan(np.rec.fromarrays(columns, "<i8,<u4").tobytes())
    assert [(field.width, field.left) for field in filter_.fields] == [(8, True), (4, False)]


def test_the_row_of_a_grid_is_found():
    grid = np.random.default_rng(0).integers(-9, 10, (300, 457)).cumsum(0).cumsum(1)
    [(_, filter_)] = plan(grid.astype("<i4").tobytes())
    assert filter_.row == 457


def test_cuts_fall_where_the_content_changes():
    parts = [PROSE[:100_001], TIMES, b"xyz" + WALK, PROSE[200_000:]]
    blocks = plan(b"".join(parts))
    assert [filter_.record_size for _, filter_ in blocks] == [1, 8, 4, 1]
    starts = np.cumsum([0, *map(len, parts[:-1])])
    assert np.abs(starts - [start for start, _ in blocks]).max() < 64


def test_text_is_parted_from_binary_but_not_from_more_text():
    noise = random.Random(0).randbytes(200_000)
    assert kinds(PROSE + noise) == kinds(noise + PROSE) == [NO_FILTER] * 2
    assert kinds(PROSE[:200_000] + noise[:50_000] + PROSE[200_000:]) == [NO_FILTER]


def test_linked_code_is_filtered_and_an_object_file_is_not():
    assert kinds(x86_program(200_000)) == [X86_CODE]
    assert kinds(x86_program(200_000, linked=False)) == [NO_FILTER]
    assert [(start, f.kind) for start, f in plan(b"?" + arm_program(200_000))] == [
        (0, NO_FILTER),
        (1, ARM_CODE),
    ]


def test_a_file_and_its_edited_copy_stay_in_one_block():
    file = PROSE + ARRAYS["noise, float32"] + x86_program(200_000)
    assert len(kinds(file)) == 3
    assert kinds(file + edited(file)) == [NO_FILTER]


def test_values_that_recur_whole_get_no_planes():
    rng = np.random.default_rng(0)
    for data in (
        rng.normal(size=3000)[rng.integers(0, 3000, 100_000)],
        rng.normal(size=(500, 16)).astype("f4")[rng.integers(0, 500, 10_000)],
        np.tile(np.sin(np.arange(48) / 48 * 2 * np.pi), 2000),
    ):
        assert {filter_.lane_count for _, filter_ in plan(data.tobytes())} == {1}


def test_numbers_come_out_near_their_entropy_at_every_level():
    """A step of the times has 4.3 bits of entropy, and one of the walk has 10.3."""
    for level in range(4, 10):
        assert size_of(TIMES, level) < 60_000 * 5.2 / 8
        assert size_of(WALK, level) < 60_000 * 11 / 8


def test_text_gets_no_filter():
    table = "".join(f"{row:08} {row * 37 % 1000:6.2f}\n" for row in range(20_000)).encode()
    assert kinds(PROSE) == kinds(table) == kinds("漢字とかな。".encode() * 9999) == [NO_FILTER]


SOURCES = [*ARRAYS.values(), PROSE, bytes(99_999), x86_program(99_999), arm_program(99_999)]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(range(len(SOURCES))),
            st.integers(0, 9),
            st.integers(1020, 1030) | st.integers(10, 90_000),
        ),
        min_size=1,
        max_size=6,
    )
)
def test_any_mixture_comes_back(parts):
    data = b"".join(SOURCES[source][start : start + size] for source, start, size in parts)
    plan(data)
    size_of(data, level=4)


def test_more_arrays_than_a_plan_has_blocks():
    rng = np.random.default_rng(0)
    walks = (rng.integers(0, 999, 6000).cumsum().astype("<>"[i % 2] + "i8") for i in range(80))
    data = b"?".join(walk.tobytes() for walk in walks)
    assert 30 < len(plan(data)) <= 64
    size_of(data, level=4)
