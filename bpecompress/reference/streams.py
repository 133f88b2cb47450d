"""Reads a block of streams: its pieces, their parts, and the transform that joins them."""

from typing import NamedTuple

from bpecompress.reference.ans import ANSCoder
from bpecompress.reference.columns import Joiner
from bpecompress.reference.constants import (
    COLUMN_PIECE_BITS,
    COLUMN_TRANSFORM,
    FIRST_FREE_STREAM,
    MAX_BLOCK_SIZE,
    MAX_PART_SIZE,
    MAX_PIECES,
    MAX_STREAMS,
    PIECE_BITS,
    SPARE_STREAM_BYTES,
    Coder,
)
from bpecompress.reference.cursor import Cursor
from bpecompress.reference.filters import FILTERS, read_filter
from bpecompress.reference.mixed import MixedCoder
from bpecompress.reference.pieces import NO_CHECK, Decoded, check_of


def read_streams(cursor: Cursor, raw_size: int, is_first_form: bool) -> Decoded:
    """`is_first_form` is true for kind 3, and makes its three differences."""
    piece_bits, transform = cursor.u8("piece_bits"), cursor.u8("transform")
    if transform == COLUMN_TRANSFORM and not is_first_form:
        return read_columns(cursor, raw_size, piece_bits)
    if not is_first_form:
        cursor.require_known(transform in FILTERS, f"transform {transform}")
    cursor.require(piece_bits in PIECE_BITS, "piece_bits is out of range")
    filter_ = read_filter(cursor, transform)
    piece_size = 2**piece_bits // filter_.record_size * filter_.record_size

    streams = [Stream(size, is_first_form) for size in filter_.share_sizes(raw_size)]
    raw, check = bytearray(), NO_CHECK
    for start in range(0, raw_size, piece_size):
        sizes = filter_.share_sizes(min(piece_size, raw_size - start))
        shares = [s.read_share(cursor, size) for s, size in zip(streams, sizes, strict=True)]
        filter_.undo(shares, raw)
        check = check_of(raw[start:], check)
        if len(raw) < raw_size:
            cursor.expect("check", check)
    return Decoded(bytes(raw), check)


def read_columns(cursor: Cursor, raw_size: int, piece_bits: int) -> Decoded:
    cursor.require(piece_bits in COLUMN_PIECE_BITS, "piece_bits is out of range")
    stream_count = cursor.varint_in("stream_count", FIRST_FREE_STREAM, MAX_STREAMS)
    streams = [Stream(cursor.varint("stream_size"), False) for _ in range(stream_count)]
    most = min(2 * raw_size + SPARE_STREAM_BYTES, MAX_BLOCK_SIZE)
    cursor.require(sum(stream.size for stream in streams) <= most, "the streams are too large")

    joiner = Joiner(cursor, raw_size)
    raw, check = bytearray(), NO_CHECK
    for _ in range(MAX_PIECES):
        left = raw_size - len(raw)
        piece_size = cursor.varint_in("piece_size", 1, min(2**piece_bits, left))
        is_last = piece_size == left
        sizes = [s.left if is_last else cursor.varint_in("share_size", 0, s.left) for s in streams]
        shares = [bytes(s.read_share(cursor, size)) for s, size in zip(streams, sizes, strict=True)]
        piece = joiner.join_piece(shares, piece_size)
        raw += piece
        check = check_of(piece, check)
        if is_last:
            break
        cursor.expect("check", check)
    cursor.require(len(raw) == raw_size, "a block has too many pieces")
    cursor.reveal(JoinedColumns(joiner, streams))
    return Decoded(bytes(raw), check)


class Stream:
    def __init__(self, size: int, is_first_form: bool) -> None:
        self.size = size
        self.stored_size = 0  # Of its parts so far.
        self._is_first_form = is_first_form
        self._content = bytearray()
        self._renewals_left = size // MAX_PART_SIZE
        self._coders: dict[int, MixedCoder | ANSCoder] = {
            Coder.MIXED_CODES: MixedCoder(size, keeps_recent=is_first_form),
            Coder.ANS: ANSCoder(),
        }

    @property
    def left(self) -> int:
        return self.size - len(self._content)

    def read_share(self, cursor: Cursor, size: int) -> bytearray:
        start, position = len(self._content), cursor.position
        for done in range(0, size, MAX_PART_SIZE):
            self._read_part(cursor, min(size - done, MAX_PART_SIZE))
        self.stored_size += cursor.position - position
        return self._content[start:]

    def _read_part(self, cursor: Cursor, size: int) -> None:
        if self._is_first_form:
            coded_size = cursor.varint("part_size")
            coder: int = Coder.MIXED_CODES if coded_size else Coder.STORED
        else:
            part_header = cursor.varint("part_header")
            cursor.require(part_header <= 8 * MAX_BLOCK_SIZE, "part_header is out of range")
            coded_size, coder = split_part_header(part_header)
        if coder == Coder.STORED:
            cursor.require(coded_size == 0, "a stored part has a coded_size")
            self._content += cursor.take("stored", size)
            return
        if coder == Coder.NEW_TABLES:
            cursor.require(self._renewals_left > 0, "a stream has new tables too often")
            self._renewals_left, coder = self._renewals_left - 1, Coder.MIXED_CODES
            # Its tables have the limits of a stream of one whole part.
            self._coders[coder] = MixedCoder(MAX_PART_SIZE, keeps_recent=False)
        cursor.require_known(coder in self._coders, f"coder {coder}")
        with cursor.using_up("part", coded_size):
            self._coders[coder].read_part(cursor, self._content, size)


class JoinedColumns(NamedTuple):
    joiner: Joiner
    streams: list[Stream]


def split_part_header(part_header: int) -> tuple[int, int]:
    """Return `coded_size` and `coder`."""
    return divmod(part_header, 8)
