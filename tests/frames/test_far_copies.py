"""Copies from earlier blocks: what they gain, and that every reader and writer agrees on them."""

import io
import struct
import threading
from contextlib import suppress

import pytest

import bpecompress as bpe
from bpecompress._frames import writer
from tests import cases_far, samples
from tests.far import BLOCK, FIRST, READERS, VERSIONS, compress, headers
from tests.frames.test_failures import faults
from tests.handmade import FAR_COPIES

PACKED = compress(VERSIONS)
SIZE = 4 * BLOCK
WALK = struct.unpack(f"{SIZE // 2}h", samples.walk(SIZE))
ORIGINALS = {
    "text": samples.prose(SIZE),
    "x86": samples.x86_program(SIZE)[:SIZE],
    "floats": struct.pack(f"<{SIZE // 8}d", *(n / 7 + i for i, n in enumerate(WALK[: SIZE // 8]))),
    "csv": "".join(f"{i},{n / 8},{'abc'[n % 3]}\n" for i, n in enumerate(WALK)).encode()[:SIZE],
}


@pytest.mark.parametrize("read", READERS.values(), ids=READERS)
def test_every_reader_agrees(read):
    assert read(PACKED) == VERSIONS
    assert read(PACKED + compress(FIRST * 2)) == VERSIONS + FIRST * 2
    for name, (packed, content) in cases_far.GOOD.items():
        assert read(packed) == content, name
    for cases, error in (
        (cases_far.BAD, bpe.CorruptDataError),
        (cases_far.UNSUPPORTED, bpe.UnsupportedFormatError),
    ):
        for name, (packed, _) in cases.items():
            with pytest.raises(error):
                pytest.fail(f"{name} gave {len(read(packed))} bytes")


@pytest.mark.parametrize("name", cases_far.GOOD)
def test_a_good_case_reads_from_its_end_backwards(name):
    packed, content = cases_far.GOOD[name]
    with bpe.open(io.BytesIO(packed)) as file:
        for position in range(len(content))[:-40:-1]:
            assert (file.seek(position), file.read()) == (position, content[position:])


@pytest.mark.parametrize(
    "name", [n for n in cases_far.BAD if n not in cases_far.OUTSIDE_THE_WINDOW]
)
def test_a_bad_case_fails_after_a_seek(name):
    with bpe.open(io.BytesIO(cases_far.BAD[name][0])) as file, pytest.raises(bpe.CorruptDataError):
        file.seek(-1, io.SEEK_END)
        file.read()


@pytest.mark.parametrize("name", ["far-head-check", "far-source-is-open", "far-chain"])
def test_a_decompressor_does_not_go_on_past_a_bad_block(name):
    decompressor = bpe.BPEDecompressor()
    for data in cases_far.BAD[name][0], b"":
        with pytest.raises(bpe.CorruptDataError):
            decompressor.decompress(data)
    assert not decompressor.eof


@pytest.mark.parametrize("level", range(5, 10))
def test_a_second_copy_costs_almost_nothing(level):
    packed = compress(data := FIRST + b"shift" + FIRST, level)
    assert len(packed) < 1.02 * len(FIRST) and bpe.decompress(packed) == data


@pytest.mark.parametrize(
    "options",
    [{"level": 4}, {"window": 0}, {"window": len(FIRST) - 1}, {"rsyncable": True}],
    ids=str,
)
def test_blocks_can_stay_independent(options):
    packed = compress(FIRST * 2, **options)
    assert len(packed) > 2 * len(FIRST) and bpe.decompress(packed) == FIRST * 2


@pytest.mark.parametrize("window", [len(FIRST), 1 << 31])
def test_a_window_that_reaches_is_enough(window):
    packed = compress(FIRST * 2, window=window)
    assert len(packed) < 1.02 * len(FIRST) and READERS["pipe"](packed) == FIRST * 2


@pytest.mark.parametrize("level", [5, 6, 8])
@pytest.mark.parametrize("name", ORIGINALS)
def test_no_transform_hides_an_edited_copy(name, level):
    original = ORIGINALS[name]
    packed = compress(data := original + samples.edited(original, 8000), level)
    assert len(packed) < 1.1 * len(compress(original, level)) + 2000
    assert bpe.decompress(packed) == data


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("step", [9999, BLOCK, len(VERSIONS)])
def test_the_bytes_depend_only_on_the_content(step, threads):
    assert compress(bytearray(VERSIONS), threads=threads) == PACKED
    compressor = bpe.BPECompressor(6, threads=threads, block_size=BLOCK)
    pieces = [VERSIONS[start : start + step] for start in range(0, len(VERSIONS), step)]
    assert b"".join(map(compressor.compress, pieces)) + compressor.flush() == PACKED
    with bpe.open(sink := io.BytesIO(), "wb", level=6, threads=threads, block_size=BLOCK) as file:
        file.writelines(pieces)
        file.flush()
    assert sink.getvalue() == PACKED


def test_a_buffer_that_changes_meanwhile_gives_a_frame_that_decodes():
    data, done = bytearray(FIRST * 6), threading.Event()

    def scribble():
        while not done.wait(0.0001):
            data[::499] = bytes([data[0] + 1 & 255]) * len(data[::499])

    (thread := threading.Thread(target=scribble)).start()
    try:
        for threads in [1, 2] * 5:
            assert len(bpe.decompress(compress(data, threads=threads))) == len(data)
    finally:
        done.set()
        thread.join()


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("failing", ["encode_blocks", "write"])
def test_writing_goes_on_after_an_exception(failing, threads, monkeypatch):
    data, encode = FIRST * 4, writer.encode_blocks
    for fault in faults(lasts=False):
        sink = type("Sink", (io.BytesIO,), {})()
        if failing == "write":
            sink.write = fault.wrap(sink.write, KeyboardInterrupt)
        else:
            monkeypatch.setattr(writer, failing, fault.wrap(encode, KeyboardInterrupt))
        with bpe.open(sink, "ab", level=5, threads=threads, block_size=BLOCK) as file:
            while file.tell() < len(data):
                with suppress(KeyboardInterrupt):
                    file.write(data[file.tell() :][:100_000])
            with suppress(KeyboardInterrupt):
                file.flush()
            fault.number = -1
        assert READERS["pipe"](sink.getvalue()) == data


def test_parity_goes_with_far_copies():
    packed = compress(VERSIONS, parity=5)
    assert len(packed) < 1.1 * len(PACKED) and READERS["pipe"](packed) == VERSIONS
    far = next(header for header in headers(packed) if header.kind == FAR_COPIES)
    damaged = bytearray(packed)
    damaged[7] ^= 1
    damaged[999] ^= 1
    damaged[far.payload_offset] ^= 1
    assert bpe.recover(io.BytesIO(damaged), out := io.BytesIO()).complete
    assert out.getvalue() == VERSIONS


@pytest.mark.parametrize("options", [{"level": 1}, {"level": 6}, {"rsyncable": True}], ids=str)
@pytest.mark.parametrize("block_size", [4096, 5001, BLOCK + 1, 1 << 24])
def test_no_block_is_over_the_block_size(block_size, options):
    packed = compress(data := VERSIONS[-300_001:], block_size=block_size, **options)
    assert max(header.raw_size for header in headers(packed)) <= block_size
    assert bpe.decompress(packed) == data
    with bpe.open(sink := io.BytesIO(), "wb", block_size=block_size, **options) as file:
        file.write(data)
    assert sink.getvalue() == packed


@pytest.mark.parametrize(
    ("name", "value", "error"),
    [
        *(("window", value, ValueError) for value in (-1, 2**31 + 1)),
        *(("block_size", value, ValueError) for value in (-1, 0, 4095, 2**24 + 1)),
        *(("window", value, TypeError) for value in (None, "1M", 1e6)),
        *(("block_size", value, TypeError) for value in ("1M", 1e6)),
    ],
)
def test_a_bad_size_is_refused_before_a_file_is_touched(name, value, error, tmp_path):
    (path := tmp_path / "old.bpe").write_bytes(b"old")
    for call in (
        lambda **option: bpe.compress(b"", 1, **option),
        bpe.BPECompressor,
        lambda **option: bpe.open(path, "wb", **option),
    ):
        with pytest.raises(error, match=name if error is ValueError else None):
            call(**{name: value})
    assert path.read_bytes() == b"old"
