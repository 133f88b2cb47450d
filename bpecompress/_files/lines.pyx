"""The step that a text file takes for each line. In Python it would halve the speed of reading."""

cimport cython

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
