# Finds the substrings that a Unigram model starts from.

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from bpecompress.tokenizers.base._containers cimport NONE, Buffer, Map, key_of
from bpecompress.tokenizers.base._signals cimport heed_signals
from bpecompress.tokenizers.base._utf8 cimport char_size, code_point, starts_character
from bpecompress.tokenizers.base._words cimport Word
from bpecompress.tokenizers.training._counting cimport WordCounts


cdef enum:
    BYTES = 256
    MOST_CHARACTERS = 16
    LONGEST_PIECE = MOST_CHARACTERS * 4  # A character takes up to four bytes.


# A piece is a candidate token. The first 256 are the bytes, and each comes after its prefixes.
cdef struct Piece:
    double weight  # It is a count, or a probability during a step of EM.
    uint32_t prefix  # The longest piece that it starts with, or NONE.
    uint32_t size
    uint32_t place  # One place in the words' text where it occurs.
    float worth  # Pieces with the least are dropped first.


# A shoot is a place whose longest piece may still grow.
cdef struct Shoot:
    uint32_t place
    uint32_t word
    uint32_t grown  # This is the number of its longer piece among this round's, or NONE.


cdef inline Buffer find_seeds(WordCounts counts, uint32_t* longest):
    """List the characters, the strings of them that occur twice, and the longest at each place.

    Strings grow by a character a round, and only those that still repeat go on. A string is worth
    its count times its length, or nothing if it is only ever the start of one longer string.
    """
    cdef Buffer pieces = Buffer(), shoots = Buffer()
    cdef const uint8_t* text = counts.words.text.data
    cdef size_t i, at
    cdef Word word
    # Room for the worst case is made at once, since no signal is heard while a large buffer moves.
    shoots.reserve(counts.words.text.size * sizeof(Shoot))
    pieces.extend(BYTES * sizeof(Piece))
    for i in range(<size_t>BYTES):
        (<Piece*>pieces.data)[i] = Piece(weight=0, prefix=NONE, size=1, place=0, worth=0)
    for i in range(counts.words.count()):
        word = counts.words.at(i)
        for at in range(word.start, word.end):
            heed_signals(at)
            longest[at] = text[at]
            (<Piece*>pieces.data)[text[at]].weight += (<uint64_t*>counts.counts.data)[i]
            if starts_character(text[at]):
                (<Shoot*>shoots.extend(sizeof(Shoot)))[0] = Shoot(at, i, NONE)
    cdef Map numbers
    cdef Buffer grown
    for i in range(<size_t>MOST_CHARACTERS):
        numbers, grown = Map(), Buffer()
        grown.reserve(shoots.size // sizeof(Shoot) * sizeof(Piece))
        with nogil:
            grow(counts, longest, <Piece*>pieces.data, shoots, numbers, grown, i == 0)
            keep_repeated(longest, pieces, shoots, grown, i + 1)
    return pieces


cdef inline int grow(
    WordCounts counts, const uint32_t* longest, const Piece* pieces, Buffer shoots, Map numbers,
    Buffer grown, bint is_first,
) except -1 nogil:
    cdef const uint8_t* text = counts.words.text.data
    cdef size_t i, at, end, size, count = 0
    cdef Shoot* shoot
    for i in range(shoots.size // sizeof(Shoot)):
        heed_signals(i)
        shoot = <Shoot*>shoots.data + i
        at = shoot.place + (0 if is_first else pieces[longest[shoot.place]].size)
        end, shoot.grown = counts.words.at(shoot.word).end, NONE
        if at < end:
            size = char_size(text + at, text + end)
            shoot.grown = numbers.insert(
                key_of(longest[shoot.place], code_point(text + at, size)), count
            ).value
            if shoot.grown == count:
                (<Piece*>grown.extend(sizeof(Piece)))[0] = Piece(
                    weight=0, prefix=longest[shoot.place], size=at + size - shoot.place,
                    place=shoot.place, worth=0,
                )
                count += 1
            (<Piece*>grown.data)[shoot.grown].weight += (<uint64_t*>counts.counts.data)[shoot.word]
    return 0


cdef inline int keep_repeated(
    uint32_t* longest, Buffer pieces, Buffer shoots, Buffer grown, size_t characters
) except -1 nogil:
    """Afterwards, `prefix` in `grown` is each string's own number, or NONE if it was dropped."""
    cdef Piece* piece
    cdef size_t i, kept = 0
    cdef Shoot shoot
    for i in range(grown.size // sizeof(Piece)):
        heed_signals(i)
        piece = <Piece*>grown.data + i
        if piece.weight < 2 and characters > 1:
            piece.prefix = NONE
        elif piece.size > 1:
            if (<Piece*>pieces.data)[piece.prefix].weight == piece.weight and characters > 2:
                (<Piece*>pieces.data)[piece.prefix].worth = 0
            piece.worth = piece.weight * characters
            pieces.append(piece, sizeof(Piece))
            piece.prefix = pieces.size // sizeof(Piece) - 1
    for i in range(shoots.size // sizeof(Shoot)):
        heed_signals(i)
        shoot = (<Shoot*>shoots.data)[i]
        if shoot.grown != NONE and (<Piece*>grown.data)[shoot.grown].prefix != NONE:
            longest[shoot.place] = (<Piece*>grown.data)[shoot.grown].prefix
            (<Shoot*>shoots.data)[kept] = shoot
            kept += 1
    shoots.size = kept * sizeof(Shoot)
    return 0
