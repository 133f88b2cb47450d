"""The encoders' settings, checked once. `settings.pxd` says what each of them does."""

from bpecompress._core.base.limits cimport MAX_BLOCK_SIZE


cdef int require_at_least(dict fields, dict least) except -1:
    for name, value in least.items():
        if fields[name] < value:
            raise ValueError(f"{name} must be at least {value}, not {fields[name]}")
    return 0


cdef class ByteSettings:
    def __cinit__(self, **fields):
        self.effort = {"least_percent": 0, **fields}
        require_at_least(fields, {"chunk_size": STRIPE, "stride": 1, "sample_size": STRIPE})


cdef class WideSettings:
    def __cinit__(self, **fields):
        self.effort = {"parses": 0, "split_up_to": 0, **fields}
        require_at_least(fields, {"step_permille": 1, "least_count": 1})


cdef class Level:
    def __cinit__(
        self, size_t block_size, ByteSettings byte_codes not None, WideSettings wide_codes=None
    ):
        if not 0 < block_size <= MAX_BLOCK_SIZE:
            raise ValueError(f"block_size must be from 1 byte to 16 MiB, not {block_size}")
        self.block_size, self.byte_codes, self.wide_codes = block_size, byte_codes, wide_codes
        self.effort.byte_codes = &byte_codes.effort
        self.effort.wide_codes = NULL if wide_codes is None else &wide_codes.effort
