"""Far copies: their sources, their list and the window."""

from itertools import accumulate

from tests.independent.conventions import Bytes, need


class History:
    """A frame's content so far, and what far copies may take from it."""

    def __init__(self):
        self.content, self.is_own = bytearray(), bytearray()
        self.edges, self.open_blocks = {0}, []
        self.window = self.announced_at = 0

    def announce(self, window):
        self.window, self.announced_at = window, len(self.content)

    def add(self, block, is_open=False):
        start = len(self.content)
        self.content += block
        self.is_own += b"\1" * (len(self.content) - len(self.is_own))
        self.edges.add(len(self.content))
        if is_open and block:
            self.open_blocks.append(start)

    def sources(self, source, raw_size):
        """Read the sources of the next block, and return their ranges of the content."""
        here, ranges, end = len(self.content), [], self.announced_at
        for _ in range(source.varint(0, 8)):
            start = here - source.varint(0, self.window)
            need(start >= end, "source is out of order, or before the announcement")
            end = start + source.varint(1, 2**24)
            need({start, end} <= self.edges, "source is not whole blocks")
            need(not any(start <= at < end for at in self.open_blocks), "source is open")
            ranges.append(range(start, end))
        need(sum(map(len, ranges)) <= 16 * raw_size, "sources are too large")
        return ranges

    def join(self, sources, copies, rest, raw_size):
        """Return the next block's content, and note which of it is its own."""
        need(len(rest) + sum(length for _, length, _ in copies) == raw_size, "wrong size")
        block, is_own, rest = bytearray(), bytearray(), Bytes(rest)
        for gap, length, distance in copies:
            block += rest.take(gap)
            start = len(self.content) + len(block) - distance
            end = start + length
            inside = sum(len(range(max(start, r.start), min(end, r.stop))) for r in sources)
            need(inside == length, "copy is outside the sources")
            need(all(self.is_own[start:end]), "copy of a copy")
            block += self.content[start:end]
            is_own += b"\1" * gap + bytes(length)
        self.is_own += is_own
        return block + rest.take(rest.left())


def copy_list(content, count):
    """Return each copy's gap, length and distance."""
    source = Bytes(content)
    gaps, lengths, moves = ([source.varint(low) for _ in range(count)] for low in (0, 1, 0))
    need(not source.left(), "bytes are left in the list")
    distances = accumulate(-(move + 1) // 2 if move % 2 else move // 2 for move in moves)
    return list(zip(gaps, lengths, (distance % 2**64 for distance in distances), strict=True))
