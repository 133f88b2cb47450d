import pytest
from hypothesis import given
from hypothesis import strategies as st

import bpecompress as bpe
from bpecompress import reference
from tests import samples, strategies


@given(strategies.any_data, st.sampled_from(samples.LEVELS))
def test_reference_reads_the_core(data, level):
    assert reference.decompress(bpe.compress(data, level)) == data


@given(strategies.any_data)
def test_core_reads_the_reference(data):
    assert bpe.decompress(reference.compress(data[:3000])) == data[:3000]


@pytest.mark.parametrize("kind", samples.KINDS)
def test_each_reads_the_other_on_each_kind(kind):
    data = samples.KINDS[kind](40_000)
    assert bpe.decompress(reference.compress(data[:9000])) == data[:9000]
    for level in (1, 2, 3, 4, 6, 9):
        assert reference.decompress(bpe.compress(data, level)) == data


def test_both_write_the_same_framing():
    for data in (b"", b"abc", samples.noise(5000)):
        assert reference.compress(data) == bpe.compress(data, 3)


def test_several_blocks_get_an_index():
    data = bytes(150_000)
    packed = reference.compress(data)
    assert len(packed) < 1500
    assert bpe.decompress(packed) == data


def test_output_limit():
    with pytest.raises(bpe.OutputLimitError):
        reference.decompress(bpe.compress(bytes(100)), max_output_size=99)
