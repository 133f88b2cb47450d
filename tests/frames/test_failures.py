"""Every threaded path, with a failure at each thread start, allocation and write in turn.

The result must be the right bytes or an error, and trying again must not give wrong bytes either.
"""

import _thread
import io
import itertools
from contextlib import suppress
from types import SimpleNamespace

import pytest

import bpecompress as bpe
from bpecompress import tokenizers
from bpecompress._files import reader
from bpecompress._frames import blocks, decompression, writer
from tests import samples
from tests.samples import BLOCK

DATA = samples.mixture(5 * BLOCK + 99)
PACKED = bpe.compress(DATA, 1)


class Fault:
    """Wraps functions so that the call with this number raises, or all from it on."""

    def __init__(self, number, lasts):
        self.number, self.lasts, self.calls, self.happened = number, lasts, itertools.count(), False

    def wrap(self, function, error):
        def wrapper(*args, **options):
            call = next(self.calls)
            if call == self.number or (self.lasts and call > self.number):
                self.happened = True
                raise error
            return function(*args, **options)

        return wrapper


def faults(lasts):
    for number in itertools.count():
        yield (fault := Fault(number, lasts))
        if not fault.happened:
            assert number, "nothing was injected"
            return


def read_in_pieces(threads):
    with bpe.open(io.BytesIO(PACKED), threads=threads) as file:
        return b"".join(iter(file.read1, b"")) == DATA


def read_twice(threads):
    with bpe.open(io.BytesIO(PACKED), threads=threads) as file:
        start = file.read(9)
        with suppress(MemoryError):
            return start + file.read() == DATA
        with suppress(MemoryError):
            return start + file.read() == DATA
        return file.seek(9) and start + file.read() == DATA


def write(threads):
    with bpe.open(sink := io.BytesIO(), "wb", level=1, threads=threads) as file:
        file.write(DATA)
    return sink.getvalue() == PACKED


def compress_twice(threads):
    compressor, packed = bpe.BPECompressor(1, threads=threads), b""
    with suppress(MemoryError):
        packed = compressor.compress(DATA)
    return packed + compressor.flush() == PACKED


def decompress_into(threads):
    return bpe.decompress_into(PACKED, out := bytearray(len(DATA)), threads=threads) and out == DATA


def tokenize(threads):
    texts = ["ab " * 100_000] * 4
    tokenizer = tokenizers.train(["ab ab"])
    return tokenizer.encode_batch(texts, threads=threads) == [tokenizer.encode(texts[0])] * 4


PATHS = {
    "compress": lambda threads: bpe.compress(DATA, 1, threads=threads) == PACKED,
    "decompress": lambda threads: bpe.decompress(PACKED, threads=threads) == DATA,
    **{
        path.__name__: path
        for path in (decompress_into, compress_twice, read_in_pieces, read_twice, write)
    },
}


@pytest.mark.parametrize("lasts", [False, True])
@pytest.mark.parametrize("path", [*PATHS.values(), tokenize], ids=[*PATHS, "tokenize"])
def test_a_thread_that_cannot_start_changes_nothing(path, lasts, monkeypatch):
    start = _thread.start_new_thread
    for fault in faults(lasts):
        failure = RuntimeError("can't start new thread")
        monkeypatch.setattr(_thread, "start_new_thread", fault.wrap(start, failure))
        assert path(3)


ALLOCATING = [
    (blocks, "BlankBytes"),
    (blocks, "decode_block"),
    (reader, "BlankBytes"),
    (decompression, "BlankBytes"),
    (decompression, "decode_frames"),
    (writer, "encode_blocks"),
]


def failing_survey(fault, survey=decompression.Survey):
    def make(*args):
        real, names = survey(*args), ("decode", "decode_into", "complete_into")
        methods = {name: fault.wrap(getattr(real, name), MemoryError) for name in names}
        return SimpleNamespace(size=real.size, block_count=real.block_count, **methods)

    return make


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("name", PATHS)
def test_a_failed_allocation_gives_an_error_or_the_right_bytes(name, threads, monkeypatch):
    """Coding a block is what allocates, on whichever thread does it."""
    for fault in faults(lasts=False):
        monkeypatch.undo()
        for module, function in ALLOCATING:
            monkeypatch.setattr(
                module, function, fault.wrap(getattr(module, function), MemoryError)
            )
        monkeypatch.setattr(decompression, "Survey", failing_survey(fault))
        try:
            assert PATHS[name](threads)
        except (MemoryError, OSError):
            assert fault.happened


class Pipe(io.RawIOBase):
    def __init__(self):
        self.getvalue, self.write = (kept := io.BytesIO()).getvalue, kept.write


class Sink(io.BytesIO):
    pass


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("mode", ["wb", "ab"])
@pytest.mark.parametrize("kind", ["seekable", "takes half", "pipe"])
def test_a_failed_write_loses_nothing_that_was_accepted(kind, mode, threads):
    for fault in faults(lasts=False):
        sink, accepted = Pipe() if kind == "pipe" else Sink(), 0
        plain, failing = sink.write, fault.wrap(len, OSError("full"))

        def write(data, plain=plain, failing=failing):
            half = plain(data[: len(data) // 2]) if kind == "takes half" else 0
            failing(data)
            return half + plain(data[half:])

        sink.write = write
        with suppress(OSError), bpe.open(sink, mode, level=1, threads=threads) as file:
            for start in range(0, len(DATA), 400_000):
                accepted += file.write(DATA[start : start + 400_000])
        decompressor = bpe.BPEDecompressor()
        saved = decompressor.decompress(sink.getvalue())
        assert len(saved) >= accepted and DATA.startswith(saved)
        assert decompressor.eof == (mode == "ab" or accepted == len(DATA))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("mode", ["wb", "ab"])
@pytest.mark.parametrize("level", [1, 6])
@pytest.mark.parametrize("size", [99, 2 * len(DATA)], ids=["close fails", "write fails"])
def test_what_cannot_be_encoded_is_stored(size, level, mode, threads, monkeypatch):
    monkeypatch.setattr(writer, "encode_blocks", Fault(0, lasts=True).wrap(None, MemoryError))
    data, sink, accepted = (DATA * 2)[:size], io.BytesIO(), 0
    with pytest.raises(MemoryError), bpe.open(sink, mode, level=level, threads=threads) as file:
        for start in range(0, size, 400_000):
            accepted += file.write(data[start : start + 400_000])
    decompressor = bpe.BPEDecompressor()
    saved = decompressor.decompress(sink.getvalue())
    assert len(saved) >= accepted > 0 and data.startswith(saved)
    assert decompressor.eof == (mode == "ab" or accepted == size)
