from bpecompress._core.base.scratch cimport Scratch
from bpecompress._core.mixed_codes.parse cimport Parse
from bpecompress._core.mixed_codes.refinement cimport Refinement
from bpecompress._core.settings cimport Effort


cdef bint parse_lane(
    Parse* parse, Scratch* scratch, const Effort* level, Refinement* refinement
) except -1 nogil
