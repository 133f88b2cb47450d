"""The end marker and its index."""

from bpecompress._format import END_SYNC, HASH_SIZE, STOP, hash32, varint
from bpecompress._frames.headers import FRAME_HEADER


class Ledger:
    """The blocks of a frame so far. They determine its end marker, for writer and reader alike."""

    def __init__(self) -> None:
        self.size = len(FRAME_HEADER)
        self.raw_size = 0
        self._entries = bytearray()
        self._checksums = bytearray()

    @property
    def block_count(self) -> int:
        return len(self._checksums) // HASH_SIZE

    @property
    def content_checksum(self) -> bytes:
        return hash32(self._checksums)

    def add(self, raw_size: int, block_size: int, checksum: bytes) -> None:
        self.size += block_size
        self.raw_size += raw_size
        self._entries += varint(raw_size) + varint(block_size)
        self._checksums += checksum

    def end_marker(self) -> bytes:
        index = self._entries + hash32(self._entries) if self.block_count > 1 else b""
        marker = END_SYNC + index + self.content_checksum + varint(len(index))[::-1]
        return marker + varint(self.size + len(marker))[::-1] + STOP
