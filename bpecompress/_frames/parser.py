"""Follows frames from front to back. It does no I/O, so every kind of reader can share it."""

import re

from bpecompress._errors import CorruptDataError
from bpecompress._format import END_SYNC, Bytes
from bpecompress._frames.end_marker import Ledger
from bpecompress._frames.headers import (
    FRAME_HEADER,
    BlockHeader,
    check_frame_header,
    cut_short,
    read_block_header,
)

_NOT_ZERO = re.compile(rb"[^\0]")


class FrameParser:
    """Checks all of the input but the payloads, one element at a time."""

    def __init__(self) -> None:
        self.position = 0  # Of the next element, in the input.
        self.frame_start = 0
        self.ledger = Ledger()  # Of the current frame or, between frames, of the last one.
        self.in_frame = False
        self._end_marker = b""  # Kept while a long one arrives in pieces.

    @property
    def may_end(self) -> bool:
        """Whether the input would be complete if it stopped at `position`."""
        return self.position > 0 and not self.in_frame

    @property
    def least_needed(self) -> int:
        """A size of `data` below which `advance` cannot succeed."""
        return len(self._end_marker) or 1

    def advance(self, data: Bytes) -> BlockHeader | None:
        """Pass the element at the start of `data`, which is the input from `position` on.

        For a block, only the header need be in `data`; the caller deals with the payload.
        Raises TruncatedError, and stays where it is, if `data` is too short.
        """
        if not self.in_frame:
            self._pass_frame_header_or_padding(data)
        elif data[: len(END_SYNC)] == END_SYNC:
            self._pass_end_marker(data)
        else:
            return self._pass_block(data)
        return None

    def _pass_frame_header_or_padding(self, data: Bytes) -> None:
        if self.may_end and data[:1] == b"\0":
            found = _NOT_ZERO.search(data)
            self.position += found.start() if found else len(data)
            return
        check_frame_header(data, self.position)
        self.frame_start, self.ledger, self.in_frame = self.position, Ledger(), True
        self.position += len(FRAME_HEADER)

    def _pass_block(self, data: Bytes) -> BlockHeader:
        header = read_block_header(data, self.position)
        if (header.frame_start, header.raw_offset) != (self.frame_start, self.ledger.raw_size):
            raise CorruptDataError("a block is out of place", self.position)
        self.ledger.add(header.raw_size, header.end - header.offset, header.checksum)
        self.position = header.end
        return header

    def _pass_end_marker(self, data: Bytes) -> None:
        expected = self._end_marker = self._end_marker or self.ledger.end_marker()
        if not expected.startswith(data[: len(expected)]):
            raise CorruptDataError(
                "the end marker or its index does not match the blocks", self.position
            )
        if len(data) < len(expected):
            raise cut_short("in the end marker", self.position + len(data))
        self.position += len(expected)
        self.in_frame, self._end_marker = False, b""
