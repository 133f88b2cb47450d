"""Pair coding as Gage did it: unused byte values stand for pairs, for as long as a rule pays.

The table is the number of rules, then each rule's code, left half and right half, a byte each.
"""

from bpecompress.explain import notation
from bpecompress.explain.comparison.bits import BitReader, Encoding, Token, to_bits
from bpecompress.reference import textbook
from bpecompress.reference.encoder import RULE_SIZE, unused_values

KEY = "a plain byte (-) or a rule's code, in 8 bits; a rule takes 24, and their count 8"


def encode(data: bytes) -> Encoding:
    if not data:
        return Encoding([])
    free_values = unused_values(data)
    symbols = textbook.to_symbols(data)
    rules: list[str] = []
    while len(rules) < len(free_values):
        counts = textbook.count_pairs(symbols)
        if max(counts.values(), default=0) <= RULE_SIZE:  # Each use of a rule saves one byte.
            break
        symbols = textbook.merge(symbols, textbook.best_pair(counts), rules)

    token_of = {chr(value): Token(bytes([value]), "-", to_bits(value)) for value in set(data)}
    table = to_bits(len(rules))
    labels = notation.labels_for(data)
    for number, pair in enumerate(rules):
        code, left, right = to_bits(free_values[number]), token_of[pair[0]], token_of[pair[1]]
        token_of[chr(textbook.LITERALS + number)] = Token(
            left.data + right.data, next(labels), code
        )
        table += code + left.bits + right.bits
    return Encoding([token_of[symbol] for symbol in symbols], table)


def decode(bits: str) -> bytes:
    if not bits:
        return b""
    reader, data = BitReader(bits), bytearray()
    strings = [bytes([value]) for value in range(textbook.LITERALS)]
    for _ in range(reader.read()):
        code, left, right = reader.read(), reader.read(), reader.read()
        strings[code] = strings[left] + strings[right]
    while reader.has_more:
        data += strings[reader.read()]
    return bytes(data)
