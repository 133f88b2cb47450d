"""A shared table in memory, the one that ships with the library, and how a block names either."""

from libc.stdint cimport uint64_t
from libc.string cimport memcmp, memcpy

from bpecompress._core.base.buffers cimport View
from bpecompress._core.base.cursor cimport Reader, open_reader, raise_fault
from bpecompress._core.base.hints cimport HUGE_PAGE
from bpecompress._core.base.scratch cimport Mark, take
from bpecompress._core.coders.table_codes.decoder cimport prepare_decoder
from bpecompress._core.coders.table_codes.encoder cimport prepare_encoder
from bpecompress._core.coders.table_codes.model cimport read_model
from bpecompress._core.settings cimport Level

import os

from bpecompress import _envelope
from bpecompress._errors import (
    BPEError, CorruptDataError, UnsupportedFormatError, WrongTableError
)
from bpecompress._format import SHIPPED_TABLES, hash32


cdef enum:
    SHIPPED_NUMBER = 1


cdef class SharedTable:
    """Many tables only ever decode, so the encoder is prepared when it is first needed."""

    cdef int read_fields(self, fields, size_t origin) except -1:
        """`fields` lie at offset `origin` of the stored table. Any `memory` is kept."""
        cdef View source = View(fields)
        cdef Reader reader = open_reader(source.data, source.size)
        cdef Workspace memory = Workspace() if self.memory is None else self.memory
        cdef Model* model = <Model*>take(&memory.scratch, sizeof(Model))
        read_model(model, &memory.scratch, &reader)
        raise_fault(&reader, origin)
        prepare_decoder(&self.decoder, &memory.scratch, model)
        self.model, self.memory = model, memory
        return 0

    cdef void take_name(self, const uint8_t* name) except *:
        cdef bytes label = label_for(name)
        memcpy(self.label, <const char*>label, LABEL_SIZE)
        self.label_size = LABEL_SIZE

    cdef const Encoder* encoder(self) except NULL:
        cdef Encoder* encoder
        with self.preparing:
            if self.prepared_encoder == NULL:
                encoder = <Encoder*>take(&self.memory.scratch, sizeof(Encoder))
                prepare_encoder(encoder, &self.memory.scratch, self.model)
                self.prepared_encoder = encoder
        return self.prepared_encoder


cdef bytes label_for(const uint8_t* name):
    marked = bytes([name[0] | TRAINED]) + name[1:NAME_SIZE]
    return marked + hash32(marked)[:LABEL_SIZE - NAME_SIZE]


def is_label(bytes start not None):
    """Whether a payload that starts with these 5 bytes names a table."""
    return len(start) == LABEL_SIZE and (start[0] == SHIPPED_NUMBER or start == label_for(start))


def usable_table(table, Level level=None):
    """Return `table` if frames can be read with it, and written at `level` if that is given."""
    if table is None:
        return None
    if not isinstance(table, SharedTable):
        raise TypeError(f"table must be a bpecompress.records.Table, not {type(table).__name__}")
    if (<SharedTable>table).model == NULL:
        raise ValueError("a table from before release 3.0.0 serves only records; train a new one")
    if level is not None and level.wide_codes is None:
        raise ValueError("a table needs a level from 4 to 9: the others keep to Gage's method")
    return table


cdef dict shipped = {}  # By number. Threads that load one at once all get the first.


cdef Workspace in_huge_page():
    """The shipped table nearly fills one, and hundreds of small page faults would slow its load."""
    cdef Workspace memory = Workspace()
    cdef Mark start = memory.scratch.top
    take(&memory.scratch, HUGE_PAGE)
    memory.scratch.top = start
    return memory


cdef SharedTable shipped_table():
    cdef SharedTable table = shipped.get(SHIPPED_NUMBER)
    if table is not None:
        return table
    table, path = SharedTable(), os.path.join(SHIPPED_TABLES, f"{SHIPPED_NUMBER}.table")
    table.memory = in_huge_page()
    try:
        with open(path, "rb") as file:
            table.read_fields(_envelope.unseal("table", memoryview(file.read()))[1:], 0)
    except (OSError, BPEError) as error:
        # Neither kind may pass for a fault in the user's own file.
        raise RuntimeError(f"bpecompress must be installed again: {path}: {error}") from None
    table.label[0], table.label_size = SHIPPED_NUMBER, 1
    return shipped.setdefault(SHIPPED_NUMBER, table)


cdef SharedTable labelled_table(
    const uint8_t* label, size_t size, SharedTable given, size_t origin
):
    """The table that a payload of `size` bytes names. The payload lies at `origin` in the input."""
    if size and label[0] == SHIPPED_NUMBER:
        return shipped_table()
    if size and 0 < label[0] < TRAINED:
        raise UnsupportedFormatError(f"shipped table {label[0]} needs a later bpecompress", origin)
    if size >= LABEL_SIZE and given is not None and memcmp(label, given.label, LABEL_SIZE) == 0:
        return given
    if size < LABEL_SIZE or label[:LABEL_SIZE] != label_for(label):
        raise CorruptDataError("the name of a block's table fails its check", origin)
    raise WrongTableError(
        f"the data needs the table {label[:NAME_SIZE].hex()} that it was compressed with, and "
        + ("none was given" if given is None else f"got the table {given.label[:NAME_SIZE].hex()}")
    )


def check_label(read_at, uint64_t offset, SharedTable given):
    """Raise what the payload at `offset` in the input would raise for its table alone."""
    cdef bytes label = read_at(offset, LABEL_SIZE)
    labelled_table(label, len(label), given, offset)
