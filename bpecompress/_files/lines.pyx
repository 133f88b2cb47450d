"""The step that a file takes for each line. In Python it would halve the speed of reading."""

cimport cython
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
    cdef bytes block
    cdef Py_ssize_t at
    cdef const char* start
    cdef const char* end
    with file._lock:
        reader = file._reader or file._reading()
        block, at = reader._current, reader._at
        if at < len(block):
            start = <const char*>block + at
            end = <const char*>memchr(start, ord("\n"), len(block) - at)
            if end:
                reader._at = at + (end + 1 - start)
                return start[:end + 1 - start]
        if line := reader.readline(-1):
            return line
    raise StopIteration
