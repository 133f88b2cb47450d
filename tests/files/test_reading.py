import io
import os
import random
import tracemalloc
from functools import partial

import pytest
from hypothesis import given
from hypothesis import strategies as st

import bpecompress as bpe
from bpecompress._core.block.headers import STORED
from bpecompress._frames import blocks
from tests import cases, samples
from tests.samples import BLOCK
from tests.streams import Counting, Pipe


def in_small_blocks(data, size, finish=True):
    sink = io.BytesIO()
    with bpe.open(sink, "wb") as file:
        for start in range(0, len(data), size):
            file.write(data[start : start + size])
            file.flush()
        unfinished = sink.getvalue()
    return sink.getvalue() if finish else unfinished


TEXT = samples.prose(3000)
PARTS = [
    in_small_blocks(TEXT[:1000], 90),
    bpe.compress(b"", 3),
    bytes(77),  # After version 1, they need not be padding.
    bpe.compress(b""),
    bpe.compress(TEXT[1000:1100]),
    in_small_blocks(TEXT[1100:], 400),
    bytes(512),
]
sizes = st.integers(-1, 900)
steps = st.one_of(
    st.tuples(st.sampled_from(["read", "readline", "readinto", "read1", "peek"]), sizes),
    st.tuples(st.just("seek"), st.integers(0, 3100)),
)


@pytest.mark.parametrize("threads", [1, 3])
@given(st.lists(steps, max_size=25))
def test_it_behaves_like_the_content_in_memory(threads, script):
    source = io.BytesIO(b"ignored" + b"".join(PARTS))
    source.seek(7)
    model = io.BytesIO(TEXT)
    with bpe.open(source, threads=threads) as file:
        for action, size in script:
            rest = TEXT[model.tell() :]
            if action == "seek":
                assert file.seek(size) == model.seek(min(size, len(TEXT)))
            elif action == "readinto":
                buffer = bytearray(max(size, 0))
                assert buffer[: file.readinto(buffer)] == model.read(len(buffer))
            elif action in ("read1", "peek"):
                data = getattr(file, action)(size or 1)
                assert rest.startswith(data) and bool(data) == bool(rest)
                model.seek(len(data) * (action == "read1"), io.SEEK_CUR)
            else:
                assert getattr(file, action)(size) == getattr(model, action)(size)
            assert file.tell() == model.tell()
    assert not source.closed


def test_a_look_at_the_end_does_not_read_the_block_again():
    data = samples.prose(3 * BLOCK)
    source = Counting(bpe.compress(data, 3))
    with bpe.open(source) as file:
        assert file.read(BLOCK + 9) == data[: BLOCK + 9]
        assert file.seek(0, io.SEEK_END) == len(data)
        source.count = 0
        file.seek(BLOCK + 9)
        assert file.read(99) == data[BLOCK + 9 :][:99] and source.count == 0
        assert file.read() == data[BLOCK + 108 :]


@pytest.mark.parametrize("threads", [1, 2])
def test_a_large_readinto_holds_little_and_reports_a_cut(threads):
    data = samples.noise(1 << 20) * 40
    packed, out = bpe.compress(data, 1), bytearray(len(data) + 1)
    tracemalloc.start()
    size = bpe.open(io.BytesIO(packed), threads=threads).readinto(out)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert out[:size] == data and peak < 8 << 20
    file = bpe.open(io.BytesIO(packed[:-9999]), threads=threads)
    for attempt in partial(file.readinto, out), partial(file.read, 1):
        with pytest.raises(bpe.CorruptDataError):
            attempt()


def test_iterating_lines_mixes_with_other_reads():
    file, model = bpe.open(io.BytesIO(b"".join(PARTS))), io.BytesIO(TEXT)
    for line in file:
        assert line == next(model) and file.read(3) == model.read(3)
    assert file.tell() == len(TEXT)
    file.close()
    with pytest.raises(ValueError, match="closed"):
        next(file)


def test_seeking_from_the_end_and_backwards():
    file = bpe.open(io.BytesIO(b"".join(PARTS)))
    assert file.seek(-10, io.SEEK_END) == 2990
    assert file.seek(-990, io.SEEK_CUR) == 2000
    assert file.read() == TEXT[2000:]
    with pytest.raises(ValueError):
        file.seek(-1)


@pytest.mark.parametrize("threads", [1, 4])
def test_a_small_read_touches_the_index_and_one_block(threads):
    data = samples.noise(12 * BLOCK)
    source = Counting(bpe.compress(data[: 5 * BLOCK], 3) + bpe.compress(data[5 * BLOCK :], 3))
    with bpe.open(source, threads=threads) as file:
        for number in random.Random(0).sample(range(12), 12):
            source.count = 0
            file.seek(number * BLOCK + 999)
            assert file.read(4096) == data[number * BLOCK + 999 :][:4096]
            assert source.count < BLOCK + 9000


@pytest.mark.parametrize("most", [1, 50, 1 << 20])
def test_a_source_that_gives_little_at_a_time(most):
    file = bpe.open(Pipe(b"".join(PARTS), most), threads=2)
    assert not file.seekable()
    assert list(file) == io.BytesIO(TEXT).readlines()
    with pytest.raises(io.UnsupportedOperation):
        file.seek(0)


class WindowsPipe(io.FileIO):
    """It claims that it can seek, and a seek does nothing."""

    def seekable(self):
        return True

    def seek(self, *_):
        return 0

    tell = seek


