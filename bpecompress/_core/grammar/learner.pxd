from bpecompress._core.base.scratch cimport Scratch
from bpecompress._core.grammar.grammar cimport Grammar
from bpecompress._core.settings cimport WideEffort


cdef int learn(Grammar* grammar, Scratch* scratch, const WideEffort* effort) except -1 nogil
cdef int add_rules(Grammar* grammar, Scratch* scratch, const WideEffort* effort) except -1 nogil
