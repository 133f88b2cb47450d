# Looks up all the anchors of a chunk at once, and notes where each one's key was last seen.
#
# No branch depends on the data, so the CPU has many look-ups under way at a time.

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memset

from bpecompress._core.base.cursor cimport load64
from bpecompress._core.base.hints cimport GOLDEN_64, assert_at_compile_time, lowest_bit
from bpecompress._core.base.limits cimport MAX_BLOCK_SIZE
from bpecompress._core.base.scratch cimport Scratch, take_zeroed
from bpecompress._core.match.anchors cimport CHUNK_ROOM
from bpecompress._core.match.lengths cimport COMPARED, equal_bytes
from bpecompress._core.settings cimport MOST_ROW_BITS, MOST_WAYS


cdef enum:
    MOST_KEY_SIZE = 16
    TAG_BITS = 8


# A row has the last places with one hash, newest first, each as `place << TAG_BITS | tag`.
cdef struct Index:
    uint32_t* rows
    size_t shift  # It leaves the number of a row, above a tag.
    size_t second_word  # A key is the words that start at 0 and here, or part of the first.
    uint64_t mixer


# Both are by the place in the chunk. A distance means nothing unless its way's flag is set.
cdef struct Hits:
    uint8_t flags[CHUNK_ROOM]
    uint32_t distances[MOST_WAYS][CHUNK_ROOM]


cdef inline int start_index(
    Index* index, Scratch* scratch, size_t row_bits, size_t ways, size_t key_size
) except -1 nogil:
    cdef size_t in_first_word = min(key_size, <size_t>8)
    assert_at_compile_time(MAX_BLOCK_SIZE <= 1 << 32 - TAG_BITS)
    assert_at_compile_time(MOST_ROW_BITS + TAG_BITS <= 32)
    index.rows = <uint32_t*>take_zeroed(scratch, ways * sizeof(uint32_t) << row_bits)
    index.shift, index.second_word = 64 - TAG_BITS - row_bits, key_size - in_first_word
    index.mixer = GOLDEN_64 << (64 - 8 * in_first_word)  # Bytes after a short key overflow.
    return 0


cdef inline void look_up(
    Hits* hits, Index index, size_t ways, const uint8_t* data, size_t start, size_t size,
    const uint16_t* anchors, size_t count,
) noexcept nogil:
    """Enter the anchors of the `size` bytes from `start` on. Each needs MOST_KEY_SIZE bytes."""
    cdef const uint8_t* first = data + start
    cdef const uint8_t* second = first + index.second_word
    cdef uint32_t hash_
    cdef size_t i, way, at
    cdef uint32_t entry, older, base = start << TAG_BITS
    cdef uint32_t* row
    cdef uint8_t flags
    memset(hits.flags, 0, size + COMPARED)
    for i in range(count):
        at = anchors[i]
        hash_ = (load64(first + at) + 2 * load64(second + at)) * index.mixer >> index.shift
        older = entry = base + (at << TAG_BITS) + <uint8_t>hash_
        row, flags = index.rows + (hash_ >> TAG_BITS) * ways, 0
        for way in range(ways):
            row[way], older = older, row[way]
            hits.distances[way][at] = (entry - older) >> TAG_BITS
            flags |= (<uint8_t>(entry - older) == 0) << way
        hits.flags[at] = flags


cdef inline void add_hit(Hits* hits, size_t way, size_t at, size_t distance) noexcept nogil:
    hits.flags[at] |= 1 << way
    hits.distances[way][at] = distance


cdef inline size_t next_hit(const Hits* hits, size_t at, size_t size) noexcept nogil:
    """The first place from `at` on with a flag. It is `size` or more if there is none."""
    cdef uint8_t none[COMPARED]
    cdef uint32_t flagged
    memset(none, 0, COMPARED)
    while at < size:
        flagged = ~equal_bytes(hits.flags + at, none)
        if flagged:
            return at + lowest_bit(flagged)
        at += COMPARED
    return at
