"""Turns words into ids. Most words repeat, so a flat cache answers and the model seldom runs."""

cimport cython
from cpython.buffer cimport PyBUF_READ
from cpython.list cimport PyList_GET_ITEM, PyList_New, PyList_SET_ITEM
from cpython.memoryview cimport PyMemoryView_FromMemory
from cpython.ref cimport Py_INCREF
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp, memcpy, memset

from bpecompress._core.base.buffers cimport Arena
from bpecompress._core.base.hints cimport prefetch
from bpecompress.tokenizers.base._containers cimport NONE, Buffer
from bpecompress.tokenizers.base._keys cimport (
    KEY_BYTES, MAX_KEY_SIZE, Key, size_in_key, word_hash, word_key
)
from bpecompress.tokenizers.models._model cimport Model, Work
from bpecompress.tokenizers.base._words cimport Word, Words

END_OF_TEXT = NONE

cdef enum:
    ID_SIZE = 4
    INLINE_IDS = 3  # With the key and the count, these fill half a cache line.
    # The cache has 2**bits entries. It grows fourfold while it is small, and then twofold. At its
    # largest, 32 MiB, it is emptied instead.
    LEAST_BITS = 10
    SMALL_BITS = 18
    MOST_BITS = 20
    MOST_SPILLED = 16 << 20  # The cache is also emptied once `spilled` has this many bytes.
    LONGEST_CACHED = MAX_KEY_SIZE - 1  # Only up to here does a key give a word's exact size.
    MOST_PROBES = 32  # A word that finds no free slot among this many is not cached.
    GROUP = 32  # The entries of this many words are fetched from memory together.
    MOST_SPELLING = 2  # A byte-level model's characters take one or two bytes of UTF-8.


cdef struct Entry:
    Key key  # It is all zeros in a free slot.
    uint32_t count
    # If the ids do not fit here, or the word does not fit in the key, both lie in `spilled`. Then
    # ids[0] is their offset there, and ids[1] is the top half of the word's hash.
    uint32_t ids[INLINE_IDS]


