"""Far copies where a file is sought in, piped, appended to, truncated or shared with a fork."""

import io
import os
import subprocess
import sys
import textwrap

import pytest

import bpecompress as bpe
from tests import samples
from tests.far import BLOCK, FIRST, READERS, VERSIONS, compress, headers
from tests.files.test_logs import (
    LOG,
    content,
    content_before_the_cut,
    in_a_process,
    needs_posix,
    with_a_handler,
)
from tests.handmade import FAR_COPIES
from tests.processes import ROOT, run_python
from tests.streams import Counting

pytestmark = pytest.mark.usefixtures("here")


def test_a_seek_reads_only_its_block_and_its_sources():
    data = samples.noise(20 * BLOCK) * 3
    with bpe.open(inner := Counting(compress(data))) as file:
        for position in 47 * BLOCK + 5, 33 * BLOCK, 9 * BLOCK:
            inner.count = 0
            assert (file.seek(position), file.read(99)) == (position, data[position:][:99])
            assert BLOCK <= inner.count < 1.2 * BLOCK


@pytest.mark.parametrize("threads", [1, 3])
def test_seeks_in_appended_frames(threads):
    for data in VERSIONS, FIRST * 2:
        with bpe.open(LOG, "ab", level=6, block_size=BLOCK) as file:
            file.write(data)
    whole = VERSIONS + FIRST * 2
    assert LOG.read_bytes() == compress(VERSIONS) + compress(FIRST * 2)
    with bpe.open(LOG, threads=threads) as file:
        for position in range(0, len(whole), 50_000)[::-1]:
            assert (file.seek(position), file.read(70_000)) == (position, whole[position:][:70_000])


def test_kept_blocks_give_lines_and_pieces_as_bytes():
    packed, lines = compress(VERSIONS), io.BytesIO(VERSIONS).readlines()
    assert list(bpe.open(io.BytesIO(packed))) == lines
    with bpe.open(io.BytesIO(packed)) as file:
        assert [file.readline(sys.maxsize) for _ in lines] == lines
        file.seek(len(VERSIONS) - 50)
        pieces = [file.peek(), file.read(7), file.readline(3), file.read1()]
    assert {type(piece) for piece in pieces} == {bytes}
    assert pieces[0] == b"".join(pieces[1:]) == VERSIONS[-50:]


