from libc.stdint cimport int64_t

from bpecompress._core.base.logarithms cimport BIT
from bpecompress._core.base.scratch cimport Scratch
from bpecompress._core.coders.mixed_codes.parse cimport Parse
from bpecompress._core.entropy.histogram cimport Histogram
from bpecompress._core.match.candidates cimport Candidate
from bpecompress._core.settings cimport Effort, WideEffort


cdef enum:
    RULES_BYTE_COST = BIT // 2  # Rules do nearly everything. Repeats of about 60 bytes still pay.
    MOST_BYTE_COST = 8 * BIT


# A parse in the making. Each step makes it a whole one that can be written.
cdef struct Parser:
    Parse parse
    int64_t byte_cost  # The BITs that a repeat is taken to save for each byte that it covers.
    int64_t entropy
    bint has_chains  # Of short repeats that keep to one distance.
    WideEffort effort
    const Candidate* candidates
    size_t paths_taken


cdef int take_repeats(Parser* parser, Scratch* scratch, const Effort* level) except -1 nogil
cdef int list_candidates(Parser* parser, Scratch* scratch, const Effort* level) except -1 nogil
cdef int learn_rules(Parser* parser, Scratch* scratch, const Effort* level) except -1 nogil
cdef int take_literals(Parse* parse, Scratch* scratch, const Histogram* uses) except -1 nogil
cdef bint refine(Parser* parser, Scratch* scratch) except -1 nogil
