from libc.stdlib cimport atoi, getenv


cdef inline int P(const char* name, int default) noexcept nogil:
    return atoi(getenv(name)) if getenv(name) else default
