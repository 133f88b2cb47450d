"""Unigram: the most probable way to spell a word, by Viterbi's algorithm."""

from libc.stdint cimport uint8_t, uint32_t

from bpecompress.tokenizers.base._containers cimport NONE, Buffer, Item
from bpecompress.tokenizers.models._model cimport ROOT, Model, Work, may_use, step
from bpecompress.tokenizers.base._utf8 cimport char_size


cdef enum:
    UNKNOWN_PENALTY = 10  # An unknown character scores this far below the rarest token.


# The best way to reach a position: its score, and its last token.
cdef struct Path:
    double score
    uint32_t token
    uint32_t start  # It is NONE until the position is reached.


cdef inline void offer(Path* path, double score, uint32_t token, size_t start) noexcept nogil:
    # Starts come from left to right, and only a better score replaces: that decides ties.
    if path.start == NONE or score > path.score:
        path[0] = Path(score, token, start)


cdef class Unigram(Model):
    cdef Buffer scores
    cdef double unknown_score

    def __cinit__(self, vocab, special, unknown, list scores not None):
        self.scores, self.unknown_score = Buffer(), min(scores, default=0) - UNKNOWN_PENALTY
        cdef double score
        for score in scores + [0] * (len(special) - len(scores)):
            self.scores.append(&score, sizeof(score))

    cdef int encode(self, const uint8_t* word, size_t size, Work work) except -1 nogil:
        cdef Path* paths = <Path*>work.scratch.reserve((size + 1) * sizeof(Path))
        cdef const double* scores = <double*>self.scores.data
        cdef size_t i, next_start, start = 0
        cdef const Item* edge
        cdef uint32_t node
        cdef bint is_known
        for i in range(size + 1):
            paths[i] = Path(0, NONE, NONE)
        while start < size:
            node, is_known = ROOT, False
            next_start = start + char_size(word + start, word + size)
            for i in range(start, size):
                edge = step(self, node, word[i])
                node = edge.value
                if node == NONE:
                    break
                if may_use(self, edge.extra, work):
                    offer(&paths[i + 1], scores[edge.extra] + paths[start].score, edge.extra, start)
                    is_known |= i + 1 == next_start
            if not is_known:
                offer(
                    &paths[next_start], self.unknown_score + paths[start].score, self.unknown, start
                )
            start = next_start

        cdef size_t first = work.ids.size
        cdef size_t before
        while size:
            start = paths[size].start
            if paths[size].token != self.unknown:
                work.ids.push(paths[size].token)
            else:
                while start and paths[start].token == self.unknown:  # Neighbouring unknowns fuse.
                    start = paths[start].start
                before = work.ids.size
                if self.add_bytes(word + start, size - start, work):
                    reverse(<uint32_t*>(work.ids.data + before), size - start)
                else:
                    self.add_unknown(word + start, size - start, work)
            size = start
        reverse(<uint32_t*>(work.ids.data + first), (work.ids.size - first) // sizeof(uint32_t))
        return 0


cdef inline void reverse(uint32_t* ids, size_t count) noexcept nogil:
    cdef size_t i
    for i in range(count // 2):
        ids[i], ids[count - 1 - i] = ids[count - 1 - i], ids[i]