@pytest.mark.memory
@pytest.mark.parametrize("block_size", [1 << 16, (1 << 20) + 1, 5 << 20])
def test_what_is_kept_for_far_copies_stays_within_its_bound(block_size):
    data = os.urandom(block_size) * ((200 << 20) // block_size)
    LOG.write_bytes(compress(data, 5, block_size=block_size))
    script = """
        import sys, bpecompress as bpe
        from tests.processes import peak_megabytes
        with bpe.open(sys.argv[1]) as file:
            before = peak_megabytes()
            while file.read(1 << 16):
                pass
        print(peak_megabytes() - before)
    """
    assert float(run_python(script, str(LOG.resolve()))) < 110


@pytest.mark.memory
def test_a_reader_of_a_small_file_keeps_little():
    LOG.write_bytes(compress(os.urandom(1 << 16) * 3, 5, block_size=1 << 16))
    assert FAR_COPIES in {header.kind for header in headers(LOG.read_bytes())}
    script = """
        import sys, bpecompress as bpe
        from tests.processes import peak_megabytes
        files = [bpe.open(sys.argv[1]) for _ in range(100)]
        before = peak_megabytes()
        for file in files:
            file.read(3 << 16)
        print((peak_megabytes() - before) / len(files))
    """
    assert float(run_python(script, str(LOG.resolve()))) < 0.6


@pytest.mark.memory
@pytest.mark.parametrize("is_pipe", [False, True])
def test_the_command_keeps_to_the_memory_for_far_copies_and_one_thread(is_pipe):
    LOG.write_bytes(compress(os.urandom(5 << 20) * 50, 5))
    script = """
        import atexit, sys
        from bpecompress.cli.bpe import main
        from tests.processes import peak_megabytes
        before = peak_megabytes()
        atexit.register(lambda: print(peak_megabytes() - before, file=sys.stderr))
        sys.exit(main())
    """
    done = subprocess.run(
        [sys.executable, "-c", textwrap.dedent(script), "-dcT1", "-" if is_pipe else LOG.resolve()],
        input=LOG.read_bytes() if is_pipe else b"",
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        cwd=ROOT,
        check=True,
    )
    assert float(done.stderr) < 67 + 64


def test_an_interrupt_as_a_source_is_done_does_not_make_the_file_look_cut():
    def interrupt(frame, event, _):
        """It comes on the line after a block with far copies has decoded its own bytes."""
        own = frame.f_locals.get("self")
        if event == "line" and getattr(own, "_far", None) and own._far.holes and own._block:
            raise KeyboardInterrupt
        return interrupt

    a, b, c, d = (os.urandom(1 << 17) for _ in range(4))
    data = (a + b) + (a + c) + (c + d)
    with bpe.open(io.BytesIO(compress(data, 5, block_size=1 << 18))) as file:
        file.seek(len(a + b))
        tracer = sys.gettrace()
        with pytest.raises(KeyboardInterrupt):
            sys.settrace(interrupt)
            file.read()
        sys.settrace(tracer)
        file.seek(len(data) - len(c + d))
        assert file.read() == c + d


def test_copies_reach_over_flushed_pieces():
    writes = [FIRST, b"a", b"b", FIRST, b"c", FIRST]
    with bpe.open(LOG, "wb", level=6, block_size=BLOCK) as file:
        for data in writes:
            file.write(data)
            file.flush()
    assert LOG.stat().st_size < 2 * len(FIRST)
    assert all(read(LOG.read_bytes()) == b"".join(writes) for read in READERS.values())


@pytest.mark.memory
@pytest.mark.parametrize(("window", "is_pipe"), [(1 << 20, True), (1 << 27, False)])
def test_a_reader_keeps_no_more_than_the_window_and_less_of_a_file(window, is_pipe):
    LOG.write_bytes(compress(os.urandom(48 << 20), 5, window=window, block_size=1 << 18))
    script = """
        import sys, bpecompress as bpe
        from tests.processes import peak_megabytes
        inner = open(sys.argv[1], "rb")
        inner.seekable = lambda: sys.argv[2] == "False"
        with bpe.open(inner) as file:
            before = peak_megabytes()
            while file.read1():
                pass
        print(peak_megabytes() - before)
    """
    assert float(run_python(script, str(LOG.resolve()), str(is_pipe))) < 12


@pytest.mark.filterwarnings("ignore:.*left torn")
def test_appending_to_a_torn_file_keeps_its_whole_blocks():
    packed = compress(VERSIONS)
    far = [header for header in headers(packed) if header.kind == FAR_COPIES][1]
    for cut in far.offset, far.payload_offset + 3, far.end - 1, far.end:
        LOG.write_bytes(packed[:cut])
        with bpe.open(LOG, "ab") as file:
            file.write(b"new")
        kept = content().removesuffix(b"new")
        assert VERSIONS.startswith(kept)
        assert len(kept) >= far.raw_offset + far.raw_size * (cut == far.end)


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("mode", ["wb", "ab"])
def test_a_truncation_takes_the_sources_with_it(mode, threads):
    data = FIRST * 5
    for moment in range(2 * BLOCK, len(data), 2 * BLOCK):
        LOG.write_bytes(b"")
        with bpe.open(LOG, mode, level=5, threads=threads, block_size=BLOCK) as file:
            file.write(data[:moment])
            copy = LOG.read_bytes()
            os.truncate(LOG, 0)
            file.write(data[moment:])
        before = content_before_the_cut(copy) if copy else b""
        assert before + READERS["pipe"](LOG.read_bytes()) == data


def test_a_truncation_at_any_moment_leaves_a_file_that_follows_on():
    copies = []

    def rotate():
        copies.append(LOG.read_bytes())
        os.truncate(LOG, 0)

    for moment in range(10_000):
        LOG.write_bytes(b"")
        with bpe.open(LOG, "ab", level=5, block_size=BLOCK) as file:
            file.write(FIRST[:BLOCK] * 2)
            if not with_a_handler(moment, rotate, lambda: file.write(FIRST[:BLOCK] * 2)):
                break
        assert content_before_the_cut(copies[-1]) + content() == FIRST[:BLOCK] * 4, moment
    assert 50 < moment < 9999


@needs_posix
def test_a_forked_child_reads_on():
    LOG.write_bytes(compress(VERSIONS))
    printed = in_a_process("""
        import io
        whole = bpe.decompress(packed := open(LOG, "rb").read())
        file = bpe.open(io.BytesIO(packed), threads=3)
        start = file.read(300_000)
        signal.alarm(60)
        if os.fork() == 0:
            signal.alarm(60)
            os._exit(start + file.read() != whole)
        print(os.wait()[1], start + file.read() == whole)
    """)
    assert printed == "0 True\n"
