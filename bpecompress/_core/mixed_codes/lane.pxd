from bpecompress._core.base.scratch cimport Scratch
from bpecompress._core.mixed_codes.character cimport Character
from bpecompress._core.mixed_codes.parse cimport Parse
from bpecompress._core.mixed_codes.refinement cimport Refinement
from bpecompress._core.settings cimport Effort, RepeatEffort, WideEffort


cdef int take_repeats(
    Parse* parse, Scratch* scratch, const RepeatEffort* effort, size_t byte_cost, bint are_rare
) except -1 nogil
cdef int learn_gaps(
    Parse* parse, Scratch* scratch, const WideEffort* full, const Character* character
) except -1 nogil
cdef bint parse_lane(
    Parse* parse, Scratch* scratch, const Effort* level, Character character, Refinement* refinement
) except -1 nogil
