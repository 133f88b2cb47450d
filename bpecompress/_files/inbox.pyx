"""Gathers short writes, as fast as a buffered file does.

Neither a signal handler nor another thread can run inside a call of this module. So a write is
either held whole or not at all, and that takes no lock.
"""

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

    def hold(self, data):
        self.held += data

    def end(self, uint64_t position):
        """Where the content ends, if the frame writer is at `position`."""
        return max(position, self.offered_end) + len(self.held)

    def offer(self, uint64_t position):
        """The bytes that come next for a frame writer at `position`. Empty if it has them all."""
        if position < self.offered_end:
            return self.offered[len(self.offered) - <Py_ssize_t>(self.offered_end - position):]
        self.offered, self.held = self.held, bytearray()
        self.offered_end = position + len(self.offered)
        return self.offered


def write(file, data, /):
    """Write any buffer, and return its size in bytes."""
    cdef Inbox inbox = file._inbox
    cdef Py_ssize_t start = len(inbox.held), size
    if type(data) is not bytes or start + len(<bytes>data) >= inbox.capacity:
        return file._write_past_inbox(data)
    size = len(<bytes>data)
    PyByteArray_Resize(inbox.held, start + size)
    memcpy(PyByteArray_AS_STRING(inbox.held) + start, <char *>data, size)
    return size
