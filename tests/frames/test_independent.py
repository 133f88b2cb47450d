"""What levels 4 to 9 write, read by the decoder that was written from the specification."""

import random
import struct
from itertools import accumulate

import pytest

import bpecompress as bpe
from bpecompress import reference
from tests import samples
from tests.handmade import COPIES
from tests.independent.decoder import decode_file


def walk(count, seed=0):
    choose = random.Random(seed)
    return list(accumulate(choose.randrange(-20, 90) for _ in range(count)))


def numbers(width, order):
    values = walk(20_000 // width)
    return b"".join((n % 256**width).to_bytes(width, order) for n in values) + b"\x7f"


def records():
    rows = zip(walk(3000), walk(3000, 1), strict=True)
    return b"".join(struct.pack("<QBi", 10**12 + a, a % 3, -b) for a, b in rows)


def grid():
    columns = [37 * n for n in walk(200, 1)]
    cells = [5 * row + column for row in walk(150) for column in columns]
    return struct.pack(f"<{len(cells)}i", *cells)


def x86():
    choose, code = random.Random(0), bytearray()
    while len(code) < 140_000:
        code += choose.choice([b"\x48\x89\xc7", b"\x31\xc0\x55", b"\x48\x83\xec\x08"]) * 2
        code += choose.choice([b"\xe8", b"\xe8", b"\x48\x8b\x05", b"\x48\x8d\x3d"])
        code += struct.pack("<i", 4001 * choose.randrange(30) - len(code) - 4)
    return bytes(code)


def arm():
    choose, words = random.Random(0), []
    while len(words) < 35_000:
        words.append(0x94000000 | (1001 * choose.randrange(30) - len(words)) % 2**26)
        high, low = divmod((choose.randrange(40) - len(words) // 1024) % 2**21, 4)
        words.append(0x90000000 | low << 29 | high << 5)
        words += choose.choices([0xAA1303E0, 0xF9400260, 0xD65F03C0, 0x910003FD], k=4)
    return struct.pack(f"<{len(words)}I", *words)


CONTENTS = {
    "text": samples.prose(20_000),
    "pieces": samples.noise(300) + samples.prose(9000) * 31,
    "records": records(),
    "grid": grid(),
    "x86": x86(),
    "arm": arm(),
} | {f"{order}-{n}": numbers(n, order) for n in (1, 2, 3, 4, 8) for order in ("little", "big")}


@pytest.mark.parametrize("level", range(4, 10))
@pytest.mark.parametrize("name", CONTENTS)
def test_compressed(name, level):
    assert decode_file(bpe.compress(CONTENTS[name], level)) == CONTENTS[name]


@pytest.mark.parametrize("level", range(4, 10))
def test_flushed(level, tmp_path):
    text = CONTENTS["text"]
    writes = [*text[:3000].splitlines(True), b"a", bytes(900), samples.noise(5000), text * 4, b"z"]
    with bpe.open(tmp_path / "log.bpe", "wb", level=level) as file:
        for data in writes:
            file.write(data)
            file.flush()
    assert decode_file((tmp_path / "log.bpe").read_bytes()) == b"".join(writes)


@pytest.mark.parametrize("name", ["grid", "x86"])
def test_far_copies(name):
    data = CONTENTS[name] + samples.edited(CONTENTS[name]) + CONTENTS[name]
    packed = bpe.compress(data, block_size=1 << 16)
    assert decode_file(packed) == reference.decompress(packed) == data


def test_new_tables():
    assert decode_file(bpe.compress(data := samples.changing_text())) == data


@pytest.mark.parametrize("level", [4, 7])
def test_copies_between_sections_of_several_kinds(level):
    original = grid() + samples.noise(200_000) + x86()
    data = original + b"?" + original[:99_999] + b"edited" + original[100_000:]
    packed = bpe.compress(data, level)
    assert packed[7] == COPIES and decode_file(packed) == data
