"""Runs each method on the same input."""

from dataclasses import dataclass, field

from bpecompress._arguments import as_bytes
from bpecompress.explain import notation
from bpecompress.explain.comparison import huffman, lz77, lzw, pair_coding, run_length
from bpecompress.explain.comparison.bits import Token

MAX_SIZE = 64 << 10  # The methods are plain Python, and take a few seconds for this much.
METHODS = {
    "run-length": run_length,
    "Huffman": huffman,
    "LZ77": lz77,
    "LZW": lzw,
    "pair coding": pair_coding,
}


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
