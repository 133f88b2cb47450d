"""Frames with a short header: what is written, and every cut and damaged byte of a file of them."""

import io
import warnings
from itertools import accumulate

import pytest

import bpecompress as bpe
from tests import samples
from tests.damage import repaired
from tests.handmade import block, frame, short_frame
from tests.streams import flushed


def appended(packed, content):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)  # It says that torn bytes are dropped.
        with bpe.open(file := io.BytesIO(packed), "ab") as log:
            log.write(content)
    return file.getvalue()


def recovered(packed):
    try:
        report = bpe.recover(io.BytesIO(packed), out := io.BytesIO())
    except bpe.CorruptDataError:
        return b"", [(0, 0)]
    return out.getvalue(), report.lost


NESTED = b"<" + short_frame(block(b"INNER")) + frame(block(b"INNER")) + b">"
CONTENTS = [b"first", samples.prose(300), NESTED, b"one\ntwo\n", b"ab" * 200, b"last\0\0"]
FRAMES = [bpe.compress(content) for content in CONTENTS]
FRAMES[2:4] = short_frame(block(NESTED)), flushed(b"one\n", b"two\n")
FILE, WHOLE = b"".join(FRAMES), b"".join(CONTENTS)
STARTS = [0, *accumulate(map(len, FRAMES))]
LINES = b"".join(b"%s line\n" % bytes([97 + byte % 4]) for byte in samples.noise(10_000))
each_frame = pytest.mark.parametrize("number", range(len(FRAMES)))


def with_a_damaged_byte(number, packed=FILE):
    """Every value in the frame's first 12 and last 2 bytes, and two harmful ones in the others."""
    start, end = STARTS[number : number + 2]
    for at in range(start, end):
        for change in (1, 0x80) if start + 12 <= at < end - 2 else range(1, 256):
            damaged = packed[:at] + bytes([packed[at] ^ change]) + packed[at + 1 :]
            if not (start + 12 <= at < end - 2 and is_harmless(damaged[start:end], number)):
                yield at, damaged


def is_harmless(packed, number):
    """A payload has a few bits that change nothing, such as those of a piece size never reached."""
    try:
        return bpe.decompress(packed) == CONTENTS[number]
    except bpe.BPEError:
        return False


@pytest.mark.parametrize("level", range(4, 10))
@pytest.mark.parametrize("size", [1, 100, 8192])
def test_short_input_has_14_bytes_of_framing(level, size):
    assert bpe.compress(raw := samples.noise(size), level) == short_frame(block(raw))


def test_what_does_not_fit_gets_an_ordinary_frame():
    assert bpe.compress(LINES[:65536])[4] >= 128
    for raw, parity in [(b"", 0), (samples.noise(8193), 0), (LINES[:65537], 0), (b"a", 5)]:
        assert bpe.compress(raw, parity=parity)[4] == 3


def test_every_writer_gives_the_same_bytes():
    raw, compressor = CONTENTS[1], bpe.BPECompressor()
    assert flushed(raw) == bpe.compress(raw, threads=2) == FRAMES[1]
    for _ in range(2):
        assert compressor.compress(raw) + compressor.flush() == FRAMES[1]


def test_a_first_flush_sends_the_block_and_leaves_the_file_incomplete():
    with bpe.open(sink := io.BytesIO(), "wb") as file:
        file.write(b"first")
        file.flush()
        assert sink.getvalue() == FRAMES[0][:-2]
        decompressor = bpe.BPEDecompressor()
        assert decompressor.decompress(sink.getvalue()) == b"first" and not decompressor.eof


@each_frame
def test_a_frame_may_arrive_byte_by_byte(number):
    decompressor = bpe.BPEDecompressor()
    parts = [decompressor.decompress(bytes([byte])) for byte in FRAMES[number]]
    assert b"".join(parts) == CONTENTS[number] and decompressor.eof


def test_seeking_reaches_every_byte():
    assert all(packed[4] >= 128 for packed in FRAMES)
    with bpe.open(io.BytesIO(FILE + bytes(512))) as file:
        for position in reversed(range(len(WHOLE))):
            assert (file.seek(position), file.read(9)) == (position, WHOLE[position:][:9])


