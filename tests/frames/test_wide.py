"""What levels 4 to 9 promise beyond a round trip."""

import io
import signal
import subprocess
import sys
import time

import pytest

import bpecompress as bpe
from bpecompress._core.block.headers import FRAME_HEADER_SIZE, SYNC, read_block_header
from bpecompress._frames.levels import LEVELS
from tests import handmade, samples
from tests.platforms import needs_posix
from tests.processes import ROOT, megabytes_both_ways


def test_each_level_is_smaller_than_the_last():
    data = samples.prose(3 << 20)
    sizes = [len(bpe.compress(data, level)) for level in (3, 4, 6, 7)]
    assert sizes == sorted(set(sizes), reverse=True)


@pytest.mark.parametrize("kind", samples.KINDS)
@pytest.mark.parametrize("size", [30, 300, 3000, 300_000])
def test_no_level_loses_to_level_3_on_a_small_file(kind, size):
    data = samples.KINDS[kind](size)
    sizes = [len(bpe.compress(data, level)) for level in range(3, 10)]
    # So that a cut costs little, noise is stored in blocks of 128 KiB.
    assert max(sizes) <= sizes[0] + (size >> 17) * 40


@pytest.mark.parametrize("level", range(4, 10))
def test_threads_and_the_split_into_writes_change_nothing(level):
    """Zeros fill most of the first block, so that there are two at little cost."""
    varied = samples.mixture(300_000)
    data = varied + bytes(LEVELS[level].block_size - 450_000) + varied
    packed = bpe.compress(data, level)
    assert bpe.compress(data, level, threads=3) == packed
    assert bpe.decompress(packed, threads=3) == data
    for threads, step in (1, 7919), (2, 3_000_001):
        with bpe.open(sink := io.BytesIO(), "wb", level=level, threads=threads) as file:
            file.writelines(data[start : start + step] for start in range(0, len(data), step))
        assert sink.getvalue() == packed


def count_tables(packed):
    """A block of text has one table, unless it is stored."""
    count, offset = 0, FRAME_HEADER_SIZE
    while packed.startswith(SYNC, offset):
        header = read_block_header(packed[offset:], offset)
        count, offset = count + (header.kind != handmade.STORED), header.end
    return count


def test_data_that_outgrows_one_table_gets_several():
    size = LEVELS[4].block_size
    first, second = ((samples.prose(99_999, seed) * (size // 99_999 + 1))[:size] for seed in (0, 1))
    assert count_tables(bpe.compress(first[:size], 4)) == 1
    data = first + second + first[:99_999]
    packed = bpe.compress(data, 4)
    assert count_tables(packed) == 3
    assert len(packed) < len(data) / 3
    assert bpe.decompress(packed) == data


def test_level_9_on_the_canterbury_corpus(corpora):
    product = 1
    for path in (paths := list((corpora / "canterbury").iterdir())):
        product *= path.stat().st_size / len(bpe.compress(path.read_bytes(), 9))
    assert product ** (1 / len(paths)) > 3.5


@pytest.mark.memory
@pytest.mark.parametrize(("level", "megabytes"), [(6, 150), (9, 600)])
def test_memory(level, megabytes, tmp_path):
    size = 16 << 20 if level == 9 else 5 << 20
    writing, reading = megabytes_both_ways(samples.mixture(size), level, tmp_path)
    assert writing < megabytes and reading < 64


@pytest.mark.parametrize("threads", [1, 2])
@needs_posix("signals from other processes")
def test_ctrl_c_ends_a_long_call(threads):
    script = (
        "import bpecompress as bpe; from tests import samples;"
        "data = samples.prose(1 << 20) * 400;"
        f"print(flush=True); bpe.compress(data, 9, threads={threads})"
    )
    with subprocess.Popen(
        [sys.executable, "-c", script],
        cwd=ROOT,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as child:
        child.stdout.readline()
        time.sleep(0.3)
        child.send_signal(signal.SIGINT)
        assert b"KeyboardInterrupt" in child.communicate(timeout=20)[1]
