"""Runs each method on the same input."""

import gzip
from dataclasses import dataclass, field

from bpecompress._arguments import as_bytes
from bpecompress.explain import notation
from bpecompress.explain.comparison import huffman, lz77, lzw, pair_coding, run_length
from bpecompress.explain.comparison.bits import BYTE_WIDTH, Token
from bpecompress.explain.merging import entropy

MAX_SIZE = 64 << 10  # The methods are plain Python, and take a few seconds for this much.
METHODS = {
    "run-length": run_length,
    "Huffman": huffman,
    "LZ77": lz77,
    "LZW": lzw,
    "pair coding": pair_coding,
}
NOTES = """\
Each method's bits were decoded again, and gave the input.
The entropy (order 0) bounds only codes that take each byte alone, and counts no table.
gzip is LZ77 and then Huffman, with 144 bits of header and checks that the others lack."""


@dataclass(frozen=True)
class Result:
    """What one method made of the input."""

    method: str
    tokens: list[Token] = field(repr=False)
    bits: str = field(repr=False)  # The table, then the tokens.
    table_bits: int
    data_bits: int

    @property
    def total_bits(self) -> int:
        return len(self.bits)

    def decode(self) -> bytes:
        """The input, rebuilt from `bits` alone."""
        data: bytes = METHODS[self.method].decode(self.bits)
        return data


def compare(data: bytes | str) -> dict[str, Result]:
    """Encode up to 64 KiB by "run-length", "Huffman", "LZ77", "LZW" and "pair coding".

    Text is taken as UTF-8.
    """
    view = as_bytes(notation.to_bytes(data) if isinstance(data, str) else data)
    if len(view) > MAX_SIZE:
        raise ValueError(f"a comparison takes at most {MAX_SIZE:,} bytes; use an excerpt")
    results = {}
    for name, method in METHODS.items():
        encoding = method.encode(bytes(view))
        table, body = encoding.table, "".join(token.bits for token in encoding.tokens)
        results[name] = Result(name, encoding.tokens, table + body, len(table), len(body))
    return results


def checked_comparison(data: bytes) -> dict[str, Result]:
    """As `compare`, and each result is known to decode."""
    results = compare(data)
    for name, result in results.items():
        if result.decode() != data:
            raise RuntimeError(f"{name} did not decode its own output")
    return results


def yardsticks(data: bytes) -> dict[str, float]:
    """Sizes in bits to hold the methods against."""
    gzip_size = len(gzip.compress(data, 9))
    return {"entropy": entropy(data) * len(data), "gzip -9": BYTE_WIDTH * gzip_size}
