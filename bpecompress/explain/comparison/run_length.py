"""Run-length coding: each run of one byte value becomes a count and that value."""

from itertools import groupby

from bpecompress.explain.comparison.bits import BitReader, Encoding, Token, to_bits

KEY = "a count and a byte, of 8 bits each"
_LONGEST_RUN = 255


def encode(data: bytes) -> Encoding:
    tokens = []
    for value, run in groupby(data):
        for left in range(len(list(run)), 0, -_LONGEST_RUN):
            count = min(left, _LONGEST_RUN)
            bits = to_bits(count) + to_bits(value)
            tokens.append(Token(bytes([value]) * count, str(count), bits))
    return Encoding(tokens)


def decode(bits: str) -> bytes:
    reader, data = BitReader(bits), bytearray()
    while reader.has_more:
        count, value = reader.read(), reader.read()
        data += bytes([value]) * count
    return bytes(data)
