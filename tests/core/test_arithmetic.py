"""The core's small functions and its settings, at the edges of their ranges."""

from array import array

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bpecompress._core.settings import ByteSettings, WideSettings

BYTE_SETTINGS = {
    "chunk_size": 64,
    "stride": 1,
    "table_bits": 0,
    "sample_size": 64,
    "batch_size": 1,
    "overlap_percent": 0,
    "work_percent": 100,
}
WIDE_SETTINGS = {
    "step_permille": 1,
    "overlap_percent": 0,
    "least_count": 1,
    "least_saving": 0,
    "code_bonus": 0,
}


def around_powers_of_two(bits):
    return sorted({2**power + step for power in range(bits + 1) for step in (-1, 0, 1)})[:-2]


def test_bit_length_is_exact(probe):
    assert (probe.bit_length(2**24 - 1), probe.bit_length(2**32 - 1)) == (24, 32)
    for value in around_powers_of_two(32):
        assert probe.bit_length(value) == value.bit_length()


def test_grades_grow_and_then_saturate(probe):
    assert len({probe.grade(value) for value in range(128)}) == 128
    grades = [probe.grade(value) for value in around_powers_of_two(64)]
    assert grades == sorted(grades)
    assert probe.grade(2**30) < probe.grade(2**31) == probe.grade(2**64 - 1) < probe.GRADES


@given(keys=st.lists(st.integers(0, 3) | st.integers(2040, 2047)))
def test_the_counting_sort_is_stable(probe, guarded, keys):
    expected = sorted(range(len(keys)), key=keys.__getitem__)
    for reverse in False, True:
        order = guarded(b"", 4 * len(keys))
        probe.order_by_key(guarded(array("H", keys)), len(keys), order, reverse)
        assert order == array("I", expected[::-1] if reverse else expected).tobytes()


@pytest.mark.parametrize(
    ("kind", "least", "name"),
    [
        *((ByteSettings, BYTE_SETTINGS, name) for name in ("chunk_size", "stride", "sample_size")),
        *((WideSettings, WIDE_SETTINGS, name) for name in ("step_permille", "least_count")),
    ],
)
def test_settings_that_would_divide_by_zero_are_refused(kind, least, name):
    kind(**least)
    for value in 0, least[name] - 1:
        with pytest.raises(ValueError, match=f"{name} must be at least {least[name]}, not {value}"):
            kind(**least | {name: value})
