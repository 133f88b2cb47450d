"""Finds every block header and end marker that seems intact, whichever frame it belongs to."""

from collections.abc import Iterator
from contextlib import suppress
from operator import attrgetter
from typing import NamedTuple

from bpecompress._core.block.headers import (
    FRAME_HEADER_SIZE,
    NEWEST_VERSION,
    BlockHeader,
    check_frame_header,
)
from bpecompress._core.frame.end_marker import MAX_TAIL_SIZE, FrameIndex, possible_ends
from bpecompress._errors import BPEError
from bpecompress._frames.index import EndMarker, Input, before_zeros, read_end_marker, read_entries
from bpecompress._frames.scanning import find_block_headers, find_magics

_CHUNK = 1 << 20


class Landmark(NamedTuple):
    offset: int
    end: int  # An open block's header cannot say, and gives its own end.
    frame_start: int
    # This is the size of the frame's content before it. An end marker with no index cannot say.
    raw_offset: int | None
    header: BlockHeader | None  # An end marker has none.
    is_confirmed: bool = True  # A short header has no check, so it needs what follows its block.

    @property
    def is_first(self) -> bool:
        """Whether it comes right after its frame's header."""
        return self.offset == self.frame_start + FRAME_HEADER_SIZE


def find_landmarks(window: Input, span: range | None = None) -> list[Landmark]:
    """Those in a span of the input, which by default is all of it."""
    span = span or range(window.size)
    found = [*_block_headers(window, span), *_end_markers(window, span)]
    found += list(_short_landmarks(window, span, found))
    return sorted(found, key=attrgetter("offset"))


def has_frame_header(window: Input, offset: int) -> bool:
    if offset >= 0:
        with suppress(BPEError):
            check_frame_header(window.read_at(offset, FRAME_HEADER_SIZE), offset)
            return True
    return False


def _block_headers(window: Input, span: range) -> Iterator[Landmark]:
    for header in find_block_headers(window.read_at, span.start, span.stop):
        yield _landmark_of(header)


def _landmark_of(header: BlockHeader) -> Landmark:
    return Landmark(header.offset, header.end, header.frame_start, header.raw_offset, header)


def _short_landmarks(window: Input, span: range, ordinary: list[Landmark]) -> Iterator[Landmark]:
    """Short headers and short ends. A header that its frame's other landmarks refute is left out."""
    magics = dict(find_magics(window.read_at, span.start, span.stop))
    # Any two bytes may look like a short end, so one that no header leads to counts only where a
    # frame can end. Ordinary landmarks have checks, and so take precedence.
    ends = (before_zeros(window.read_at, offset) for offset in [*magics, span.stop])
    markers = filter(None, (read_end_marker(window.read_at, end) for end in ends))
    next_of_frame = {
        marker.frame_start: Landmark(marker.offset, marker.end, marker.frame_start, None, None)
        for marker in markers
        if marker.content_checksum is None
    }
    with_short_end = set(next_of_frame) - {mark.frame_start for mark in ordinary}
    for mark in sorted(ordinary, key=attrgetter("offset"), reverse=True):
        next_of_frame[mark.frame_start] = mark
    for start, header in magics.items():
        following = next_of_frame.get(start)
        if header and (end := _own_short_end(window, header)):
            yield from (_landmark_of(header), end)
        elif following and start in with_short_end:
            yield following
        elif header and (following is None or following.offset > header.end):
            yield _landmark_of(header)._replace(is_confirmed=False)
        elif header and following and _follows(following, header):
            yield _landmark_of(header)


def _follows(mark: Landmark, header: BlockHeader) -> bool:
    return (mark.offset, mark.raw_offset) == (header.end, header.raw_size)


def _own_short_end(window: Input, header: BlockHeader) -> Landmark | None:
    index = FrameIndex()
    index.add(header)
    expected = index.end_marker()
    if window.read_at(header.end, len(expected)) != expected:
        return None
    return Landmark(header.end, header.end + len(expected), header.frame_start, None, None)


def _end_markers(window: Input, span: range) -> Iterator[Landmark]:
    # True indexes do not overlap, so together they are smaller than the file. False ones may
    # overlap, and reading them all would take quadratic time.
    allowance = 2 * window.size
    for start in span[::_CHUNK]:
        before = min(start, MAX_TAIL_SIZE)
        chunk = window.read_at(start - before, before + min(_CHUNK, span.stop - start))
        for end in possible_ends(chunk, before):
            marker = read_end_marker(window.read_at, start - before + end)
            if marker and marker.index_size <= allowance:
                allowance -= marker.index_size
                with suppress(BPEError):
                    raw_size = _raw_size_before(window, marker)
                    yield Landmark(marker.offset, marker.end, marker.frame_start, raw_size, None)


def _raw_size_before(window: Input, marker: EndMarker) -> int | None:
    if marker.index_size:
        entries = read_entries(window.read_at, marker, NEWEST_VERSION)
        return sum(entry.raw_size for entry in entries)
    return 0 if marker.offset == marker.frame_start + FRAME_HEADER_SIZE else None
