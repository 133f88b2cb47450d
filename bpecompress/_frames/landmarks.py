"""Finds every block header and end marker that seems intact, whichever frame it belongs to."""

from collections.abc import Iterator
from contextlib import suppress
from operator import attrgetter
from typing import NamedTuple

from bpecompress._core.block.headers import FRAME_HEADER_SIZE, NEWEST_VERSION, BlockHeader
from bpecompress._core.frame.end_marker import MAX_TAIL_SIZE, FrameIndex, possible_ends
from bpecompress._errors import BPEError
from bpecompress._frames.index import EndMarker, Input, before_zeros, read_end_marker, read_entries
from bpecompress._frames.scanning import find_block_headers, find_magics

_CHUNK = 1 << 20
_offset = attrgetter("offset")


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
    ordinary = sorted([*_block_headers(window, span), *_end_markers(window, span)], key=_offset)
    return sorted([*ordinary, *_short_landmarks(window, span, ordinary)], key=_offset)


def _block_headers(window: Input, span: range) -> Iterator[Landmark]:
    for header in find_block_headers(window.read_at, span.start, span.stop):
        yield _landmark_of(header)


def _landmark_of(header: BlockHeader) -> Landmark:
    return Landmark(header.offset, header.end, header.frame_start, header.raw_offset, header)


def _short_landmarks(window: Input, span: range, ordinary: list[Landmark]) -> Iterator[Landmark]:
    """Short headers and ends. They have no checks, so they yield to the landmarks that have."""
    magics = dict(find_magics(window.read_at, span.start, span.stop))
    loose_ends = {end.frame_start: end for end in _short_ends(window, [*magics, span.stop])}
    first_of_frame = {mark.frame_start: mark for mark in reversed(ordinary)}
    taken = {mark.offset for mark in ordinary}
    places = {(mark.frame_start, mark.offset, mark.raw_offset) for mark in ordinary}
    for start, header in magics.items():
        following = first_of_frame.get(start)
        if header and (end := _own_short_end(window, header)):
            yield from (_landmark_of(header), end)
        elif following is None and start in loose_ends:
            yield loose_ends[start]  # It refutes the header.
        elif header and taken.isdisjoint(range(start, header.payload_offset)):
            if (start, header.end, header.raw_size) in places:
                yield _landmark_of(header)
            elif following is None or following.offset > header.end:
                yield _landmark_of(header)._replace(is_confirmed=False)


def _short_ends(window: Input, limits: list[int]) -> Iterator[Landmark]:
    """Any two bytes may look like one, so they are sought only ahead of a magic or of the end."""
    for limit in limits:
        marker = read_end_marker(window.read_at, before_zeros(window.read_at, limit))
        if marker and marker.is_short:
            yield Landmark(marker.offset, marker.end, marker.frame_start, None, None)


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
