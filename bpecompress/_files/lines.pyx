"""The step that a file takes for each line. In Python it would halve the speed of reading."""

cimport cython
from cpython.buffer cimport PyBUF_SIMPLE, PyBuffer_Release, PyObject_GetBuffer
from libc.string cimport memchr

import io
import operator

cdef object read_line = io.TextIOWrapper.readline


@cython.binding(True)  # It serves as a method of the text file.
def readline(file, size=-1, /):
    """Read a line of at most `size` characters, or else within the output limit."""
    if size is not None and operator.index(size) >= 0:
        return read_line(file, size)
    return whole_line(file)


@cython.binding(True)  # It serves as a method of the text file.
def next_line(file, /):
    if line := whole_line(file):
        return line
    raise StopIteration


cdef str whole_line(file):
    too_long = file._too_long
    cdef str line = read_line(file, too_long)
    return line if len(line) < <Py_ssize_t>too_long else file._finish_long_line(line)


@cython.binding(True)  # It serves as a method of `BPEFile`.
def next_binary_line(file, /):
    cdef Py_ssize_t at
    with file._lock:
        reader = file._reader or file._reading()
        at = reader._at
        if line := line_within(reader._current, at):
            reader._at = at + len(line)
            return line
        if line := reader.readline(-1):
            return line
    raise StopIteration


cdef bytes line_within(block, Py_ssize_t at):
    """The line that starts at `at`, or nothing if it does not end in this block."""
    cdef Py_buffer view
    cdef const char* start
    cdef const char* end
    PyObject_GetBuffer(block, &view, PyBUF_SIMPLE)
    try:
        if at >= view.len:
            return b""
        start = <const char*>view.buf + at
        end = <const char*>memchr(start, ord("\n"), view.len - at)
        return start[:end + 1 - start] if end else b""
    finally:
        PyBuffer_Release(&view)
