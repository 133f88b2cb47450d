"""Packs and unpacks one record under a table."""

from cpython.bytes cimport (
    PyBytes_AS_STRING, PyBytes_CheckExact, PyBytes_FromStringAndSize, PyBytes_GET_SIZE
)
from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdint cimport int64_t, uint16_t, uint64_t

from bpecompress._core.base.bits cimport WRITER_SLACK, BitWriter, end_with_ones, put_bits
from bpecompress._core.base.buffers cimport Arena, View
from bpecompress._core.base.cursor cimport Reader, fail, open_reader, parse_varint, raise_fault
from bpecompress._core.base.limits cimport LITERALS
from bpecompress._core.base.scratch cimport (
    Scratch, Workspace, borrow_workspace, return_workspace, take
)
from bpecompress._core.coders.table_codes.format cimport MAX_SHARED_SPELLED, MAX_SHARED_SYMBOL
from bpecompress._core.coders.table_codes.tokens cimport Encoder
from bpecompress._core.entropy.class_codes cimport CLASS_BITS, CLASSES, MAX_CODE_BITS
from bpecompress._core.grammar.expansion cimport Span, span_of
from bpecompress._core.grammar.matcher cimport UNUSABLE, build_matcher, parse
from bpecompress._core.grammar.spelling cimport POOL_SLACK
from bpecompress._core.grammar.table_reader cimport read_table
from bpecompress._core.settings cimport TableEffort
from bpecompress.records._check cimport CHECK_SIZE, append_check, key_of, passes_check
from bpecompress.records._packing cimport unpack_record
from bpecompress.records._tokens cimport pack_in_tokens, unpack_tokens

from bpecompress._arguments import as_bytes
from bpecompress._errors import CorruptDataError, OutputLimitError
from bpecompress._format import u32

cdef str DAMAGED = "a record is damaged, or was packed under another table"


cdef enum:
    PARSE_RUN = 1 << 14  # A longer record is parsed in parts, which costs a code or so for each.


cdef class Codec(SharedTable):
    def __init__(
        self, fields, origin, checksum=0, *, bint is_checked=False, TableSettings effort=None
    ):
        """`fields` lie at offset `origin` of a stored table that has this `checksum`.

        With an `effort` they are those of a version 3 table, and without one only its rules.
        """
        if self.memory is not None:
            raise TypeError("a table cannot be changed")
        self.is_checked, self.key, self.settings = is_checked, key_of(checksum), effort
        if effort is None:
            self.read_rules(fields, origin)
        else:
            self.read_fields(fields, origin)
            self.take_name(u32(checksum))

    cdef int read_rules(self, fields, size_t origin) except -1:
        cdef View source = View(fields)
        cdef Reader reader = open_reader(source.data, source.size)
        cdef Workspace memory = Workspace()
        cdef WideTable wide
        cdef size_t rank, symbol, literals = 0
        read_table(&wide, &memory.scratch, &reader, MAX_SHARED_SYMBOL, MAX_SHARED_SPELLED)
        raise_fault(&reader, origin)
        cdef Span* spans = <Span*>take(&memory.scratch, wide.rank_count * sizeof(Span))
        for rank in range(wide.rank_count):
            symbol = wide.symbols[rank]
            spans[rank] = span_of(&wide.spellings, symbol)
            literals += symbol < LITERALS and wide.spellings.pool[symbol] == symbol
        if literals < LITERALS or wide.classes.counts[CLASSES - 1] < LEAST_IN_LAST_CLASS:
            fail(&reader, "a table lacks a code for some byte, or its last class is too small")
        if reader.next != reader.end:
            fail(&reader, "bytes follow a table")
        raise_fault(&reader, origin)
        self.book.spans, self.book.pool = spans, wide.spellings.pool
        self.book.classes, self.table, self.memory = wide.classes, wide, memory
        return 0

    def compress(self, record, /):
        """Pack any bytes. Only this same table can unpack the result."""
        cdef View source = View(record if PyBytes_CheckExact(record) else as_bytes(record))
        if source.size > MAX_RECORD:
            raise ValueError("a record may have at most 1 GiB; use bpecompress.compress")
        if self.model:
            return self.compress_in_tokens(source.data, source.size)
        with self.preparing:
            if self.codes == NULL:
                self.prepare_to_compress()
        cdef Arena arena = Arena()
        cdef uint8_t* out = <uint8_t*>arena.take(
            (source.size * MAX_CODE_BITS + 7) // 8 + CHECK_SIZE + WRITER_SLACK
        )
        cdef uint8_t* end
        if source.size < ON_STACK:
            end = pack(self, source.data, source.size, out)
        else:
            with nogil:
                end = pack(self, source.data, source.size, out)
        return PyBytes_FromStringAndSize(<char*>out, end - out)

    def decompress(self, packed, /):
        """Unpack a record. One that fails its check raises `CorruptDataError`."""
        if not PyBytes_CheckExact(packed):  # A copy cannot change between the check and its use.
            return self.decompress(bytes(as_bytes(packed)))
        cdef const uint8_t* codes = <uint8_t*>PyBytes_AS_STRING(packed)
        cdef size_t size = PyBytes_GET_SIZE(packed)
        if self.is_checked:
            if not passes_check(self.key, codes, size):
                raise CorruptDataError(DAMAGED, 0)
            size -= CHECK_SIZE
        if self.model == NULL:
            return expand(&self.book, codes, size, False)
        record = unpack_tokens(&self.decoder, codes, size)
        if record is None:
            raise CorruptDataError(DAMAGED, 0)
        return record

    cdef bytes compress_in_tokens(self, const uint8_t* raw, size_t size):
        cdef const Encoder* encoder = self.encoder()
        cdef const TableEffort* effort = &self.settings.effort
        cdef Workspace workspace = borrow_workspace()
        cdef uint8_t* out
        cdef uint8_t* end
        if size < ON_STACK:
            out = pack_in_tokens(&workspace.scratch, encoder, effort, raw, size, &end)
        else:
            with nogil:
                out = pack_in_tokens(&workspace.scratch, encoder, effort, raw, size, &end)
        packed = out[:(append_check(self.key, out, end) if self.is_checked else end) - out]
        return_workspace(workspace)
        return packed

    cdef int prepare_to_compress(self) except -1:
        """Many tables only ever unpack, so this waits for the first record to pack."""
        if self.memory is None:
            raise TypeError("make a table with Table.train or Table.from_bytes")
        cdef const WideTable* table = &self.table
        cdef Scratch* scratch = &self.memory.scratch
        cdef uint32_t* codes = <uint32_t*>take(scratch, table.symbol_count * sizeof(uint32_t))
        cdef uint16_t* costs = <uint16_t*>take(scratch, table.symbol_count * sizeof(uint16_t))
        cdef size_t class_, offset, symbol
        for symbol in range(table.symbol_count):
            costs[symbol] = UNUSABLE
        for class_ in range(<size_t>CLASSES):
            for offset in range(table.classes.counts[class_]):
                symbol = table.symbols[table.classes.first_ranks[class_] + offset]
                costs[symbol] = CLASS_BITS + table.classes.widths[class_]
                codes[symbol] = (offset << CLASS_BITS | class_) << 8 | costs[symbol]
        with nogil:
            build_matcher(&self.matcher, scratch, &table.spellings, table.symbol_count, costs)
        self.codes = codes
        return 0


