"""Finds the earlier blocks that a block copies from, and keeps the own bytes of the latest used."""

from bisect import bisect_left
from collections import Counter, OrderedDict, deque
from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import Protocol, TypeVar

from bpecompress._core.base.pages import Slab
from bpecompress._core.block.far import NOT_OWN_BYTES
from bpecompress._core.block.headers import FAR_COPIES, OPEN, BlockHeader
from bpecompress._errors import CorruptDataError
from bpecompress._format import Bytes
from bpecompress._frames.blocks import Block, OwnBytes


class Placed(Protocol):
    """A block's header, or its entry in the index."""

    @property
    def offset(self) -> int: ...
    @property
    def raw_offset(self) -> int: ...
    @property
    def raw_size(self) -> int: ...


Earlier = TypeVar("Earlier", bound=Placed)


# Decoded content is kept in this much memory. A source that is no longer there is decoded again.
_MOST_KEPT = 64 << 20
_RECORD_SIZE = 512  # What it takes to keep a block, besides its bytes.


def blocks_within(earlier: Sequence[Earlier], source: range) -> list[Earlier]:
    """Those of a frame's blocks, which are in order, that start within a range of its content."""
    first, last = (
        bisect_left(earlier, at, key=attrgetter("raw_offset")) for at in (source.start, source.stop)
    )
    return [earlier[number] for number in range(first, last)]


class Linker:
    """Until it meets a far copy it keeps nothing, so other content costs it no memory."""

    def __init__(self) -> None:
        self._kept: OrderedDict[int, OwnBytes] = OrderedDict()  # By offset in the input.
        self._kept_size = 0
        self._slab = Slab()  # The latest.
        self._plots_kept: Counter[Slab] = Counter()

    def link(
        self, block: Block, earlier: Sequence[Earlier], load: Callable[[Earlier], Block]
    ) -> Block:
        """Give the block its sources. `earlier` are those of its frame that may be among them."""
        header = block.header
        if header.kind != FAR_COPIES and not (self._kept and _may_be_source(header)):
            return block
        own, sources = self._own_bytes(block), []
        for source in own.named_sources:
            found = blocks_within(earlier, source)
            end = found and found[-1].raw_offset + found[-1].raw_size
            if end != source.stop or sum(each.raw_size for each in found) != len(source):
                raise CorruptDataError(NOT_OWN_BYTES, header.offset)
            for each in found:
                kept = self._kept.get(each.offset)
                sources.append(self._keep(kept or self._own_bytes(_source(load(each), header))))
        return block._replace(own=self._keep(own), sources=sources)

    def _own_bytes(self, block: Block) -> OwnBytes:
        plot = self._slab.take(block.header.raw_size)
        self._slab = plot.slab
        return OwnBytes(block, plot)

    def _keep(self, own: OwnBytes) -> OwnBytes:
        self._drop(own.header.offset)
        self._kept[own.header.offset], slab = own, own.plot.slab
        # One plot keeps its whole slab alive.
        self._kept_size += _RECORD_SIZE + (0 if self._plots_kept[slab] else slab.size)
        self._plots_kept[slab] += 1
        while self._kept and self._kept_size > _MOST_KEPT:
            self._drop(next(iter(self._kept)))
        return own

    def _drop(self, offset: int) -> None:
        if own := self._kept.pop(offset, None):
            self._kept_size -= _RECORD_SIZE
            self._plots_kept[slab := own.plot.slab] -= 1
            if not self._plots_kept[slab]:
                del self._plots_kept[slab]
                self._kept_size -= slab.size


def _may_be_source(header: BlockHeader) -> bool:
    return header.raw_size > 0 and header.kind != OPEN


def _source(source: Block, copier: BlockHeader) -> Block:
    if not _may_be_source(source.header):
        raise CorruptDataError(NOT_OWN_BYTES, copier.offset)
    return source


class RecentBlocks:
    """For a reader that goes forwards: the blocks within the window that their frame announced.

    With a `read_at` it keeps only their headers, and otherwise their payloads too.
    """

    def __init__(self, read_at: Callable[[int, int], bytes] | None = None) -> None:
        self._read_at = read_at
        self._headers: deque[BlockHeader] = deque()
        self._payloads: dict[int, Bytes] = {}
        self._start_over(window=0)

    def link(self, block: Block) -> Block:
        """It must be given all the input's blocks, in order."""
        header = block.header
        if header.window or (self._window and header.frame_start != self._frame_start):
            self._start_over(header.window, header.frame_start)
        if not self._window and header.kind != FAR_COPIES:
            return block
        while self._headers and self._headers[0].raw_offset < header.raw_offset - self._window:
            self._payloads.pop(self._headers.popleft().offset, None)
        linked = self._linker.link(
            block,
            self._headers,
            lambda source: Block(source, self._payload(source), None, block.table),
        )
        if self._window and _may_be_source(header):
            self._headers.append(header)
            if not self._read_at:
                self._payloads[header.offset] = block.payload
        return linked

    def _start_over(self, window: int, frame_start: int = 0) -> None:
        self._window, self._frame_start, self._linker = window, frame_start, Linker()
        self._headers.clear()
        self._payloads.clear()

    def _payload(self, header: BlockHeader) -> Bytes:
        if self._read_at:
            return self._read_at(header.payload_offset, header.payload_size)
        return self._payloads[header.offset]
