"""What a higher level, and a copy of earlier content, must gain."""

import itertools
import random

import pytest

import bpecompress as bpe
from tests import samples


@pytest.mark.parametrize("kind", samples.KINDS)
def test_no_level_is_much_larger_than_a_lower_one(kind):
    assert_levels_are_in_order(samples.KINDS[kind](1_100_000), range(1, 10))


def assert_levels_are_in_order(data, levels):
    sizes = [len(bpe.compress(data, level)) for level in levels]
    least_so_far = itertools.accumulate(sizes, min)
    assert all(size <= 1.02 * least for size, least in zip(sizes, least_so_far, strict=True)), sizes


def test_the_fast_levels_are_in_order_on_a_web_log():
    assert_levels_are_in_order(samples.web_log(5_000_000), range(3, 7))


def test_the_default_gains_on_a_series_whose_values_repeat():
    data = samples.held_readings(4_000_000)
    assert len(bpe.compress(data)) <= 0.95 * len(bpe.compress(data, 3))


@pytest.mark.parametrize("level", range(4, 10))
@pytest.mark.parametrize("kind", ["prose", "noise"])
def test_a_lightly_edited_copy_costs_little(kind, level):
    original = samples.KINDS[kind](1_500_000)
    copy, rng = bytearray(original), random.Random(5)
    for _ in range(100):
        start = rng.randrange(len(copy))
        copy[start : start + rng.randrange(30)] = rng.randbytes(rng.randrange(30))
    packed = bpe.compress(original + copy, level)
    assert len(packed) < 1.03 * len(bpe.compress(original, level))
    assert bpe.decompress(packed) == original + copy


@pytest.mark.parametrize("level", range(4, 10))
def test_noise_followed_by_its_copy_comes_back(level):
    data = samples.noise(300_000) * 2
    assert bpe.decompress(bpe.compress(data, level)) == data