cdef uint8_t* pack(Codec codec, const uint8_t* raw, size_t size, uint8_t* out) noexcept nogil:
    """Returns the end of the packed record."""
    cdef BitWriter writer = BitWriter(out, 0, 0)
    cdef uint16_t symbols[PARSE_RUN]
    cdef const uint16_t* first
    cdef size_t i, run
    while size:
        run = min(size, <size_t>PARSE_RUN)
        first = parse(&codec.matcher, raw, run, symbols)
        for i in range(<size_t>(symbols + run - first)):
            put_bits(&writer, codec.codes[first[i]] >> 8, codec.codes[first[i]] & 0xFF)
        raw += run
        size -= run
    cdef uint8_t* end = end_with_ones(&writer)
    return append_check(codec.key, out, end) if codec.is_checked else end


cdef object expand(const Book* book, const uint8_t* packed, size_t size, bint as_text):
    cdef uint8_t out[ON_STACK + POOL_SLACK]
    cdef int64_t length = unpack_record(book, packed, size, out, ON_STACK)
    if as_text or not 0 <= length <= ON_STACK:
        return finish(book, packed, size, out, length, as_text)
    return PyBytes_FromStringAndSize(<char*>out, length)


cdef object finish(
    const Book* book, const uint8_t* packed, size_t size, uint8_t* out, int64_t length, bint as_text
):
    """All cases but short bytes, kept apart so that the common one stays lean."""
    cdef Arena arena
    if length < 0:
        raise CorruptDataError(DAMAGED, 0)
    if length > MAX_RECORD:
        raise OutputLimitError("a record expands to more than 1 GiB")
    if length > ON_STACK:
        arena = Arena()
        out = <uint8_t*>arena.take(length + POOL_SLACK)
        with nogil:
            unpack_record(book, packed, size, out, length)
    if not as_text:
        return PyBytes_FromStringAndSize(<char*>out, length)
    try:
        return PyUnicode_DecodeUTF8(<char*>out, length, NULL)
    except UnicodeDecodeError:
        raise CorruptDataError("a record of text is not UTF-8", 0) from None


def read_varint(data, size_t start, size_t origin):
    """The varint at `start` of `data`, which lies at `origin` in the input, and where it ends."""
    cdef View source = View(data)
    cdef uint64_t value
    start = min(start, source.size)
    cdef size_t size = parse_varint(source.data + start, source.size - start, &value)
    if not 0 < size <= source.size - start:
        raise CorruptDataError("a varint is malformed or cut short", origin + start)
    return value, start + size
