"""Byte pair encoding, one merge at a time.

A sequence of symbols is a `str`. The byte `b` is `chr(b)`, and rule number `i` makes the symbol
`chr(256 + i)`. So a pair is a string of two, and strings compare the way that ties are broken:
literals by value, then rules in order of creation.
"""

from collections import Counter
from itertools import pairwise

LITERALS = 256


def to_symbols(data: bytes) -> str:
    return data.decode("latin-1")


def count_pairs(symbols: str) -> dict[str, int]:
    """How many times each pair could be replaced."""
    counts = Counter(left + right for left, right in pairwise(symbols))
    # Only a doubled symbol can overlap itself: "aaa" has room for one "aa", not two.
    return {pair: symbols.count(pair) if pair[0] == pair[1] else n for pair, n in counts.items()}


def best_pair(counts: dict[str, int]) -> str:
    """The most frequent pair. Ties go to the smaller left symbol, then the smaller right one."""
    return min(counts, key=lambda pair: (-counts[pair], pair))


def merge(symbols: str, pair: str, rules: list[str], literals: int = LITERALS) -> str:
    """Add `pair` to `rules`, and replace it from left to right with the symbol that it makes.

    `literals` is the size of the alphabet, for a text that does not start from bytes.
    """
    rules.append(pair)
    return symbols.replace(pair, chr(literals + len(rules) - 1))


def expand(symbol: str, rules: list[str]) -> bytes:
    """The bytes that a symbol stands for."""
    if ord(symbol) < LITERALS:
        return bytes([ord(symbol)])
    pair = rules[ord(symbol) - LITERALS]
    return expand(pair[0], rules) + expand(pair[1], rules)
