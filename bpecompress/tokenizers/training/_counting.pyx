"""Counts distinct words, so that training needs memory for those and not for the corpus."""

from libc.stdint cimport uint64_t
from libc.string cimport memcmp

from bpecompress._core.base.buffers cimport Arena
from bpecompress.tokenizers.base._containers cimport NONE
from bpecompress.tokenizers.base._keys cimport word_hash, word_key
from bpecompress.tokenizers.base._signals cimport heed_signals
from bpecompress.tokenizers.base._utf8 cimport char_size, code_point
from bpecompress.tokenizers.base._words cimport Word


cdef enum:
    CODE_POINTS = 0x110000


cdef class WordCounts:
    """Words are numbered in the order in which they first occur."""

    def __cinit__(self):
        self.words, self.counts, self.numbers = Words(), Buffer(), Map()

    def add(self, Words words not None):
        cdef size_t i
        cdef Word word
        with nogil:
            for i in range(words.count()):
                word = words.at(i)
                if word.start != NONE:
                    self.add_one(words.text.data + word.start, word.end - word.start)

    def characters(self, bint skip_first):
        """The characters of the words, in order. `skip_first` leaves out each word's first."""
        cdef Arena arena = Arena()
        cdef uint8_t* is_seen = <uint8_t*>arena.take_zeroed(CODE_POINTS)
        cdef const uint8_t* text = self.words.text.data
        cdef size_t i, at, size, steps = 0
        cdef Word word
        for i in range(self.words.count()):
            word = self.words.at(i)
            at = word.start
            while at < word.end:
                heed_signals(steps)
                size = char_size(text + at, text + word.end)
                is_seen[code_point(text + at, size)] |= at > word.start or not skip_first
                at, steps = at + size, steps + 1
        return [chr(i) for i in range(<size_t>CODE_POINTS) if is_seen[i]]

    cdef int add_one(self, const uint8_t* text, size_t size) except -1 nogil:
        cdef uint64_t key = word_hash(word_key(text, size), text, size)
        cdef size_t number, count = self.words.count(), start = self.words.text.size
        cdef Word known
        while True:
            number = self.numbers.insert(key, count).value
            if number == count:
                self.words.add(start, start + size)
                self.words.text.append(text, size)
                (<uint64_t*>self.counts.extend(sizeof(uint64_t)))[0] = 1
                return 0
            known = self.words.at(number)
            if known.end - known.start == size and not memcmp(
                self.words.text.data + known.start, text, size
            ):
                (<uint64_t*>self.counts.data)[number] += 1
                return 0
            key += 1  # Two words have the same hash.
