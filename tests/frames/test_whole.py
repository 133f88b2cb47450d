import array
import gzip
import itertools
import lzma
import mmap
import os
import pickle
import threading
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

import bpecompress as bpe
from tests import samples, strategies
from tests.handmade import block, frame, segment
from tests.processes import run_python
from tests.samples import BLOCK, DEFAULT_BLOCK, LEVELS


@given(strategies.any_data, st.sampled_from(LEVELS))
def test_round_trip(data, level):
    assert bpe.decompress(bpe.compress(data, level)) == data


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("kind", samples.KINDS)
def test_round_trip_of_each_kind_and_size(kind, level):
    data = samples.KINDS[kind](300_000)
    for size in (*range(70), 1023, 1024, 1025, 4097, 16385, 70_000, len(data)):
        assert bpe.decompress(bpe.compress(data[:size], level)) == data[:size]


@pytest.mark.parametrize(("level", "block_size"), [(3, BLOCK), (6, DEFAULT_BLOCK)])
@pytest.mark.parametrize(("blocks", "more"), [(1, -1), (1, 0), (1, 1), (3, 0)])
def test_block_boundaries(level, block_size, blocks, more):
    data = (samples.prose(3 * BLOCK) * 11)[: blocks * block_size + more]
    assert bpe.decompress(bpe.compress(data, level)) == data


@pytest.mark.parametrize("level", LEVELS)
def test_public_corpus(corpora, level):
    for path in (corpora / "canterbury").iterdir():
        data = path.read_bytes()
        assert bpe.decompress(bpe.compress(data, level)) == data


def test_each_level_is_smaller_than_the_last():
    sizes = [len(bpe.compress(samples.prose(BLOCK), level)) for level in LEVELS[:3]]
    assert BLOCK * 0.6 > sizes[0] > sizes[1] > sizes[2]


@pytest.mark.parametrize("level", LEVELS)
def test_data_with_all_256_values_shrinks(level):
    assert len(bpe.compress(samples.all_values(100_000), level)) < 90_000


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("size", [0, 1, 200, 4096, 16384, 2 * BLOCK + 1])
def test_noise_barely_grows(size, level):
    allowance = 32 if size <= 4096 else 32 + size // 1000
    assert len(bpe.compress(samples.noise(size), level)) <= size + allowance


@pytest.mark.parametrize("level", LEVELS)
def test_zeros_shrink_500_fold(level):
    assert len(bpe.compress(bytes(10_000_000), level)) <= 20_000


@pytest.mark.parametrize("threads", [0, 2, 5])
def test_threads_change_nothing_and_do_not_linger(threads, started_threads):
    data = samples.mixture(7 * BLOCK)
    packed = bpe.compress(data, 3, threads=threads)
    assert packed == bpe.compress(data, 3)
    assert bpe.decompress(packed, threads=threads) == data
    assert started_threads or threads == 0  # There may be only one core.
    for thread in started_threads:
        thread.join(30)
        assert not thread.is_alive()


def test_threads_report_the_first_error():
    packed = frame(*(block(b"a", checksum=b"0000") for _ in range(2)))
    with pytest.raises(bpe.CorruptDataError, match="offset 5"):
        bpe.decompress(packed, threads=2)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_threads_work_after_fork():
    script = """
        import os, bpecompress as bpe
        data = os.urandom(99) * 100_000
        packed = bpe.compress(data, threads=2)
        if os.fork() == 0:
            os._exit(bpe.compress(data, threads=2) != packed)
        print(os.wait()[1])
    """
    assert run_python(script) == "0\n"


def test_portable_kernels_give_the_same_bytes():
    cpu = Path("/proc/cpuinfo")
    if not (cpu.exists() and " avx2 " in cpu.read_text()):
        pytest.skip("needs a CPU that is known to have AVX2")
    script = """
        from bpecompress._core.simd.kernels import KERNELS
        print(KERNELS)
        import tests.fingerprint
    """
    first, *portable = run_python(script, BPECOMPRESS_PORTABLE="1").split()
    assert first == "portable"
    for without_avx512 in {"1", "" if "avx512_vbmi2" in cpu.read_text() else "1"}:
        settings = {"BPECOMPRESS_PORTABLE": "0", "BPECOMPRESS_NO_AVX512": without_avx512}
        assert run_python(script, **settings).split() == ["avx2", *portable]


