"""Every way to spell a corpus's words in a set of pieces: what Unigram training works on.

The pieces that start at a place are its longest and that piece's prefixes, so the whole lattice is
one number for each byte.
"""

cimport cython
from libc.math cimport INFINITY, frexp, ldexp, log
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from bpecompress._core.base.buffers cimport Arena
from bpecompress.tokenizers.base._containers cimport NONE, Buffer
from bpecompress.tokenizers.base._signals cimport heed_signals
from bpecompress.tokenizers.base._utf8 cimport char_size
from bpecompress.tokenizers.base._words cimport Word
from bpecompress.tokenizers.training._counting cimport WordCounts
from bpecompress.tokenizers.training._seeds cimport BYTES, LONGEST_PIECE, Piece, find_seeds


# These are C literals, so that the loops need not load them from memory.
cdef extern from *:
    const double LEAST_COUNT "0.1"  # Every piece keeps a probability, so every word can be spelled.
    const double LEAST_WORTH "1e-9"  # A worth of zero is kept for pieces that must be dropped.
    const double RESCALE_BELOW "1e-100"  # A long word's probability is rescaled before underflow.
    const double NEGLIGIBLE "1e-200"  # A place that is reached this seldom adds to no count.


# Each place in a word has a cell. The rest of the word has the probability `rest * 2**exponent`.
cdef struct Cell:
    double rest
    double passing  # The expected number of the word's occurrences in which a piece starts here.
    int exponent


# The pieces that stay are those that rank above `rank`, and the first `ties` that equal it.
cdef struct Cutoff:
    uint32_t rank
    size_t ties


cdef inline uint32_t rank_of(const Piece* piece) noexcept nogil:
    """A worth is never negative, so its bits sort as it does."""
    cdef uint32_t bits
    memcpy(&bits, &piece.worth, sizeof(bits))
    return bits