@pytest.mark.parametrize("wrap", [lambda raw: raw, io.BufferedReader], ids=["raw", "buffered"])
def test_a_pipe_that_claims_to_be_seekable_is_read_as_a_pipe(wrap):
    def pipe_with(data):
        reading, writing = os.pipe()
        with WindowsPipe(writing, "w") as sink, bpe.open(sink, "ab") as file:
            file.write(data)
        return wrap(WindowsPipe(reading))

    with pipe_with(TEXT) as pipe, bpe.open(pipe) as file:
        assert not file.seekable() and file.read() == TEXT
    with pipe_with(TEXT) as pipe:
        assert bpe.recover(pipe, out := io.BytesIO()).complete and out.getvalue() == TEXT


def test_a_flushed_block_crosses_a_pipe_at_once():
    # It is too long to be a piece, and compresses enough to fit the 4 KiB of a pipe on Windows.
    long_line = samples.noise(900).replace(b"\n", b"") * 10 + b"\n"
    reading, writing = os.pipe()
    with (
        open(reading, "rb") as source,
        open(writing, "wb") as sink,
        bpe.open(sink, "wb") as writer,
    ):
        reader = bpe.open(source, threads=2)
        for line in b"one\n", b"two\n", b"three\n", long_line:
            writer.write(line)
            writer.flush()
            assert reader.readline() == line


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("wrap", [io.BytesIO, Pipe])
def test_all_that_was_flushed_can_be_read_before_the_error(wrap, threads):
    file = bpe.open(wrap(in_small_blocks(TEXT, 170, finish=False)), threads=threads)
    for too_much in -1, len(TEXT) + 1:
        with pytest.raises(bpe.CorruptDataError, match="cut short"):
            file.read(too_much)
    assert file.read(len(TEXT)) == TEXT
    for read in file.read1, file.readline, file.peek, file.read:
        with pytest.raises(bpe.CorruptDataError, match="cut short"):
            read()


@pytest.mark.parametrize("name", cases.BAD)
def test_bad_frames(name):
    with pytest.raises(bpe.CorruptDataError):
        bpe.open(io.BytesIO(cases.BAD[name][0])).read()


@pytest.mark.parametrize("threads", [1, 2])
def test_damage_gives_an_error_or_the_content_also_after_a_seek(threads):
    packed = in_small_blocks(TEXT[:60], 20) + bpe.compress(TEXT[60:90])
    for bit in range(8 * len(packed)):
        damaged = bytearray(packed)
        damaged[bit // 8] ^= 1 << bit % 8
        for position in 0, 45, 70:
            with bpe.open(io.BytesIO(damaged), threads=threads) as file:
                for _ in range(2):  # A second try must not skip the damage.
                    try:
                        start = file.tell() or file.seek(position)
                        assert file.read() == TEXT[start:90]
                    except bpe.BPEError:
                        pass


def test_a_file_cut_where_a_nested_one_ends_is_not_seekable_as_that():
    inner = bpe.compress(samples.noise(99))
    outer = bpe.compress(inner + samples.noise(50, 1))
    with pytest.raises(bpe.CorruptDataError):
        bpe.open(io.BytesIO(outer[: outer.index(inner) + len(inner)])).seek(5)


@pytest.mark.parametrize("mode", ["rb", "rt"])
@pytest.mark.parametrize("method", ["read", "readlines"])
def test_reading_everything_has_a_limit_and_loses_nothing(mode, method):
    file = bpe.open(Pipe(bpe.compress(TEXT)), mode, max_output_size=2999)
    with pytest.raises(bpe.OutputLimitError):
        getattr(file, method)()
    assert len(file.read(10**15 if mode == "rb" else 5000)) == len(TEXT)


@pytest.mark.parametrize("encoding", [None, "ascii", "utf-16-le"])
@pytest.mark.parametrize("read", [next, lambda file: file.readline()])
def test_a_long_line_has_the_limit_too(encoding, read):
    # In UTF-16, the long line's bytes look like line ends.
    long = "\u0a0a" if encoding == "utf-16-le" else "a"
    packed = bpe.compress(f"one\n{long * 3 * BLOCK}\ntwo\n".encode(encoding or "ascii"), 1)
    mode = "rt" if encoding else "rb"
    file = bpe.open(io.BytesIO(packed), mode, encoding=encoding, max_output_size=BLOCK)
    for _ in range(2):
        assert read(file) in ("one\n", b"one\n")
        for _ in range(2):  # A second try must not start in the middle of the line.
            with pytest.raises(bpe.OutputLimitError):
                read(file)
        file.seek(0)


def test_threads_end_with_the_file(started_threads):
    with bpe.open(io.BytesIO(bpe.compress(bytes(9 * BLOCK), 3)), threads=2) as file:
        file.read(4 * BLOCK)
        assert [thread.is_alive() for thread in started_threads] == [True, True]
    for thread in started_threads:
        thread.join(30)
        assert not thread.is_alive()
    with pytest.raises(ValueError, match="closed"):
        file.read()


def test_an_interrupt_in_a_stored_block_is_raised_at_once_while_threads_are_ahead(monkeypatch):
    def decode(header, *arguments, real=blocks.decode_block):
        if header.kind == STORED:
            interrupts.append(KeyboardInterrupt())
            raise interrupts[0]
        real(header, *arguments)

    interrupts, size = [], 1 << 19
    packed = bpe.compress(bytes(4 * size) + os.urandom(size), 4, block_size=size)
    monkeypatch.setattr(blocks, "decode_block", decode)
    with bpe.open(io.BytesIO(packed), threads=2) as file, pytest.raises(KeyboardInterrupt):
        while file.read1():
            assert not interrupts
