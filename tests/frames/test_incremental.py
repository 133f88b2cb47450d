import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

import bpecompress as bpe
from tests import cases, samples, strategies
from tests.handmade import block, frame, segment
from tests.samples import BLOCK


def pieces(data, size):
    return [data[start : start + size] for start in range(0, len(data), size)]


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("size", [999, BLOCK, BLOCK + 1, 5 * BLOCK])
def test_the_split_into_calls_changes_nothing(size, threads):
    data = samples.mixture(5 * BLOCK)
    compressor = bpe.BPECompressor(threads=threads)
    packed = b"".join(map(compressor.compress, pieces(data, size))) + compressor.flush()
    assert packed == bpe.compress(data)


def test_the_caller_may_reuse_its_buffer():
    buffer = bytearray(samples.noise(BLOCK))
    compressor = bpe.BPECompressor(threads=2)
    packed = compressor.compress(buffer)
    buffer[:] = b""
    assert bpe.decompress(packed + compressor.flush()) == samples.noise(BLOCK)


def test_data_after_a_flush_starts_a_new_frame():
    compressor = bpe.BPECompressor()
    frames = [compressor.compress(data) + compressor.flush() for data in (b"a", b"", b"b")]
    assert frames == [bpe.compress(data) for data in (b"a", b"", b"b")]


def test_one_compressor_in_eight_threads():
    compressor = bpe.BPECompressor()
    with ThreadPoolExecutor(8) as pool:
        outputs = list(pool.map(compressor.compress, [b"0123456789" * 100] * 800))
    assert bpe.decompress(b"".join(outputs) + compressor.flush()) == b"0123456789" * 80_000


@given(strategies.any_data, st.integers(1, 99), st.sampled_from([-1, 1, 7, 500]))
def test_any_piece_size_and_max_length(data, size, max_length):
    decompressor = bpe.BPEDecompressor()
    waiting, output = pieces(bpe.compress(data), size), []
    while not decompressor.eof:
        piece = waiting.pop(0) if decompressor.needs_input else b""
        output.append(decompressor.decompress(piece, max_length))
        assert max_length < 0 or len(output[-1]) <= max_length
    assert b"".join(output) == data
    assert not waiting and decompressor.unused_data == b""


@pytest.mark.parametrize("rest", [cases.TEXTBOOK, b"yyy", bytes(512)], ids=["frame", "junk", "0"])
def test_it_stops_after_one_frame(rest):
    decompressor = bpe.BPEDecompressor()
    assert decompressor.decompress(bpe.compress(b"abc") + rest) == b"abc"
    assert (decompressor.eof, decompressor.needs_input) == (True, False)
    assert decompressor.unused_data == rest
    with pytest.raises(EOFError):
        decompressor.decompress(b"")


def test_a_cut_frame_never_reaches_eof():
    packed = cases.GOOD["three-blocks"][0]
    for size in range(len(packed)):
        decompressor = bpe.BPEDecompressor()
        assert b"abcdef".startswith(decompressor.decompress(packed[:size]))
        assert decompressor.needs_input and not decompressor.eof


def test_damage_is_not_skipped_on_a_second_try():
    decompressor = bpe.BPEDecompressor()
    for data in cases.BAD["checksum"][0], b"":
        with pytest.raises(bpe.CorruptDataError, match="checksum"):
            decompressor.decompress(data)


def test_a_sized_call_allocates_little_and_has_no_limit():
    payload = segment(BLOCK, [bytes(3)] * 12, bytes(BLOCK >> 12))
    packed = frame(*[block(bytes(BLOCK), payload)] * 20000)
    decompressor = bpe.BPEDecompressor()
    tracemalloc.start()
    with pytest.raises(bpe.OutputLimitError):
        decompressor.decompress(packed)
    assert decompressor.decompress(b"", 1024) == bytes(1024)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 << 20
