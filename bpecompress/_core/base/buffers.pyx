"""Python's buffers as the kernels see them, and memory that lives as long as an object."""

from cpython.buffer cimport (
    PyBUF_SIMPLE, PyBUF_WRITABLE, PyBuffer_FillInfo, PyBuffer_Release, PyObject_GetBuffer
)
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from libc.stdlib cimport calloc, free, malloc, realloc
from libc.string cimport memcpy, memset

from bpecompress._core.base.hints cimport HUGE_PAGE, prefer_huge_pages
from bpecompress._core.base.scratch cimport CACHE_LINE, round_up


cdef class View:
    """The bytes of a contiguous buffer, pinned for as long as the view lives."""

    def __cinit__(self, source, bint writable=False):
        PyObject_GetBuffer(source, &self.buffer, PyBUF_WRITABLE if writable else PyBUF_SIMPLE)
        self.data = <uint8_t*>self.buffer.buf
        self.size = self.buffer.len

    def __dealloc__(self):
        PyBuffer_Release(&self.buffer)


cdef class Arena:
    """Allocations that are freed together."""

    cdef void* take(self, size_t nbytes) except NULL:
        cdef void* allocation = self.keep(malloc(nbytes or 1))
        prefer_huge_pages(allocation, nbytes)
        return allocation

    cdef void* take_zeroed(self, size_t nbytes) except NULL:
        cdef void* allocation = self.keep(calloc(nbytes or 1, 1))
        prefer_huge_pages(allocation, nbytes)
        return allocation

    cdef void* take_table(self, size_t nbytes) except NULL:
        """Zeroed memory for random access, aligned to a cache line or, if large, a huge page."""
        cdef size_t unit = HUGE_PAGE if nbytes >= HUGE_PAGE // 2 else CACHE_LINE
        nbytes = round_up(nbytes, unit)
        cdef void* table = <void*>round_up(<size_t>self.keep(malloc(nbytes + unit)), unit)
        prefer_huge_pages(table, nbytes)
        with nogil:
            return memset(table, 0, nbytes)

    cdef void* keep(self, void* allocation) except NULL:
        if allocation == NULL:
            raise MemoryError
        cdef void** grown = <void**>realloc(self.allocations, (self.count + 1) * sizeof(void*))
        if grown == NULL:
            free(allocation)
            raise MemoryError
        self.allocations = grown
        self.allocations[self.count] = allocation
        self.count += 1
        return allocation

    def __dealloc__(self):
        cdef size_t i
        for i in range(self.count):
            free(self.allocations[i])
        free(self.allocations)


cdef class BlankBytes:
    """A writable buffer over a new `bytes` object, whose pages stay untouched until written.

    `value` may be handed on only after every byte has been written.
    """

    cdef readonly bytes value

    def __cinit__(self, Py_ssize_t size):
        self.value = PyBytes_FromStringAndSize(NULL, size)
        prefer_huge_pages(PyBytes_AS_STRING(self.value), size)

    def __getbuffer__(self, Py_buffer* view, int flags):
        PyBuffer_FillInfo(view, self, PyBytes_AS_STRING(self.value), len(self.value), False, flags)


def copy_into(out, source):
    """Fill the start of `out` from the start of `source`, without the GIL. Returns the count."""
    cdef View target = View(out, writable=True), origin = View(source)
    cdef size_t size = min(target.size, origin.size)
    with nogil:
        memcpy(target.data, origin.data, size)
    return size
