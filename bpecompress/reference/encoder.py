"""Gage's encoder: each segment's rules take the byte values that it does not use."""

from collections.abc import Iterator

from bpecompress._format import hash32, varint
from bpecompress.reference.constants import END_SYNC, MAGIC, STOP, SYNC, Kind
from bpecompress.reference.limits import broken_limit
from bpecompress.reference.textbook import LITERALS, best_pair, count_pairs, merge, to_symbols

BLOCK_SIZE = 1 << 16
SEGMENT_SIZE = 1 << 13
MOST_VALUES = 200  # A segment ends rather than use more, to leave some values for rules.
RULE_SIZE = 3


def compress(data: bytes) -> bytes:
    """Return a frame that holds `data`. This takes about a second for 20 KB."""
    blocks = []
    for start in range(0, len(data), BLOCK_SIZE):
        raw = bytes(data[start : start + BLOCK_SIZE])
        payload = b"".join(write_segment(part, *learn(part)) for part in cut_segments(raw))
        shrank = len(payload) < len(raw)
        blocks.append((Kind.BYTE_CODES, raw, payload) if shrank else (Kind.STORED, raw, raw))
    return write_frame(blocks)


def cut_segments(raw: bytes) -> Iterator[bytes]:
    start = 0
    used: set[int] = set()
    for end, value in enumerate(raw):
        if end - start == SEGMENT_SIZE or (value not in used and len(used) == MOST_VALUES):
            yield raw[start:end]
            start, used = end, set()
        used.add(value)
    yield raw[start:]


def unused_values(raw: bytes) -> list[int]:
    return sorted(set(range(256)) - set(raw))


def learn(raw: bytes) -> tuple[list[str], str, list[int]]:
    """Merge while a rule saves more than it costs. Returns rules, symbols and the rules' codes."""
    symbols, codes = to_symbols(raw), unused_values(raw)
    rules: list[str] = []
    while len(rules) < len(codes) and (counts := count_pairs(symbols)):
        pair = best_pair(counts)
        if counts[pair] <= RULE_SIZE or broken_limit([*rules, pair], len(raw)):
            break
        symbols = merge(symbols, pair, rules)
    return rules, symbols, codes


def write_segment(raw: bytes, rules: list[str], symbols: str, codes: list[int]) -> bytes:
    """Write rule `i` under the byte value `codes[i]`, which `raw` must not use."""
    value_of = [*range(LITERALS), *codes]

    def values(symbols: str) -> bytes:
        return bytes(value_of[ord(symbol)] for symbol in symbols)

    table = b"".join(values(chr(LITERALS + i) + pair) for i, pair in enumerate(rules))
    header = varint(len(raw)) + varint(len(rules)) + table
    return header + varint(0) + varint(len(symbols)) + values(symbols)


def write_frame(blocks: list[tuple[Kind, bytes, bytes]]) -> bytes:
    """Frame blocks, each given as its kind, its content and its payload."""
    frame = bytearray(MAGIC + bytes([1]))  # Byte codes need only version 1.
    raw_offset, entries, checksums = 0, b"", b""
    for kind, raw, payload in blocks:
        sizes = varint(len(frame)) + varint(raw_offset) + varint(len(raw)) + varint(len(payload))
        header = SYNC + bytes([kind]) + sizes + hash32(raw)
        block = header + hash32(header) + payload
        frame += block
        raw_offset += len(raw)
        entries += varint(len(raw)) + varint(len(block))
        checksums += hash32(raw)
    index = entries + hash32(entries) if len(blocks) > 1 else b""
    frame += END_SYNC + index + hash32(checksums) + varint(len(index))[::-1]
    return bytes(frame + varint(len(frame))[::-1] + STOP)
