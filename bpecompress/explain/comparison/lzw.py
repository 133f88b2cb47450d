"""LZW: write the number of the longest known string, and learn that string plus the next byte.

The reader learns the same strings as it goes, so no table is stored.
"""

from bpecompress.explain.comparison.bits import BitReader, Encoding, Token, to_bits

KEY = "a number in a dictionary that both sides build, in 8 bits and then more"
_SINGLE_BYTES = [bytes([value]) for value in range(256)]


def encode(data: bytes) -> Encoding:
    number_of = {string: number for number, string in enumerate(_SINGLE_BYTES)}
    tokens, start = [], 0
    while start < len(data):
        end = start + 1
        while end < len(data) and data[start : end + 1] in number_of:
            end += 1
        number = number_of[data[start:end]]
        tokens.append(Token(data[start:end], str(number), to_bits(number, _width(len(number_of)))))
        number_of[data[start : end + 1]] = len(number_of)
        start = end
    return Encoding(tokens)


def decode(bits: str) -> bytes:
    reader, data = BitReader(bits), bytearray()
    strings = _SINGLE_BYTES.copy()
    while reader.has_more:
        number = reader.read(_width(len(strings)))
        # The newest string still lacks its last byte, which is the first of this one. That holds
        # even if this one is the newest string itself.
        if data:
            strings[-1] += strings[number][:1]
        data += strings[number]
        strings.append(strings[number])
    return bytes(data)


def _width(string_count: int) -> int:
    return (string_count - 1).bit_length()