@each_frame
def test_every_cut_is_an_error_and_keeps_what_is_whole(number):
    before = b"".join(CONTENTS[:number])
    for size in range(STARTS[number] + 1, STARTS[number + 1]):
        packed = FILE[:size]
        with pytest.raises(bpe.CorruptDataError):
            bpe.decompress(packed)
        with pytest.raises(bpe.CorruptDataError):
            bpe.open(io.BytesIO(packed)).seek(0, io.SEEK_END)
        content, lost = recovered(packed)
        assert content.removeprefix(before) in (b"", b"one\n", CONTENTS[number]), size
        assert content.startswith(before) and lost == [(len(content), len(content))], size
        if size >= STARTS[number + 1] - 2:
            assert content == before + CONTENTS[number]
        if packed.endswith((b"INNER\4\x80", NESTED[:-1])):
            # A whole frame ends the file, so bytes may be missing from its middle.
            with pytest.raises(bpe.CorruptDataError):
                appended(packed, b"new")
        else:
            assert bpe.decompress(appended(packed, b"new")) == content + b"new", size


def test_a_cut_that_looks_like_the_end_of_an_earlier_frame_is_still_a_cut():
    torn = short_frame(block(b"?" * 99))[:30]
    size = len(FRAMES[0]) + len(torn) - 12
    packed = FRAMES[0] + torn + (0x8000 + size - 1).to_bytes(2, "little")
    assert bpe.decompress(appended(packed, b"new")) == b"firstnew"


@each_frame
def test_a_damaged_byte_is_never_read_as_content(number):
    for at, packed in with_a_damaged_byte(number):
        with pytest.raises(bpe.BPEError):
            bpe.decompress(packed)
        with pytest.raises(bpe.BPEError):
            bpe.open(io.BytesIO(packed)).read()
        try:
            with bpe.open(io.BytesIO(packed)) as file:
                file.seek(len(WHOLE) - 3)
                assert file.read() == WHOLE[-3:], at
        except bpe.BPEError:
            pass


@each_frame
@pytest.mark.parametrize("tail", [b"", FRAMES[0], FRAMES[0][:-3]], ids=["last", "more", "torn"])
def test_appending_never_takes_a_damaged_byte_for_a_cut(number, tail):
    whole = FILE[: STARTS[number + 1]] + tail
    for at, packed in with_a_damaged_byte(number, whole):
        try:
            result = appended(packed, b"new")
        except bpe.BPEError:
            continue
        # After a power cut the last byte may read as zero, and then it is written again.
        assert result.startswith((packed, whole[: STARTS[number + 1]])), at


@each_frame
def test_repair_never_drops_a_frame_with_a_damaged_header(number):
    for at, packed in with_a_damaged_byte(number):
        if STARTS[number] + 4 <= at < STARTS[number] + 8:
            assert repaired(packed) is None, at


@each_frame
def test_a_damaged_byte_costs_recovery_at_most_its_frame(number):
    before, own, after = (
        b"".join(CONTENTS[part])
        for part in (slice(number), slice(number, number + 1), slice(number + 1, None))
    )
    for at, packed in with_a_damaged_byte(number):
        content, lost = recovered(packed)
        assert content.startswith(before) and content.endswith(after), at
        middle = content[len(before) : len(content) - len(after)]
        assert middle == own or not middle.replace(b"one\n", b"").replace(b"two\n", b"").strip(
            b"\0"
        )
        is_exact = all(start < end for start, end in lost)
        assert len(middle) == len(own) or not is_exact, at
        if at >= STARTS[number + 1] - 2:
            assert middle == own and is_exact, at
        elif at >= STARTS[number] + 8 and number != 3:
            assert lost == [(len(before), len(before + own))], at


@pytest.mark.parametrize("lead", range(4))
@pytest.mark.parametrize("end_size", [0, 2])
def test_a_nested_frame_stays_nested_when_the_outer_header_is_hit(lead, end_size):
    whole = short_frame(block(b"<" * lead + short_frame(block(b"INNER"))))
    for at in range(12 if end_size or not lead else 0):
        packed = bytearray(whole[: len(whole) - 2 + end_size])
        packed[at] ^= 0x55
        assert recovered(bytes(packed))[0].strip(b"\0") == b"", at
