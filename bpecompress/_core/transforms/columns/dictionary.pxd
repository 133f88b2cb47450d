# Numbers distinct strings in the order in which they first occur.

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp

from bpecompress._core.base.cursor cimport load64, load_short
from bpecompress._core.base.hints cimport GOLDEN_64
from bpecompress._core.base.logarithms cimport bit_length
from bpecompress._core.base.scratch cimport Scratch, take_zeroed


cdef enum:
    # After this many, a string is taken to be new. That bounds the time, and costs only size.
    MOST_PROBES = 32


cdef struct Word:
    uint64_t hash  # With the size, it tells strings of up to eight bytes apart.
    const uint8_t* text
    uint32_t size
    uint32_t uses


cdef struct Dictionary:
    Word* words  # The user gives it room for all.
    size_t count
    uint32_t* slots  # Each is 0, or a word's number plus one.
    uint32_t bits


cdef inline int open_dictionary(
    Dictionary* dictionary, Scratch* scratch, Word* words, size_t most
) except -1 nogil:
    dictionary.words, dictionary.count, dictionary.bits = words, 0, bit_length(most + most // 2)
    dictionary.slots = <uint32_t*>take_zeroed(scratch, sizeof(uint32_t) << dictionary.bits)
    return 0


cdef inline uint64_t hash_text(const uint8_t* text, size_t size) noexcept nogil:
    """It reads nothing beyond the text. Loads that overlap cover the odd sizes."""
    cdef uint64_t mixed = 0
    cdef size_t i
    if size < 8:
        mixed = load_short(text, size)
    else:
        for i in range((size - 1) // 8):
            mixed = (mixed ^ load64(text + 8 * i)) * GOLDEN_64
            mixed ^= mixed >> 29
        mixed ^= load64(text + size - 8)
    return (mixed ^ mixed >> 31) * GOLDEN_64


cdef inline size_t number_of(
    Dictionary* dictionary, const uint8_t* text, size_t size, uint64_t salt
) noexcept nogil:
    """A new string gets the next number, and must stay where it is.

    Strings with different salts are different.
    """
    cdef uint64_t hash_ = hash_text(text, size) + salt * GOLDEN_64
    cdef size_t _, slot = hash_ >> 64 - dictionary.bits, mask = (<size_t>1 << dictionary.bits) - 1
    cdef Word* word
    for _ in range(<size_t>MOST_PROBES):
        if dictionary.slots[slot] == 0:
            break
        word = dictionary.words + dictionary.slots[slot] - 1
        if word.hash == hash_ and word.size == size and (
            size <= 8 and not salt or memcmp(word.text, text, size) == 0
        ):
            word.uses += 1
            return word - dictionary.words
        slot = slot + 1 & mask
    dictionary.words[dictionary.count] = Word(hash_, text, size, 1)
    dictionary.count += 1
    dictionary.slots[slot] = dictionary.count
    return dictionary.count - 1