@cython.final
cdef class Encoder:
    """`spelling` has a byte-level model's character for each byte.

    Encoding changes the cache, so `Tokenizer` lends each encoder to one thread at a time.
    """

    cdef Model model
    cdef Work work
    cdef Buffer spelled
    cdef bint is_byte_level
    cdef uint8_t spelling[256][MOST_SPELLING]
    cdef Arena arena
    cdef Entry* entries
    cdef int bits
    cdef size_t used
    cdef Buffer spilled

    def __cinit__(self, Model model not None, str spelling):
        self.model, self.work, self.spelled, self.spilled = model, Work(), Buffer(), Buffer()
        self.is_byte_level = spelling is not None
        cdef size_t value
        cdef bytes character
        for value in range(<size_t>256 * self.is_byte_level):
            character = spelling[value].encode()
            # An ASCII character brings its closing zero along, which marks it as one byte long.
            memcpy(self.spelling[value], <const char*>character, MOST_SPELLING)
        self.resize(LEAST_BITS)

    def encode(self, Words words not None, bint allows_special):
        cdef Buffer ids = Buffer()
        ids.reserve(words.count() * 2 * ID_SIZE)  # Few texts need more than two ids a word.
        self.work.ids, self.work.allows_special = ids, allows_special
        try:
            with nogil:
                self.encode_all(words)
        finally:
            self.work.ids, self.work.scratch, self.spelled = None, Buffer(), Buffer()
        return Ids(ids)

    cdef int encode_all(self, Words words) except -1 nogil:
        cdef const uint8_t* text = words.text.data
        cdef Key keys[GROUP]
        cdef uint64_t hashes[GROUP]
        cdef size_t i, size, count, first = 0
        cdef Word word
        while first < words.count():
            count = min(words.count() - first, <size_t>GROUP)
            for i in range(count):
                word = words.at(first + i)
                if word.start != NONE:
                    size = min(word.end - word.start, <uint32_t>LONGEST_CACHED + 1)
                    keys[i] = word_key(text + word.start, size)
                    hashes[i] = word_hash(keys[i], text + word.start, size)
                    prefetch(self.entries + (hashes[i] >> (64 - self.bits)))
            for i in range(count):
                word = words.at(first + i)
                if word.start == NONE:
                    self.work.ids.push(word.end)
                else:
                    self.look_up(text + word.start, word.end - word.start, keys[i], hashes[i])
            first += count
            if 2 * self.used > <size_t>1 << self.bits or self.spilled.size > MOST_SPILLED:
                self.make_room()
        return 0

    cdef inline int look_up(
        self, const uint8_t* word, size_t size, Key key, uint64_t hashed
    ) except -1 nogil:
        cdef Entry* entry = self.entries + (hashed >> (64 - self.bits))
        cdef Entry* last = entry + MOST_PROBES
        cdef const uint8_t* ids
        while entry.key.high and entry < last:
            if entry.key.low == key.low and entry.key.high == key.high:
                if entry.count <= INLINE_IDS and size <= KEY_BYTES:
                    memcpy(self.work.ids.reserve(sizeof(entry.ids)), entry.ids, sizeof(entry.ids))
                    self.work.ids.size = self.work.ids.size + ID_SIZE * entry.count
                    return 0
                ids = self.spilled.data + entry.ids[0]
                if size <= KEY_BYTES or memcmp(ids + ID_SIZE * entry.count, word, size) == 0:
                    return self.work.ids.append(ids, ID_SIZE * entry.count)
            entry += 1
        return self.run_model(word, size, key, hashed, entry if entry < last else NULL)

    cdef int run_model(
        self, const uint8_t* word, size_t size, Key key, uint64_t hashed, Entry* vacant
    ) except -1 nogil:
        cdef size_t i, length = 0, start = self.work.ids.size
        cdef uint8_t* spelled
        self.work.met_special = False
        if self.is_byte_level:
            spelled = <uint8_t*>self.spelled.reserve(MOST_SPELLING * size)
            for i in range(size):
                memcpy(spelled + length, self.spelling[word[i]], MOST_SPELLING)
                length += 1 + (self.spelling[word[i]][1] != 0)
            self.model.encode(spelled, length, self.work)
        else:
            self.model.encode(word, size, self.work)
        if vacant == NULL or size > LONGEST_CACHED or self.work.met_special:
            return 0
        cdef const uint8_t* ids = self.work.ids.data + start
        cdef size_t nbytes = self.work.ids.size - start
        if nbytes <= sizeof(vacant.ids) and size <= KEY_BYTES:
            memcpy(vacant.ids, ids, sizeof(vacant.ids))
        else:
            vacant.ids[0], vacant.ids[1] = self.spilled.size, hashed >> 32
            self.spilled.append(ids, nbytes)
            self.spilled.append(word, size if size > KEY_BYTES else 0)
        vacant.key, vacant.count = key, nbytes // ID_SIZE
        self.used += 1
        return 0

    cdef int make_room(self) except -1 nogil:
        if self.bits < MOST_BITS and self.spilled.size <= MOST_SPILLED:
            with gil:
                return self.resize(self.bits + (2 if self.bits < SMALL_BITS else 1))
        memset(self.entries, 0, slots_for(self.bits) * sizeof(Entry))
        self.used = self.spilled.size = 0
        return 0

    cdef int resize(self, int bits) except -1:
        cdef Arena arena = Arena()
        cdef Entry* entries = <Entry*>arena.take_table(slots_for(bits) * sizeof(Entry))
        cdef Entry* old
        cdef size_t i, slot
        for i in range(slots_for(self.bits) if self.entries else 0):
            old = &self.entries[i]
            if size_in_key(old.key) > KEY_BYTES:
                slot = old.ids[1] >> (32 - bits)
            else:
                slot = word_hash(old.key, NULL, 0) >> (64 - bits)
            if old.key.high:
                while entries[slot].key.high and slot + 1 < slots_for(bits):
                    slot += 1
                entries[slot] = old[0]
        self.arena, self.entries, self.bits = arena, entries, bits
        return 0


cdef inline size_t slots_for(int bits) noexcept nogil:
    """A search never wraps around: it may pass MOST_PROBES entries, and look at one more."""
    return (<size_t>1 << bits) + MOST_PROBES + 1


@cython.final
cdef class Ids:
    """The ids of one or more texts, each followed by END_OF_TEXT."""

    cdef Buffer ids

    def __cinit__(self, Buffer ids not None):
        self.ids = ids

    def extend(self, array):
        """Append them all to an `array("I")`."""
        cdef size_t size = self.ids.size
        array.frombytes(PyMemoryView_FromMemory(<char*>self.ids.data, size, PyBUF_READ))

    def lists(self, list objects not None):
        """For each text, list the objects that its ids index, which saves making an int for each.

        The items of `objects` are borrowed, so no thread may change that list meanwhile.
        """
        cdef const uint32_t* ids = <uint32_t*>self.ids.data
        cdef size_t i, end, start = 0
        cdef list texts = [], text
        for end in range(self.ids.size // ID_SIZE):
            if ids[end] == NONE:
                text = PyList_New(end - start)
                for i in range(start, end):
                    if ids[i] >= <size_t>len(objects):
                        raise IndexError(ids[i])
                    Py_INCREF(<object>PyList_GET_ITEM(objects, ids[i]))
                    PyList_SET_ITEM(text, i - start, <object>PyList_GET_ITEM(objects, ids[i]))
                texts.append(text)
                start = end + 1
        return texts
