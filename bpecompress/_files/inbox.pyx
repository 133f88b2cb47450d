"""Gathers short writes, as fast as a buffered file does.

Neither a signal handler nor another thread can come between the steps of a call of this module,
so a write is held whole or not at all. The critical sections stand in where there is no GIL.
"""

cimport cython
from cpython.bytearray cimport PyByteArray_AS_STRING, PyByteArray_Resize
from libc.stdint cimport uint64_t
from libc.string cimport memcpy


cdef class Inbox:
    """Content that was accepted, and that the frame writer has not taken yet."""

    cdef public Py_ssize_t capacity  # With 0, every write takes the long way.
    cdef bytearray held
    cdef bytearray offered  # It comes before `held`, and the frame writer may have part of it.
    cdef uint64_t offered_end  # As a position in the content.

    def __cinit__(self, Py_ssize_t capacity):
        self.capacity, self.held, self.offered = capacity, bytearray(), bytearray()

    @cython.critical_section
    def hold(self, data):
        self.held += data

    @cython.critical_section
    def end(self, uint64_t position):
        """Where the content ends, if the frame writer is at `position`."""
        return max(position, self.offered_end) + len(self.held)

    @cython.critical_section
    def offer(self, uint64_t position):
        """The bytes that come next for a frame writer at `position`. Empty if it has them all."""
        if position < self.offered_end:
            return self.offered[len(self.offered) - <Py_ssize_t>(self.offered_end - position):]
        self.offered, self.held = self.held, bytearray()
        self.offered_end = position + len(self.offered)
        return self.offered


@cython.binding(True)  # It serves as a method of `BPEFile`.
def write(file, data, /):
    """Write any buffer, and return its size in bytes."""
    cdef Inbox inbox = file._inbox
    cdef Py_ssize_t start, size
    if type(data) is bytes:
        with cython.critical_section(inbox):
            start, size = len(inbox.held), len(<bytes>data)
            if start + size < inbox.capacity:
                PyByteArray_Resize(inbox.held, start + size)
                memcpy(PyByteArray_AS_STRING(inbox.held) + start, <char *>data, size)
                return size
    return file._write_past_inbox(data)