@cython.final
cdef class Lattice:
    cdef WordCounts counts
    cdef Arena arena
    cdef uint32_t* longest
    cdef Buffer seeds, cells
    cdef Piece* pieces  # It points into `seeds`.
    cdef readonly size_t size
    cdef double total  # The weights are counts, and this is their sum.

    def __cinit__(self, WordCounts counts not None):
        self.counts, self.arena, self.cells = counts, Arena(), Buffer()
        self.longest = <uint32_t*>self.arena.take(counts.words.text.size * sizeof(uint32_t))
        self.seeds = find_seeds(counts, self.longest)
        self.pieces, self.size = <Piece*>self.seeds.data, self.seeds.size // sizeof(Piece)

    def estimate(self):
        """One step of EM: each piece's weight becomes its expected count under the old weights."""
        cdef Arena arena = Arena()
        cdef double* expected = <double*>arena.take_zeroed(self.size * sizeof(double))
        cdef double total = 0
        cdef size_t i
        with nogil:
            for i in range(self.size):
                self.pieces[i].weight = max(self.pieces[i].weight, LEAST_COUNT)
                total += self.pieces[i].weight
            for i in range(self.size):
                self.pieces[i].weight /= total
            for i in range(self.counts.words.count()):
                self.expect(
                    self.counts.words.at(i), (<uint64_t*>self.counts.counts.data)[i], expected
                )
            self.total = 0
            for i in range(self.size):
                self.pieces[i].weight = max(expected[i], LEAST_COUNT)
                self.total += self.pieces[i].weight

    cdef int expect(self, Word word, double count, double* expected) except -1 nogil:
        cdef size_t at, size = word.end - word.start
        cdef Cell* cells = <Cell*>self.cells.reserve((size + 1) * sizeof(Cell))
        cdef const uint32_t* longest = self.longest + word.start
        cdef const Piece* pieces = self.pieces
        cdef Cell* end
        cdef Cell here
        cdef uint32_t piece
        cdef double share, each
        cdef int shift
        cells[size] = Cell(1, 0, 0)
        for at in reversed(range(size)):
            heed_signals(word.start + at)
            piece = longest[at]
            here = Cell(0, 0, cells[at + pieces[piece].size].exponent)
            while piece != NONE:
                end = &cells[at + pieces[piece].size]
                if end.exponent > here.exponent:
                    here = Cell(ldexp(here.rest, here.exponent - end.exponent), 0, end.exponent)
                here.rest += pieces[piece].weight * rest_at(end, here.exponent)
                piece = pieces[piece].prefix
            if here.rest < RESCALE_BELOW:
                here.rest = frexp(here.rest, &shift)
                here.exponent += shift
            cells[at] = here
        cells[0].passing = count
        for at in range(size):
            heed_signals(word.start + at)
            piece, each = longest[at], cells[at].passing / cells[at].rest
            while piece != NONE and each > NEGLIGIBLE:
                end = &cells[at + pieces[piece].size]
                share = each * pieces[piece].weight * rest_at(end, cells[at].exponent)
                expected[piece] += share
                end.passing += share
                piece = pieces[piece].prefix
        return 0

    def appraise(self):
        """Set each piece's worth to the log-likelihood that would be lost without it."""
        cdef size_t i
        with nogil:
            for i in range(<size_t>BYTES, self.size):
                heed_signals(i)
                self.pieces[i].worth = max(self.loss_without(i), LEAST_WORTH)

    cdef double loss_without(self, uint32_t removed) noexcept nogil:
        """Its uses go to the pieces of its best other spelling, which become that much likelier."""
        cdef double best[LONGEST_PIECE + 1]
        cdef const Piece* pieces = self.pieces
        cdef Piece whole = pieces[removed]
        cdef size_t at
        cdef uint32_t piece
        best[whole.size] = 0
        for at in reversed(range(whole.size)):
            piece, best[at] = self.longest[whole.place + at], -INFINITY
            while piece != NONE:
                if at + pieces[piece].size <= whole.size and piece != removed:
                    best[at] = max(
                        best[at],
                        log((pieces[piece].weight + whole.weight) / self.total)
                        + best[at + pieces[piece].size],
                    )
                piece = pieces[piece].prefix
        return self.uses_elsewhere(whole) * (log(whole.weight / self.total) - best[0])

    cdef double uses_elsewhere(self, Piece piece) noexcept nogil:
        """A string is a seed because it happened to repeat here, so other text has it less often.

        One use is taken off for that. Characters are seeds in any case, and keep their counts.
        """
        cdef const uint8_t* text = self.counts.words.text.data + piece.place
        if char_size(text, text + piece.size) == piece.size:
            return piece.weight
        return max(piece.weight - 1, piece.weight / 100)

    def keep(self, size_t count, reserved):
        """Keep the bytes and the pieces of most worth, `count` in all, but none in `reserved`."""
        cdef Arena arena = Arena()
        cdef uint32_t* renumbered = <uint32_t*>arena.take(self.size * sizeof(uint32_t))
        cdef size_t i, kept = BYTES
        cdef uint32_t rank
        cdef Piece piece
        for i in range(<size_t>BYTES, self.size if reserved else 0):
            heed_signals(i)
            if self.spelling(i) in reserved:
                self.pieces[i].worth = 0
        cdef Cutoff cutoff = self.cutoff(min(count, self.size) - BYTES)
        with nogil:
            for i in range(<size_t>BYTES):
                renumbered[i] = i
            for i in range(<size_t>BYTES, self.size):
                heed_signals(i)
                piece = self.pieces[i]
                renumbered[i] = piece.prefix = renumbered[piece.prefix]
                rank = rank_of(&piece)
                if rank and (rank > cutoff.rank or (rank == cutoff.rank and cutoff.ties)):
                    cutoff.ties -= rank == cutoff.rank
                    self.pieces[kept], renumbered[i] = piece, kept
                    kept += 1
            self.size = kept
            for i in range(self.counts.words.text.size):
                heed_signals(i)
                self.longest[i] = renumbered[self.longest[i]]

    cdef Cutoff cutoff(self, size_t count) except *:
        """Find what keeps `count` pieces besides the bytes, a byte of the rank at a time."""
        cdef size_t tally[256]
        cdef size_t i, digit
        cdef uint64_t found = 0, leading
        cdef int shift
        for shift in range(24, -1, -8):
            memset(tally, 0, sizeof(tally))
            for i in range(<size_t>BYTES, self.size):
                heed_signals(i)
                leading = rank_of(&self.pieces[i]) >> shift
                tally[leading & 255] += leading >> 8 == found
            digit = 255
            while tally[digit] < count:
                count -= tally[digit]
                digit -= 1
            found = found << 8 | digit
        return Cutoff(found, count)

    def scores(self):
        """Each piece with the logarithm of its probability."""
        return [
            (self.spelling(i), log(self.pieces[i].weight / self.total)) for i in range(self.size)
        ]

    cdef bytes spelling(self, size_t number):
        cdef Piece piece = self.pieces[number]
        cdef char* text = <char*>self.counts.words.text.data
        return bytes([number]) if number < BYTES else text[piece.place:piece.place + piece.size]


cdef inline double rest_at(const Cell* cell, int exponent) noexcept nogil:
    return cell.rest if cell.exponent == exponent else ldexp(cell.rest, cell.exponent - exponent)
