from bpecompress._core.base.scratch cimport Scratch
from bpecompress._core.mixed_codes.character cimport Character
from bpecompress._core.mixed_codes.parse cimport Parse
from bpecompress._core.settings cimport Effort


cdef struct Study:
    Character character
    size_t eager_above  # If its greedy parse is larger, the lane is parsed again at EAGER_COST.


cdef int study(
    Study* found, const Parse* parse, Scratch* scratch, const Effort* level
) except -1 nogil
