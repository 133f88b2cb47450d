"""The encoders' settings, checked once. `settings.pxd` says what each of them does."""

from bpecompress._core.base.limits cimport MAX_BLOCK_SIZE


cdef int require_at_least(dict fields, dict least) except -1:
    for name, value in least.items():
        if fields[name] < value:
            raise ValueError(f"{name} must be at least {value}, not {fields[name]}")
    return 0


cdef class ByteSettings:
    def __cinit__(self, **fields):
        self.effort = {"least_percent": 0, "least_gain": 0, **fields}
        require_at_least(fields, {"chunk_size": STRIPE, "stride": 1, "sample_size": STRIPE})


cdef class WideSettings:
    def __cinit__(self, **fields):
        fields = {"patience": 1000, "parses": 0, "sampling": 1, "resumes": 1, **fields}
        self.effort = fields
        require_at_least(fields, {"step_permille": 1, "least_count": 1, "sampling": 1})


cdef class RepeatSettings:
    def __cinit__(self, **fields):
        self.effort = fields
        require_at_least(fields, {"ways": 1})
        if self.effort.ways > MOST_WAYS:
            raise ValueError(f"ways must be at most {MOST_WAYS}")
        if self.effort.row_bits > MOST_ROW_BITS:
            raise ValueError(f"row_bits must be at most {MOST_ROW_BITS}")


cdef class ColumnSettings:
    def __cinit__(self, **fields):
        self.effort = fields
        require_at_least(fields, {"sampling": 1, "most_sampled": STRIPE})


cdef class TableSettings:
    def __cinit__(self, **fields):
        self.effort = fields
        if not 2 <= self.effort.key_size <= 8:
            raise ValueError("key_size must be from 2 to 8")


cdef class Level:
    """With no settings for wide codes and repeats, it keeps to Gage's method."""

    def __cinit__(
        self, size_t block_size, ByteSettings byte_codes not None, WideSettings wide_codes=None,
        RepeatSettings repeats=None, ColumnSettings columns=None, Level trial=None,
        TableSettings table_codes=None, uint8_t widest_record=255,
    ):
        if not 0 < block_size <= MAX_BLOCK_SIZE:
            raise ValueError(f"block_size must be from 1 byte to 16 MiB, not {block_size}")
        if (wide_codes is None) != (repeats is None):
            raise ValueError("wide_codes and repeats go together")
        if widest_record == 0:
            raise ValueError("widest_record must be at least 1")
        self.effort.widest_record = widest_record
        self.block_size, self.byte_codes = block_size, byte_codes
        self.wide_codes, self.repeats = wide_codes, repeats
        self.effort.byte_codes = &byte_codes.effort
        if wide_codes is not None:
            self.effort.wide_codes, self.effort.repeats = &wide_codes.effort, &repeats.effort
        if columns is not None:
            self.columns, self.effort.columns = columns, &columns.effort
        if table_codes is not None:
            self.table_codes, self.effort.table_codes = table_codes, &table_codes.effort
        if trial is not None:
            if trial.wide_codes is None:
                raise ValueError("a trial must have wide codes")
            self.trial, self.effort.trial = trial, &trial.effort
