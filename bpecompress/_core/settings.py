"""What can be tuned in the encoders. No setting affects whether or how a block decodes."""

from typing import NamedTuple


class Cutting(NamedTuple):
    """Where a byte-code block is cut into segments."""

    # Bytes between possible cuts. Smaller follows the data more closely, and costs time.
    chunk_size: int
    # One stripe of bytes in this many is looked at.
    stride: int
    # Cut where two histograms would save this many bits over one. Lower gives more tables.
    table_bits: int


class ByteEffort(NamedTuple):
    """How a segment's rules are learned."""

    # Pairs counted in each pass. Fewer is faster, and misses pairs that only just pay.
    sample_size: int
    # Top pairs considered in each pass. More means fewer passes, but stale counts.
    batch_size: int
    # How much of a pair's count may be claimed by other rules of its batch.
    overlap_percent: int
    # No pass starts once the passes together have read this share of the segment's size.
    work_percent: int
