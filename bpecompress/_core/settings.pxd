# What can be tuned in the encoders. No setting affects whether or how a block decodes.

cimport cython
from libc.stdint cimport int64_t, uint8_t


cdef enum:
    STRIPE = 64  # Neighbouring bytes that a sample takes together.
    MOST_WAYS = 2
    MOST_ROW_BITS = 24  # A block has no more places than that.


# How a byte-code block is cut into segments, and how each segment's rules are learned.
cdef struct ByteEffort:
    # Bytes between possible cuts. Smaller follows the data more closely, and costs time.
    size_t chunk_size
    # To place the cuts, one stripe of bytes in this many is looked at.
    size_t stride
    # Cut where two histograms would save this many bits over one. Lower gives more tables.
    int64_t table_bits
    # Pairs counted in each pass. Fewer is faster, and misses pairs that only just pay.
    size_t sample_size
    # Top pairs considered in each pass. More means fewer passes, but stale counts.
    size_t batch_size
    # How much of a pair's count may be claimed by other rules of its batch.
    size_t overlap_percent
    # No pass starts once the passes together have read this share of the segment's size.
    size_t work_percent
    # A pair waits if its count is under this share of the batch's best. Higher means more passes.
    size_t least_percent
    # No pass starts unless it should save this percentage. Higher is faster on dense data.
    size_t least_gain


# How repeats are found.
cdef struct RepeatEffort:
    # The greedy pass has up to 2**row_bits rows. More reach further, and are slower.
    size_t row_bits
    # The places in a row: 1 or 2. With 2, the recent distances are tried too.
    size_t ways
    # One place is looked up in as many bytes as would cost this much in rules. With 0, all are.
    size_t anchor_bits
    # A key has as many bytes as would cost this much. Longer keys give fewer and longer repeats.
    size_t key_bits
    # Bits that a repeat must save beyond its cost. Fewer repeats decode faster.
    size_t extra_bits
    # Nodes that are tried for each place, to give the shortest path its candidates. With 0 it gets
    # only what the greedy pass found.
    size_t depth


# How wide rules are learned.
cdef struct WideEffort:
    # The share of the sequence's pairs that a pass considers. More means fewer, rougher passes.
    size_t step_permille
    # How much of a pair's count may be claimed by other rules of its batch.
    size_t overlap_percent
    # Rarer pairs are forgotten. Higher is faster, and misses strings that repeat only a few times.
    size_t least_count
    # Bits that a rule must save beyond its cost. Higher gives smaller tables, which decode faster.
    size_t least_saving
    # Bits that each code saved is worth beyond its size. Fewer codes decode faster.
    size_t code_bonus
    # Once all pairs are in play, learning ends when a pass merges under one symbol in this many.
    size_t patience
    # Shortest-path parses. Merging resumes between them.
    size_t parses
    # The first rules are learned on one byte in this many. More is faster, and 1 takes no sample.
    size_t sampling
    # Whether learning then goes on over all the data, which finds the rare and the long rules.
    bint resumes


# How content is spelled in the symbols of a shared table, and repeats.
cdef struct TableEffort:
    # Places are linked by a hash of so many bytes, up to 8. More passes over short repeats.
    size_t key_size
    # The earlier places that the greedy parse tries for each token.
    size_t depth
    # Shortest paths that may follow. A second is taken only if the first changed the best set.
    size_t paths
    # The earlier places that a shortest path tries at each byte.
    size_t path_depth


@cython.final
cdef class TableSettings:
    cdef TableEffort effort


# How text is dealt out to columns.
cdef struct ColumnEffort:
    # Columns are slower to read, so they must save this share of the plain form.
    int64_t least_saving_percent
    # They are made only if a sample gives hope that they cost no more than this share of it.
    int64_t most_hoped_percent
    # So many other columns are tried as the source of a column's guesses.
    size_t partners
    # A guess is tried on one value in this many, and on no more than `most_sampled`.
    size_t sampling
    size_t most_sampled


@cython.final
cdef class ColumnSettings:
    cdef ColumnEffort effort


@cython.final
cdef class ByteSettings:
    cdef ByteEffort effort


@cython.final
cdef class WideSettings:
    cdef WideEffort effort


@cython.final
cdef class RepeatSettings:
    cdef RepeatEffort effort


cdef struct Effort:
    const ByteEffort* byte_codes
    const RepeatEffort* repeats
    const WideEffort* wide_codes  # NULL at the levels that keep to Gage's method.
    const ColumnEffort* columns  # NULL at the levels that look for none.
    const TableEffort* table_codes  # NULL at the levels that keep to Gage's method.
    # Records of more bytes are not looked for. The time to judge a run grows with their size.
    uint8_t widest_record
    # If this is not NULL, all of a stream's proposals are really encoded, with this quicker effort.
    # The best is then encoded again in full, and the smallest of them all is kept.
    const Effort* trial


@cython.final
cdef class Level:
    cdef readonly size_t block_size
    cdef readonly ByteSettings byte_codes
    cdef readonly WideSettings wide_codes
    cdef readonly RepeatSettings repeats
    cdef ColumnSettings columns
    cdef readonly TableSettings table_codes
    cdef Level trial
    cdef Effort effort
