"""Blocks of streams, of kind 6 and of kind 3: pieces, shares and parts."""

from itertools import starmap

from tests.independent.ans import Ans
from tests.independent.columns import Columns
from tests.independent.conventions import Bytes, Corrupt, Unsupported, hash32, need
from tests.independent.filters import read_filter
from tests.independent.mixed import Mixed

_COLUMNS = 5


class _Stream:
    def __init__(self, size, kind):
        self.kind, self.content = kind, bytearray()
        self.mixed, self.ans = Mixed(self.content, size), Ans(self.content)

    def share(self, source, size):
        end = len(self.content) + size
        while left := end - len(self.content):
            self._part(source, min(left, 2**17))
        return self.content[end - size :]

    def _part(self, source, size):
        if self.kind == 3:
            coded_size = source.varint(0, 2**24)
            coder = min(coded_size, 1)
        else:
            header = source.varint(0, 2**27)
            coder, coded_size = header & 7, header >> 3
            self.mixed.forget_distances()
        need(coder <= 3, "unknown coder", Unsupported)
        if coder == 3:
            self.mixed.forget_tables()
        if coder:
            (self.ans if coder == 2 else self.mixed).part(Bytes(source.take(coded_size)), size)
        else:
            need(not coded_size, "stored part has a coded size")
            self.content += source.take(size)


def _filtered_pieces(source, raw_size, kind, transform, most_size):
    record_size, count, undo = read_filter(transform, source)
    piece_size = most_size // record_size * record_size
    dealt = [_Stream(len(range(first, raw_size, count)), kind) for first in range(count)]
    for position in range(0, raw_size, piece_size):
        piece = bytearray(min(piece_size, raw_size - position))
        for first, stream in enumerate(dealt[: len(piece)]):
            piece[first::count] = stream.share(source, len(piece[first::count]))
        undo(piece, position)
        yield piece


def column_shares(source, raw_size, most_size):
    """Yield each piece's shares and its size. The caller reads its check."""
    sizes = [source.varint() for _ in range(source.varint(2, 16384))]
    need(sum(sizes) <= min(2 * raw_size + 4096, 2**24), "streams are too large")
    dealt, left = [_Stream(size, 6) for size in sizes], raw_size
    for _ in range(64):
        left -= (piece_size := source.varint(1, min(most_size, left)))
        shares = [source.varint(0, size) if left else size for size in sizes]
        sizes = [size - share for size, share in zip(sizes, shares, strict=True)]
        decoded = [stream.share(source, size) for stream, size in zip(dealt, shares, strict=True)]
        yield decoded, piece_size
        if not left:
            return
    raise Corrupt("too many pieces")


def streams(source, raw_size, kind):
    """Return the content and the last piece's check."""
    piece_bits, transform = source.take(2)
    need(transform <= _COLUMNS or kind == 3, "unknown transform", Unsupported)
    has_columns = transform == _COLUMNS and kind != 3
    need(10 <= piece_bits <= (20 if has_columns else 17), "piece size is out of range")
    if has_columns:
        pieces = starmap(Columns(raw_size).piece, column_shares(source, raw_size, 2**piece_bits))
    else:
        pieces = _filtered_pieces(source, raw_size, kind, transform, 2**piece_bits)
    content, check = bytearray(), bytes(4)
    for piece in pieces:
        content += piece
        check = hash32(piece, check)
        need(len(content) == raw_size or source.take(4) == check, "wrong piece check")
    return content, check
