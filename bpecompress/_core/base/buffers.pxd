from libc.stdint cimport uint8_t


cdef class View:
    cdef Py_buffer buffer
    cdef uint8_t* data
    cdef size_t size


cdef class Arena:
    cdef void** allocations
    cdef size_t count

    cdef void* take(self, size_t nbytes) except NULL
    cdef void* take_zeroed(self, size_t nbytes) except NULL
    cdef void* take_table(self, size_t nbytes) except NULL
    cdef void* keep(self, void* allocation) except NULL
