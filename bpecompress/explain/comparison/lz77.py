"""LZ77: a stretch that occurred before becomes its distance back and its length.

This is the form known as LZSS, in which one bit tells such a repeat from a plain byte.
"""

from bpecompress.explain.comparison.bits import BitReader, Encoding, Token, to_bits

KEY = "a plain byte (-) in 9 bits, or (distance,length) in 17"
_DISTANCE_WIDTH = 12
_LENGTH_WIDTH = 4
_WINDOW = 1 << _DISTANCE_WIDTH
_SHORTEST = 2  # Two plain bytes take 18 bits, so a repeat of two already saves one.
_LONGEST = _SHORTEST + (1 << _LENGTH_WIDTH) - 1


def encode(data: bytes) -> Encoding:
    tokens, position = [], 0
    while position < len(data):
        distance, length = _longest_repeat(data, position)
        if length >= _SHORTEST:
            label = f"({distance},{length})"
            bits = "1" + to_bits(distance - 1, _DISTANCE_WIDTH)
            bits += to_bits(length - _SHORTEST, _LENGTH_WIDTH)
        else:
            length, label, bits = 1, "-", "0" + to_bits(data[position])
        tokens.append(Token(data[position : position + length], label, bits))
        position += length
    return Encoding(tokens)


def decode(bits: str) -> bytes:
    reader, data = BitReader(bits), bytearray()
    while reader.has_more:
        is_repeat = reader.read(1)
        if is_repeat:
            distance = reader.read(_DISTANCE_WIDTH) + 1
            # Copying byte by byte lets a repeat run on into what it has just written.
            for _ in range(reader.read(_LENGTH_WIDTH) + _SHORTEST):
                data.append(data[-distance])
        else:
            data.append(reader.read())
    return bytes(data)


def _longest_repeat(data: bytes, position: int) -> tuple[int, int]:
    """Its distance and length. Of equally long ones, the nearest wins."""
    best = 0, 0
    for length in range(_SHORTEST, min(_LONGEST, len(data) - position) + 1):
        end = position + length
        # A source that ends before `end` starts before `position`.
        source = data.rfind(data[position:end], max(position - _WINDOW, 0), end - 1)
        if source < 0:
            break
        best = position - source, length
    return best
