"""BPE: apply the merges in the order in which they were learned, leftmost first."""

cimport cython
from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memset

from bpecompress.tokenizers.base._containers cimport (
    GOLDEN, NONE, Buffer, Item, Map, first_of, key_of, second_of
)
from bpecompress.tokenizers.models._model cimport Model, Work, may_use, token_for
from bpecompress.tokenizers.base._utf8 cimport char_size, code_point


cdef enum:
    # Up to this many symbols, searching for the next merge is faster than keeping a heap.
    SHORT_WORD = 24
    FILTER_BITS = 19  # The filter takes 64 KiB. A larger one errs less, and misses the cache more.
    NARROW_CHARACTERS = 0x800  # Code points below this take one or two bytes of UTF-8.
    # Seams tell code points apart modulo this, which is exact for byte-level models. For others,
    # a clash only leaves a part longer than it might be.
    SEAM_CHARACTERS = 512


# The first and the last character of a token, modulo SEAM_CHARACTERS.
cdef struct Ends:
    uint16_t first
    uint16_t last


cdef struct Link:
    uint32_t before
    uint32_t after


cdef inline void sift_up(uint64_t* heap, size_t at, uint64_t entry) noexcept nogil:
    while at and heap[(at - 1) // 2] > entry:
        heap[at] = heap[(at - 1) // 2]
        at = (at - 1) // 2
    heap[at] = entry


cdef inline uint64_t pop_least(uint64_t* heap, size_t count) noexcept nogil:
    """Moves the gap down to a leaf, then fills it with the last entry."""
    cdef uint64_t least = heap[0]
    cdef size_t child, at = 0
    while 2 * at + 2 < count:
        child = 2 * at + 1 + (heap[2 * at + 2] < heap[2 * at + 1])
        heap[at], at = heap[child], child
    sift_up(heap, at, heap[count - 1])
    return least


cdef inline size_t seam_bit(Ends left, Ends right) noexcept nogil:
    return <size_t>left.last * SEAM_CHARACTERS + right.first


cdef inline size_t filter_bit(uint64_t pair) noexcept nogil:
    return pair * GOLDEN >> (64 - FILTER_BITS)


cdef inline uint64_t key_or_absent(uint64_t key, uint64_t is_wanted) noexcept nogil:
    """Without a branch, turn an unwanted key into one that no pair has, whose slot stays cached."""
    return key | (is_wanted - 1)


@cython.final
cdef class Bpe(Model):
    """`merges` are triples of ids."""

    cdef Map merges  # It maps a pair to its rank and the id that it makes.
    # The filter has a bit set for the hash of each pair that merges. Most pairs do not merge, and
    # looking each of them up in `merges` would miss the cache.
    cdef uint8_t filter[1 << (FILTER_BITS - 3)]
    # A seam is the last character of one token and the first of the next. No merge can ever cross
    # a seam that is not in this set of bits, so a word falls into short parts that merge alone.
    cdef uint8_t merged_seams[SEAM_CHARACTERS * SEAM_CHARACTERS >> 3]
    cdef Buffer ends  # It has an `Ends` for each id.
    cdef uint32_t narrow_ids[NARROW_CHARACTERS]
    cdef bint fuses_unknown, prefers_whole, makes_special

    def __cinit__(self, vocab, special, unknown, merges, bint fuses_unknown, bint prefers_whole):
        self.merges, self.ends = Map(), Buffer()
        cdef size_t nbytes = len(special) * sizeof(Ends)
        cdef Ends* ends = <Ends*>memset(self.ends.extend(nbytes), 0, nbytes)
        for token, number in vocab.items():
            if token:
                ends[<size_t>self.checked(number)] = Ends(
                    ord(token[0]) % SEAM_CHARACTERS, ord(token[len(token) - 1]) % SEAM_CHARACTERS
                )
        if "" in vocab:  # An empty token hides the characters on either side of it.
            memset(self.merged_seams, 0xFF, sizeof(self.merged_seams))
        self.fuses_unknown, self.prefers_whole = fuses_unknown, prefers_whole
        cdef Item* item
        cdef size_t bit
        for rank, (left, right, joined) in enumerate(merges):
            item = self.merges.insert(key_of(left, right), rank)
            item.value, item.extra = rank, self.checked(joined)
            bit = filter_bit(item.key)
            self.filter[bit >> 3] |= 1 << (bit & 7)
            self.makes_special |= self.is_special[item.extra]
            bit = seam_bit(ends[<size_t>self.checked(left)], ends[<size_t>self.checked(right)])
            self.merged_seams[bit >> 3] |= 1 << (bit & 7)
        self.narrow_ids = [vocab.get(chr(value), NONE) for value in range(NARROW_CHARACTERS)]

    cdef int encode(self, const uint8_t* word, size_t size, Work work) except -1 nogil:
        cdef uint32_t whole = token_for(self, word, size) if self.prefers_whole else NONE
        if may_use(self, whole, work):
            return work.ids.push(whole)
        cdef size_t start = work.ids.size
        self.spell(word, size, work)
        cdef uint32_t* ids = <uint32_t*>(work.ids.data + start)
        cdef size_t count = (work.ids.size - start) // sizeof(uint32_t)
        cdef size_t i, end, merged, first = 0, kept = 0
        for end in range(1, count + 1):
            if end < count and self.may_join(ids[end - 1], ids[end]):
                continue
            if end - first <= SHORT_WORD:
                merged = self.merge_short(ids + first, end - first, work)
            else:
                merged = self.merge_long(ids + first, end - first, work)
            for i in range(merged):
                ids[kept + i] = ids[first + i]
            first, kept = end, kept + merged
        work.ids.size = start + kept * sizeof(uint32_t)
        return 0

    cdef inline bint may_join(self, uint32_t left, uint32_t right) noexcept nogil:
        cdef const Ends* ends = <Ends*>self.ends.data
        cdef size_t bit = seam_bit(ends[left], ends[right])
        return self.merged_seams[bit >> 3] >> (bit & 7) & 1

    cdef int spell(self, const uint8_t* word, size_t size, Work work) except -1 nogil:
        cdef const uint8_t* end = word + size
        cdef uint32_t token
        cdef bint after_unknown = False
        while word < end:
            size = char_size(word, end)
            if size <= 2:
                token = self.narrow_ids[code_point(word, size)]
            else:
                token = token_for(self, word, size)
            if may_use(self, token, work):
                work.ids.push(token)
                after_unknown = False
            elif self.add_bytes(word, size, work):
                after_unknown = False
            elif not after_unknown:
                self.add_unknown(word, size, work)
                after_unknown = self.fuses_unknown
            word += size
        return 0

    cdef inline uint64_t merge_of(self, uint32_t left, uint32_t right, Work work) noexcept nogil:
        """Returns `key_of(rank, id)`, where the rank is NONE if there is no such merge."""
        cdef size_t bit = filter_bit(key_of(left, right))
        cdef uint64_t may_merge = self.filter[bit >> 3] >> (bit & 7) & 1
        cdef const Item* item = self.merges.find(key_or_absent(key_of(left, right), may_merge))
        if self.makes_special and not may_use(self, item.extra, work):
            return key_of(NONE, NONE)
        return key_of(item.value, item.extra)

    cdef size_t merge_short(self, uint32_t* ids, size_t count, Work work) noexcept nogil:
        """`count` is from 1 to SHORT_WORD."""
        cdef uint64_t merges[SHORT_WORD]
        cdef uint64_t best = key_of(NONE, NONE)
        cdef size_t i, at
        for i in range(count - 1):
            merges[i] = self.merge_of(ids[i], ids[i + 1], work)
            best = min(best, key_of(first_of(merges[i]), i))
        while first_of(best) != NONE:
            at, count, best = second_of(best), count - 1, key_of(NONE, NONE)
            ids[at] = second_of(merges[at])
            if at:
                merges[at - 1] = self.merge_of(ids[at - 1], ids[at], work)
            if at + 1 < count:
                merges[at + 1] = self.merge_of(ids[at], ids[at + 2], work)
            # One loop closes the gap and finds the next merge.
            for i in range(count - 1):
                merges[i], ids[i + 1] = merges[i + (i >= at)], ids[i + 1 + (i >= at)]
                best = min(best, key_of(first_of(merges[i]), i))
        return count

    cdef size_t merge_long(self, uint32_t* ids, size_t count, Work work) except 0 nogil:
        """The heap holds `key_of(rank, position)` for each pair that may merge."""
        # It starts with fewer than `count` entries. There are fewer than `count` merges, and each
        # takes one entry out and puts at most two in.
        cdef size_t heap_capacity = 2 * count
        cdef uint64_t* heap = <uint64_t*>work.scratch.reserve(
            heap_capacity * sizeof(uint64_t) + count * sizeof(Link)
        )
        cdef Link* links = <Link*>(heap + heap_capacity)
        cdef size_t i, heap_size = 0
        cdef uint64_t entry, merge
        cdef uint32_t at, absorbed
        for i in range(count):
            links[i] = Link(i - 1 if i else NONE, i + 1 if i + 1 < count else NONE)
        for i in range(count):
            heap_size = self.offer(heap, heap_size, ids, links, i, work)
        while heap_size:
            entry = pop_least(heap, heap_size)
            at, heap_size = second_of(entry), heap_size - 1
            absorbed = links[at].after
            if absorbed == NONE:
                continue
            merge = self.merge_of(ids[at], ids[absorbed], work)
            if first_of(merge) != first_of(entry):  # The pair has changed since it was offered.
                continue
            ids[at], links[at].after = second_of(merge), links[absorbed].after
            ids[absorbed] = links[absorbed].after = NONE
            if links[at].after != NONE:
                links[links[at].after].before = at
            heap_size = self.offer(heap, heap_size, ids, links, at, work)
            heap_size = self.offer(heap, heap_size, ids, links, links[at].before, work)
        cdef size_t kept = 0
        for i in range(count):
            ids[kept] = ids[i]
            kept += ids[i] != NONE
        return kept

    cdef inline size_t offer(
        self, uint64_t* heap, size_t heap_size, const uint32_t* ids, const Link* links, uint32_t at,
        Work work,
    ) noexcept nogil:
        if at == NONE or links[at].after == NONE:
            return heap_size
        cdef uint32_t rank = first_of(self.merge_of(ids[at], ids[links[at].after], work))
        if rank == NONE:
            return heap_size
        sift_up(heap, heap_size, key_of(rank, at))
        return heap_size + 1
