"""Release 2.0.0 wrote the file with `python -m tests.frozen.copies.origin`. Never rewrite it."""

import struct
from pathlib import Path

import bpecompress as bpe
from tests.frozen.origin import TEXT

FILE = Path(__file__).parent / "copies.bpe"
NUMBERS = struct.pack("<30000I", *(n * n // 7 for n in range(30000)))
# The copy is out of step with the numbers, and has an edit in its middle.
CONTENT = NUMBERS + TEXT * 9 + b"!" + NUMBERS[:50_000] + b"edited" + NUMBERS[50_003:]

if __name__ == "__main__" and not FILE.exists():
    FILE.write_bytes(bpe.compress(CONTENT))