@pytest.mark.parametrize(
    "buffer",
    [
        bytearray(b"abc" * 99),
        array.array("H", range(999)),
        np.linspace(0, 1, 999),
        np.arange(600, dtype=">i4").reshape(20, 30),
        np.zeros(9, dtype=[("O", "u1"), ("b", "f4")]),
        np.zeros((0, 3)),
        np.array(1.5),
        pickle.PickleBuffer(b"abc" * 99),
        mmap.mmap(-1, 5000),
    ],
    ids=lambda buffer: type(buffer).__name__,
)
def test_any_buffer_is_taken_as_its_bytes(buffer):
    assert bpe.compress(buffer) == bpe.compress(memoryview(buffer).tobytes())


@pytest.mark.parametrize("function", [bpe.compress, bpe.decompress])
@pytest.mark.parametrize(
    ("argument", "error", "advice"),
    [
        ("text", TypeError, "encode"),
        (None, TypeError, "bytes-like"),
        (np.array([None]), TypeError, "pointers"),
        (np.zeros(2, [("n", "i4"), ("in", [("name", "O", 2)])]), TypeError, "pointers"),
        (np.zeros(2, "datetime64[s]"), TypeError, "int64"),
        (memoryview(b"abcdef")[::2], BufferError, "contiguous"),
        (np.zeros((3, 4)).T, BufferError, "contiguous"),
    ],
    ids=["str", "None", "objects", "object field", "times", "strided", "transposed"],
)
def test_other_arguments_get_advice(function, argument, error, advice):
    with pytest.raises(error, match=advice):
        function(argument)


@pytest.mark.parametrize("options", [{"level": 0}, {"level": 10}, {"threads": -1}])
def test_options_out_of_range(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        bpe.compress(b"", **options)


@pytest.mark.parametrize("pack", [gzip.compress, lzma.compress, zstandard.compress, bytes])
def test_other_formats_are_not_bpe(pack):
    with pytest.raises(bpe.CorruptDataError, match=r"not a \.bpe file"):
        bpe.decompress(pack(b"PK\3\4 some text"))


def test_the_limit_spans_frames():
    packed = bpe.compress(bytes(600)) * 2
    assert bpe.decompress(packed, max_output_size=1200) == bytes(1200)
    assert bpe.decompress(packed, max_output_size=None) == bytes(1200)
    with pytest.raises(bpe.OutputLimitError, match="max_output_size, or None"):
        bpe.decompress(packed, max_output_size=1199)


def lying_frame(block_count):
    return frame(*[block(b"a", segment(1, [], b"a"), raw_size=1 << 24)] * block_count)


def test_the_default_limit_refuses_before_allocating():
    tracemalloc.start()
    with pytest.raises(bpe.OutputLimitError, match="2,147,483,648"):
        bpe.decompress(lying_frame(129))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1 << 20


def test_the_default_limit_grows_with_the_input():
    with pytest.raises(bpe.OutputLimitError, match="3,000,000,000"):
        bpe.decompress(lying_frame(200).ljust(30_000_000, b"\0"))


@pytest.mark.memory
def test_a_lying_header_touches_no_memory():
    script = f"""
        import bpecompress as bpe
        from tests.processes import peak_megabytes
        try:
            bpe.decompress({lying_frame(128)!r})
        except bpe.CorruptDataError:
            print(peak_megabytes())
    """
    assert float(run_python(script)) < 60


@pytest.mark.parametrize("level", LEVELS)
def test_decompress_into_leaves_the_rest_alone(level):
    data = samples.prose(8000)
    out = np.full(1010, -1)
    assert bpe.decompress_into(bpe.compress(data, level), out) == 8000
    assert out.tobytes() == data + b"\xff" * 80


def test_decompress_into_refuses_an_unfit_buffer():
    out = bytearray(b"..")
    with pytest.raises(bpe.OutputLimitError, match="2 bytes"):
        bpe.decompress_into(bpe.compress(b"abc"), out)
    assert out == b".."
    with pytest.raises(TypeError, match="read-only"):
        bpe.decompress_into(bpe.compress(b"abc"), b"....")


@pytest.mark.parametrize("level", [1, 3, 6, 9])
def test_an_input_that_changes_still_gives_a_frame_that_decodes(level):
    data, done = bytearray(samples.prose(600_000)), threading.Event()

    def change():
        for step in itertools.takewhile(lambda _: not done.is_set(), itertools.count()):
            data[step * 7919 % len(data)] = step % 251

    (thread := threading.Thread(target=change)).start()
    try:
        packed = bpe.compress(memoryview(data).toreadonly(), level)
    finally:
        done.set()
        thread.join()
    assert len(bpe.decompress(packed)) == len(data)
