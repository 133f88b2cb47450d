"""The index of members: "Archive index" in docs/format.md."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, takewhile
from typing import Any

from bpecompress._errors import BPEError
from bpecompress._frames.compression import compress
from bpecompress._frames.decompression import decompress
from bpecompress._frames.index import Frame, ReadAt, read_block
from bpecompress._frames.scanning import is_skippable_of_kind
from bpecompress.archives.members import (
    DEVICES,
    ENCODING,
    ERRORS,
    FILE,
    FILE_TYPES,
    HARD_LINK,
    Member,
    padding,
    trailer_size,
)

INDEX_KIND = 129
_VERSION = "1"
_PAYLOAD_SIZE = 1 << 20
# The columns are the first fields of `Member`. Its offset follows from the sizes before it.
_COLUMNS, _TEXT_COLUMNS = Member._fields.index("offset"), Member._fields.index("uid")
_MTIME = Member._fields.index("mtime")


def index_payloads(members: Sequence[Member]) -> Iterator[bytes]:
    texts = [_VERSION]
    for number in range(_COLUMNS if members else 0):
        column: list[Any] = [member[number] for member in members]
        if number == _MTIME:  # Neighbours were often written at about the same time.
            column = [time - last for time, last in zip(column, [0, *column], strict=False)]
        texts.append("\0".join(map(str, column)))
    packed = compress("\0".join(texts).encode(ENCODING, ERRORS))
    return (packed[at : at + _PAYLOAD_SIZE] for at in range(0, len(packed), _PAYLOAD_SIZE))


def read_index(read_at: ReadAt, frames: Sequence[Frame]) -> list[Member] | None:
    """All the members, unless a frame with content has no index that can be used."""
    members, start = [], 0
    for frame in frames:
        if size := sum(entry.raw_size for entry in frame.entries):
            try:
                # A member's headers are larger than its fields, which bounds a false index.
                text = decompress(_joined_payloads(read_at, frame), max_output_size=size)
                members += _parse(text.decode(ENCODING, ERRORS), start, size)
            except (BPEError, ValueError):
                return None
        start += size
    return members if start else None


def _joined_payloads(read_at: ReadAt, frame: Frame) -> bytes:
    """Parity may lie among them, and only its headers are read."""
    payloads = []
    for entry in takewhile(lambda entry: not entry.raw_size, reversed(frame.entries)):
        if is_skippable_of_kind(read_at, entry, INDEX_KIND):
            payloads.append(read_block(read_at, entry).payload)
    return b"".join(reversed(payloads))


def _parse(text: str, start: int, tar_size: int) -> list[Member]:
    version, *fields = text.split("\0")
    count, rest = divmod(len(fields), _COLUMNS)
    if version != _VERSION or rest:
        raise ValueError("not an index of this version")
    columns: list[Any] = [fields[n * count : (n + 1) * count] for n in range(_COLUMNS)]
    columns[_TEXT_COLUMNS:] = [list(map(int, column)) for column in columns[_TEXT_COLUMNS:]]
    columns[_MTIME] = accumulate(columns[_MTIME])
    *_, sizes, header_sizes = columns
    spans = (head + size + padding(size) for head, size in zip(header_sizes, sizes, strict=True))
    *offsets, end = accumulate(spans, initial=start)
    members = list(map(Member, *columns, offsets))
    if end - start + trailer_size(end - start) != tar_size or not all(map(_is_possible, members)):
        raise ValueError("the index does not fit the content")
    return members


def _is_possible(member: Member) -> bool:
    """Whether a header could say all this. `Reader.check` relies on it."""
    return (
        (member.kind in FILE_TYPES or member.kind == HARD_LINK)
        and 0 <= member.mode <= 0o7777
        and member.header_size >= 0
        and (member.size == 0 or (member.size > 0 and member.kind == FILE))
        and (member.major == member.minor == 0 or member.kind in DEVICES)
    )
