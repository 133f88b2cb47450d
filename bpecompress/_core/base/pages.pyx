"""Memory on huge pages, for the content that a reader keeps.

Such content cannot reuse memory that was just freed. On ordinary pages, the page faults would cost
half as much as decoding it.
"""

cimport cython
from cpython.buffer cimport PyBuffer_FillInfo
from cpython.slice cimport PySlice_AdjustIndices, PySlice_Unpack
from libc.stdlib cimport free, malloc
from libc.string cimport memchr

from bpecompress._core.base.hints cimport HUGE_PAGE, prefer_huge_pages
from bpecompress._core.base.scratch cimport CACHE_LINE, round_up


cdef enum:
    # Smaller slabs would lose more to alignment, and in larger ones a plot would keep more alive.
    FULL_SLAB = 3 * HUGE_PAGE


@cython.final
cdef class Slab:
    """Memory that is allocated on first use, and freed with its last plot.

    Slabs start small and double, so that little content does not take a whole huge page.
    """

    cdef readonly size_t size
    cdef size_t used, alignment
    cdef void* allocation

    def __cinit__(self, size_t least_size=0):
        self.alignment = HUGE_PAGE if least_size >= HUGE_PAGE else CACHE_LINE
        self.size = round_up(least_size, self.alignment)

    def take(self, size_t size):
        """The next plot of this slab or, if that has no room, the first of a new one."""
        cdef Slab slab = self
        if size > self.size - self.used:
            slab = Slab(max(size, min(2 * self.size, <size_t>FULL_SLAB)))
        cdef Plot plot = Plot.__new__(Plot)
        plot.slab, plot.offset, plot.size = slab, slab.used, size
        slab.used += round_up(size, CACHE_LINE)
        return plot

    cdef char* start(self) except NULL:
        cdef void* allocation
        with cython.critical_section(self):
            if self.allocation == NULL:
                self.allocation = malloc(self.size + self.alignment)
                if self.allocation == NULL:
                    raise MemoryError
                prefer_huge_pages(self.allocation, self.size + self.alignment)
            allocation = self.allocation
        return <char*>round_up(<size_t>allocation, self.alignment)

    def __dealloc__(self):
        free(self.allocation)


@cython.final
cdef class Plot:
    """A writable part of a slab. Once every byte is written, it can stand in for `bytes`."""

    cdef readonly Slab slab
    cdef size_t offset
    cdef Py_ssize_t size

    def __getbuffer__(self, Py_buffer* view, int flags):
        PyBuffer_FillInfo(view, self, self.data(), self.size, False, flags)

    def __len__(self):
        return self.size

    def __getitem__(self, slice part not None):
        """A copy, as `bytes`. The slice must have no step."""
        cdef Py_ssize_t start
        cdef Py_ssize_t size = self.extent(part, &start)
        return (self.data() + start)[:size]

    def find(self, unsigned char byte, first, stop, /):
        cdef const char* data = self.data()
        cdef Py_ssize_t start
        cdef Py_ssize_t size = self.extent(slice(first, stop), &start)
        cdef const char* found = <const char*>memchr(data + start, byte, size)
        return found - data if found else -1

    cdef char* data(self) except NULL:
        return self.slab.start() + self.offset

    cdef Py_ssize_t extent(self, slice part, Py_ssize_t* start) except -1:
        """Set where the slice starts, and return its size."""
        cdef Py_ssize_t stop, step
        PySlice_Unpack(part, start, &stop, &step)
        return PySlice_AdjustIndices(self.size, start, &stop, 1)
