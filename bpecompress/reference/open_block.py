"""Reads the pieces of an open block."""

from bpecompress.reference.constants import END_OF_PIECES, MAX_OPEN_SIZE
from bpecompress.reference.cursor import Cursor
from bpecompress.reference.pieces import NO_CHECK, Decoded, check_of, copy_repeat


def read_open_block(cursor: Cursor) -> Decoded:
    raw, check = bytearray(), NO_CHECK
    while cursor.peek(len(END_OF_PIECES)) != END_OF_PIECES:
        payload_size, raw_size = split_sizes(cursor.take("sizes", 3))
        start, end = len(raw), len(raw) + raw_size
        cursor.require(start < end <= MAX_OPEN_SIZE, "a piece's raw_size is out of range")
        with cursor.using_up("payload", payload_size):
            while len(raw) < end:
                read_sequence(cursor, raw, end)
        check = check_of(raw[start:], check)
        cursor.expect("check", check)
    cursor.expect("end_of_pieces", END_OF_PIECES)
    return Decoded(bytes(raw), check)


def split_sizes(sizes: bytes) -> tuple[int, int]:
    return divmod(int.from_bytes(sizes, "little"), 4096)


def read_sequence(cursor: Cursor, raw: bytearray, end: int) -> None:
    length, count = divmod(cursor.u8("token"), 8)
    if count == 7:
        count += cursor.varint("more_count")
    raw += cursor.take("literals", count)
    if len(raw) >= end:
        cursor.require(len(raw) == end and length == 0, "a sequence runs past the end")
        return
    if length == 31:
        length += cursor.varint("more_length")
    copy_repeat(cursor, raw, length + 4, cursor.varint("distance"), end)
