"""Release 2.0.0 wrote these files with `python -m tests.frozen.version2.origin`.

Never rewrite one. The samples may change, so `contents.json` has the SHA-256 of what each holds.
"""

import hashlib
import io
import json
import math
import struct
from pathlib import Path

import bpecompress as bpe
from bpecompress.records import Column, Table
from tests import samples
from tests.frames.test_numbers import arm_program, x86_program
from tests.frozen.origin import BINARY, LINES, TEXT, VERSES

FOLDER = Path(__file__).parent


def grid():
    heights = (
        9000 + 4000 * math.sin(x / 9) * math.cos(y / 11) for y in range(200) for x in range(200)
    )
    return b"".join(struct.pack(">H", int(height)) for height in heights)


def flushed_log():
    sink = io.BytesIO()
    with bpe.open(sink, "wb") as file:
        for line in TEXT.splitlines(keepends=True):
            file.write(line)
            file.flush()
    return sink.getvalue()


def frames():
    yield "empty.bpe", bpe.compress(b"")
    yield "rules-and-repeats.bpe", bpe.compress(TEXT + BINARY, 9)
    yield "pieces.bpe", bpe.compress(samples.web_log(150_000))
    yield "numbers.bpe", bpe.compress(struct.pack("<9000q", *range(10**12, 10**12 + 27000, 3)))
    yield "grid.bpe", bpe.compress(grid())
    yield "x86.bpe", bpe.compress(x86_program(70_000))
    yield "arm.bpe", bpe.compress(arm_program(70_000))
    yield "flushed.bpe", flushed_log()
    yield "parity.bpe", bpe.compress(TEXT, parity=10)
    yield "both-versions.bpe", bpe.compress(TEXT, 3) + bpe.compress(BINARY)


def files():
    digests = {}
    for name, packed in frames():
        digests[name] = hashlib.sha256(bpe.decompress(packed)).hexdigest()
        yield name, packed
    yield "contents.json", (json.dumps(digests, indent=2) + "\n").encode()
    yield "checked.table", (table := Table.train(LINES)).to_bytes()
    yield "checked.packed", "".join(table.compress(line).hex() + "\n" for line in LINES).encode()
    cells = [None if "7" in verse else verse for verse in VERSES.splitlines()[:70]]
    yield "nulls.column", Column(cells).__reduce__()[1][0]


if __name__ == "__main__":
    for name, data in files():
        if not (FOLDER / name).exists():
            (FOLDER / name).write_bytes(data)
