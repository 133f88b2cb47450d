"""Table codes: labels, shared tables and tokens."""

from functools import cache
from pathlib import Path

from tests.independent.conventions import Bits, Corrupt, Unsupported, checked_body, hash32, need
from tests.independent.mixed import copy_back
from tests.independent.symbols import Rules, member, patterns, read_token, symbol_list

SHIPPED_FILE = Path(__file__).parents[2] / "bpecompress" / "shipped" / "1.table"
_SIZE_STARTS = [2, 3, 4, 5, 6, 8, 10, 14, 18, 22, 30, 38, 54, 86, 150, 406]
_SIZE_WIDTHS = [0, 0, 0, 0, 1, 1, 2, 2, 2, 3, 3, 4, 5, 6, 8, 15]


class NeedsTable(Exception):
    """The input names a trained table that the decoder was not given."""


class SharedTable:
    def __init__(self, data):
        source = checked_body(data, b"\x89BPT", versions=(3,))
        self.name = bytes([data[-4] | 128]) + data[-3:-1]
        self.is_checked = source.u8()
        need(self.is_checked <= 1, "is_checked is no flag")
        self.symbols = [symbol for symbol, _ in symbol_list(source, Rules(255, 2**22))]
        need(self.symbols[:256] == [bytes([n]) for n in range(256)], "wrong literals")
        set_count, context_count = source.varint(1, 15), source.varint(1, 32)
        group_count = source.varint(0, 720)
        need(group_count % 2 == 0, "group count is odd")
        heads = range(304 + group_count)
        self.sets = [
            [_head_code(source.take(len(heads) // 2)) for _ in range(context_count)]
            for _ in range(set_count)
        ]
        bits = Bits(source.take(source.left()))
        self.groups = [[] for _ in range(group_count + 1)]
        for symbol in self.symbols:
            group = bits.take(group_count.bit_length())
            need(group <= group_count, "no such group")
            need(group or len(symbol) > 1, "a literal has no code")
            self.groups[group].append(symbol)
        self.contexts = [bits.take((context_count - 1).bit_length()) for _ in heads]
        need(max(self.contexts) < context_count, "no such context")
        need(bits.at_end(), "bits are left in the table")

    def decode(self, codes, max_size):
        if not codes:
            return b""
        bits, content, context, distance = Bits(codes), bytearray(), 0, None
        number = bits.take(len(self.sets).bit_length()) if len(self.sets) > 1 else 0
        need(number < len(self.sets), "no such set")
        while not bits.at_end(fill=1):
            head = read_token(self.sets[number][context], bits, 15)
            context = self.contexts[head]
            if head >= 304:
                content += member(self.groups[head - 303], bits)
            else:
                s, d = divmod(head, 19)
                distance = 2 ** (d - 1) + bits.take(d - 1) if d else distance
                need(distance, "no last repeat")
                copy_back(content, distance, _SIZE_STARTS[s] + bits.take(_SIZE_WIDTHS[s]))
            need(len(content) <= max_size, "content is too large")
        return bytes(content)


def _head_code(packed_lengths):
    lengths = [half for byte in packed_lengths for half in (byte & 15, byte >> 4)]
    need(all(lengths), "a head has no pattern")
    heads, end = patterns(lengths, 15)
    need(end < 2**15, "too many patterns")
    return heads


@cache
def shipped_table():
    return SharedTable(SHIPPED_FILE.read_bytes())


def table_codes(source, raw_size, trained):
    first = source.u8()
    if first >= 128:
        name = bytes([first]) + source.take(2)
        need(source.take(2) == hash32(name)[:2], "label is damaged")
        need(trained and trained.name == name, name.hex(), NeedsTable)
    else:
        need(first == 1, "unknown table", Unsupported if first else Corrupt)
    table = trained if first >= 128 else shipped_table()
    content = table.decode(source.take(source.left()), raw_size)
    need(len(content) == raw_size, "block has the wrong size")
    return content
