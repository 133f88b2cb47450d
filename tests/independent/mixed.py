"""Mixed codes: symbols and repeats."""

from tests.independent.conventions import Bits, need
from tests.independent.symbols import Rules, member, symbol_table


def copy_back(content, distance, length):
    need(1 <= distance <= len(content), "distance is out of range")
    start = len(content) - distance
    period = content[start : start + length]
    content += (period * (length // len(period) + 1))[:length]


def _buckets(bits, width):
    """Return a tree's buckets, each as its lowest number and its width."""
    buckets, pending = [], [(0, width)]
    while pending:
        low, width = pending.pop()
        if width and low < 8 << width and bits.take(1):
            pending += [(low + 2 ** (width - 1), width - 1), (low, width - 1)]
        else:
            buckets.append((low, width))
    return buckets


def _zeros(bits, most):
    """Count zero bits, until a one has been read or there are `most` of them."""
    return next((count for count in range(most) if bits.take(1)), most)


def _repeat_table(source, stream_size):
    """Return the shapes, as one list for each of the four classes."""
    table, count = [[] for _ in range(4)], source.varint(0, min(65535, stream_size // 2))
    if not count:
        return table
    bits, number = Bits(source.data[source.at :]), -1
    gaps, lengths, reaches = (_buckets(bits, width) for width in (17, 17, 24))
    for _ in range(count):
        zeros = _zeros(bits, 22)
        need(zeros <= 21, "step is too large")
        number += 2**zeros + bits.take(zeros)
        need(number < len(gaps) * len(lengths) * len(reaches), "no such shape")
        rest, reach = divmod(number, len(reaches))
        gap, length = divmod(rest, len(lengths))
        shape = gaps[gap], lengths[length], reaches[reach]
        need(sum(width for _, width in shape[:2]) <= 32, "shape is too wide")
        table[3 - _zeros(bits, 3)].append(shape)
    need(not bits.take(-bits.at % 8), "bits are left after the shapes")
    source.take(bits.at // 8)
    return table


class Mixed:
    """Adds parts to `content`, a stream that will have `size` bytes."""

    def __init__(self, content, size):
        self.content, self.size = content, size
        self.symbols = self.shapes = None
        self.renewals_left = size // 2**17
        self.forget_distances()

    def forget_tables(self):
        need(self.renewals_left, "too many new tables")
        self.symbols, self.size, self.renewals_left = None, 2**17, self.renewals_left - 1

    def forget_distances(self):
        self.recent = [1, 2, 4]

    def part(self, source, size):
        self._expand(*self._read(source, size), len(self.content) + size)

    def _read(self, source, size):
        """Return a part's symbols and its repeats."""
        if self.symbols is None:
            self.symbols = symbol_table(source, Rules(4096, 16 * self.size))
            self.shapes = _repeat_table(source, self.size)
        code_count = source.varint(0, size)
        repeat_count = source.varint(0, size // 2) if any(self.shapes) else 0
        classes = Bits(source.take((code_count + 3) // 4))
        shape_classes = Bits(source.take((repeat_count + 3) // 4))
        bits = Bits(source.take(source.left()))
        symbols = [member(self.symbols[classes.take(2)], bits) for _ in range(code_count)]
        shapes = [member(self.shapes[shape_classes.take(2)], bits) for _ in range(repeat_count)]
        repeats = [[low + bits.take(width) for low, width in shape] for shape in shapes]
        ended = classes.at_end() and shape_classes.at_end() and bits.at_end()
        need(ended, "bits are left in the part")
        return symbols, repeats

    def _expand(self, symbols, repeats, end):
        size = sum(map(len, symbols)) + sum(length + 2 for _, length, _ in repeats)
        need(len(self.content) + size == end, "part has the wrong size")
        used = 0
        for gap, length, reach in repeats:
            need(used + gap <= len(symbols), "gap is past the last code")
            self.content += b"".join(symbols[used : used + gap])
            used += gap
            distance = self.recent.pop(reach) if reach < 3 else reach - 2
            self.recent = [distance, *self.recent[:2]]
            copy_back(self.content, distance, length + 2)
        self.content += b"".join(symbols[used:])
