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
    # A pair waits if its count is under this share of the batch's best. Higher means more passes.
    least_percent: int = 0


class WideEffort(NamedTuple):
    """How a block's wide rules are learned."""

    # The share of the sequence's pairs that a pass considers. More means fewer, rougher passes.
    step_permille: int
    # How much of a pair's count may be claimed by other rules of its batch.
    overlap_percent: int
    # Rarer pairs are forgotten. Higher is faster, and misses strings that repeat only a few times.
    least_count: int
    # Bits that a rule must save beyond its cost. Higher gives smaller tables, which decode faster.
    least_saving: int
    # Bits that each code saved is worth beyond its size. Fewer codes decode faster.
    code_bonus: int
    # Shortest-path parses. Merging resumes between them.
    parses: int
    # Symbols from 16 bytes up to this size are written as shorter ones, which decode faster.
    split_up_to: int = 0

    def for_size(self, size: int) -> "WideEffort":
        """Under 1 MiB few pairs reach the thresholds, so they are lowered in proportion."""
        share = min(size, 1 << 20)
        return self._replace(
            least_count=max(self.least_count * share >> 20, 2),
            least_saving=self.least_saving * share >> 20,
            code_bonus=self.code_bonus * share >> 20,
            split_up_to=self.split_up_to * share >> 20,
        )
