"""BPE: apply the merges in the order in which they were learned, leftmost first."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from bpecompress.tokenizers._containers cimport GOLDEN, NONE, Item, Map, key_of
from bpecompress.tokenizers._model cimport Model, Work, may_use, token_for
from bpecompress.tokenizers._utf8 cimport char_size, code_point


cdef enum:
    SHORT = 24  # Up to this many symbols, searching for the next merge beats keeping a heap.
    FILTER_BITS = 19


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


cdef inline size_t filter_bit(uint64_t pair) noexcept nogil:
    return pair * GOLDEN >> (64 - FILTER_BITS)


cdef class Bpe(Model):
    """`merges` are triples of ids. `byte_ids` are the fallback for a character with no token."""

    cdef Map merges  # From a pair to its rank and the id that it makes.
    # A bit for each hash of a pair that merges. Most pairs do not, and each would miss the cache.
    cdef uint8_t filter[1 << (FILTER_BITS - 3)]
    cdef uint32_t byte_ids[256]
    cdef uint32_t narrow_ids[0x800]  # Of the characters of one and two bytes.
    cdef bint falls_back, fuses_unknown, prefers_whole, makes_special

    def __cinit__(
        self, vocab, special, unknown, merges, byte_ids, bint fuses_unknown, bint prefers_whole
    ):
        self.merges = Map()
        self.fuses_unknown, self.prefers_whole = fuses_unknown, prefers_whole
        cdef Item* item
        cdef size_t bit
        for rank, (left, right, joined) in enumerate(merges):
            item = self.merges.insert(key_of(left, right), rank)
            item.value, item.extra = rank, self.checked(joined)
            bit = filter_bit(item.key)
            self.filter[bit >> 3] |= 1 << (bit & 7)
            self.makes_special |= self.is_special[item.extra]
        self.falls_back = bool(byte_ids)
        if byte_ids:
            self.byte_ids = [self.checked(number) for number in byte_ids]
        self.narrow_ids = [vocab.get(chr(value), NONE) for value in range(0x800)]

    cdef int encode(self, const uint8_t* word, size_t size, Work work) except -1 nogil:
        cdef uint32_t whole = token_for(self, word, size) if self.prefers_whole else NONE
        if may_use(self, whole, work):
            return work.ids.push(whole)
        cdef size_t start = work.ids.size
        self.spell(word, size, work)
        cdef uint32_t* ids = <uint32_t*>(work.ids.data + start)
        cdef size_t count = (work.ids.size - start) // sizeof(uint32_t)
        if count <= SHORT:
            count = self.merge_short(ids, count, work)
        else:
            count = self.merge_long(ids, count, work)
        work.ids.size = start + count * sizeof(uint32_t)
        return 0

    cdef int spell(self, const uint8_t* word, size_t size, Work work) except -1 nogil:
        cdef const uint8_t* end = word + size
        cdef uint32_t token
        cdef bint after_unknown = False
        cdef size_t i
        while word < end:
            size = char_size(word, end)
            if size <= 2:
                token = self.narrow_ids[code_point(word, size)]
            else:
                token = token_for(self, word, size)
            if may_use(self, token, work):
                work.ids.push(token)
                after_unknown = False
            elif self.falls_back:
                for i in range(size):
                    work.ids.push(self.byte_ids[word[i]])
            elif not after_unknown:
                self.add_unknown(word, size, work)
                after_unknown = self.fuses_unknown
            word += size
        return 0

    cdef inline uint64_t merge_of(self, uint32_t left, uint32_t right, Work work) noexcept nogil:
        """The rank above the id. The rank is NONE if there is no such merge."""
        cdef size_t bit = filter_bit(key_of(left, right))
        cdef uint64_t may_merge = self.filter[bit >> 3] >> (bit & 7) & 1
        cdef const Item* item = self.merges.find(key_of(left, right) | (may_merge - 1))
        if self.makes_special and not may_use(self, item.extra, work):
            return key_of(NONE, NONE)
        return key_of(item.value, item.extra)

    cdef size_t merge_short(self, uint32_t* ids, size_t count, Work work) noexcept nogil:
        cdef uint64_t merges[SHORT]
        cdef uint64_t best
        cdef size_t i, at
        for i in range(1, count):
            merges[i - 1] = self.merge_of(ids[i - 1], ids[i], work)
        while count > 1:
            best = key_of(NONE, NONE)
            for i in range(count - 1):
                best = min(best, key_of(merges[i] >> 32, i))
            if best >> 32 == NONE:
                break
            at, count = <uint32_t>best, count - 1
            ids[at] = <uint32_t>merges[at]
            for i in range(at + 1, count):
                ids[i], merges[i - 1] = ids[i + 1], merges[i]
            if at:
                merges[at - 1] = self.merge_of(ids[at - 1], ids[at], work)
            if at + 1 < count:
                merges[at] = self.merge_of(ids[at], ids[at + 1], work)
        return count

    cdef size_t merge_long(self, uint32_t* ids, size_t count, Work work) except 0 nogil:
        """The heap holds ranks above positions. Each merge takes one out and puts up to two in."""
        cdef uint64_t* heap = <uint64_t*>work.scratch.reserve(count * (16 + sizeof(Link)))
        cdef Link* links = <Link*>(heap + 2 * count)
        cdef size_t i, held = 0
        cdef uint64_t entry, merge
        cdef uint32_t at, gone
        for i in range(count):
            links[i] = Link(i - 1 if i else NONE, i + 1 if i + 1 < count else NONE)
        for i in range(count):
            held = self.offer(heap, held, ids, links, i, work)
        while held:
            entry = pop_least(heap, held)
            at, held = <uint32_t>entry, held - 1
            gone = links[at].after
            if gone == NONE:
                continue
            merge = self.merge_of(ids[at], ids[gone], work)
            if merge >> 32 != entry >> 32:
                continue
            ids[at], links[at].after = <uint32_t>merge, links[gone].after
            ids[gone] = links[gone].after = NONE
            if links[at].after != NONE:
                links[links[at].after].before = at
            held = self.offer(heap, held, ids, links, at, work)
            held = self.offer(heap, held, ids, links, links[at].before, work)
        for i in range(count):
            ids[held] = ids[i]
            held += ids[i] != NONE
        return held

    cdef inline size_t offer(
        self, uint64_t* heap, size_t held, const uint32_t* ids, const Link* links, uint32_t at,
        Work work,
    ) noexcept nogil:
        if at == NONE or links[at].after == NONE:
            return held
        cdef uint32_t rank = self.merge_of(ids[at], ids[links[at].after], work) >> 32
        if rank == NONE:
            return held
        sift_up(heap, held, key_of(rank, at))
        return held + 1
