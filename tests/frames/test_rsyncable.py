import io

import pytest

import bpecompress as bpe
from bpecompress._core.frame.walker import FrameWalker
from tests import samples


def payloads(packed):
    walker = FrameWalker()
    while walker.position < len(packed):
        if header := walker.advance(memoryview(packed)[walker.position :]):
            yield packed[header.payload_offset : header.end]


@pytest.mark.parametrize(("level", "size"), [(1, 8 << 20), (4, 32 << 20)])
def test_an_insertion_leaves_most_of_the_output_unchanged(level, size):
    data = samples.noise(size // 2).hex().encode()
    before = bpe.compress(data, level, rsyncable=True)
    after = bpe.compress(data[:999] + b"!" + data[999:], level, rsyncable=True)
    unchanged = set(payloads(before)) & set(payloads(after))
    assert sum(map(len, unchanged)) > 0.85 * len(before)
    assert len(before) < 1.02 * len(bpe.compress(data, level))
    assert bpe.decompress(before) == data


@pytest.mark.parametrize("size", [0, 9, 512 << 10, 3_000_000])
def test_every_interface_cuts_at_the_same_places(size):
    data = samples.prose(3_000_000)[:size]
    compressor, sink = bpe.BPECompressor(1, threads=2, rsyncable=True), io.BytesIO()
    with bpe.open(sink, "wb", level=1, rsyncable=True) as file:
        for start in range(0, size, 70_001):
            file.write(data[start : start + 70_001])
    packed = bpe.compress(data, 1, rsyncable=True)
    assert sink.getvalue() == compressor.compress(data) + compressor.flush() == packed
