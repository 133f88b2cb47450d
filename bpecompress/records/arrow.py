"""Converts to and from PyArrow's buffers, with no Python object for a record."""

from typing import Any

from bpecompress.records._reader import Reader
from bpecompress.records.batch import Batch, bitmap, check_longest

_SLACK = 32


def _pyarrow() -> Any:
    try:
        import pyarrow.compute
    except ImportError as error:
        raise ImportError("this needs: pip install 'bpecompress[arrow]'") from error
    return pyarrow


def to_batch(array: Any) -> tuple[Batch, bool, bytes | None]:
    """Also says whether the records are text, and gives the validity bitmap if any is null."""
    pa = _pyarrow()
    texts = pa.string(), pa.large_string(), pa.string_view()
    binaries = pa.binary(), pa.large_binary(), pa.binary_view(), pa.null()
    if not isinstance(array, pa.Array | pa.ChunkedArray) or array.type not in texts + binaries:
        found = getattr(array, "type", type(array).__name__)
        raise TypeError(f"a PyArrow string or binary array is required, not {found}")
    array.validate(full=True)
    large = array.cast(pa.large_string() if array.type in texts else pa.large_binary())
    large = large.combine_chunks() if isinstance(large, pa.ChunkedArray) else large
    validity = None
    if large.null_count:
        bits = int.from_bytes(large.buffers()[0], "little") >> large.offset
        validity = bitmap(bits, len(large))
        large = large.fill_null("")  # Arrow lets any bytes lie under a null. They must not be kept.
    check_longest(pa.compute.max(pa.compute.binary_length(large)).as_py() or 0)
    _, offsets, data = large.buffers()
    offsets = memoryview(offsets if len(large) else bytes(8)).cast("B")
    start = 8 * large.offset if len(large) else 0
    offsets = offsets[start : start + 8 * (len(large) + 1)].cast("q")
    return Batch(memoryview(data or b"").cast("B"), offsets), array.type in texts, validity


def to_array(column: Reader) -> Any:
    pa = _pyarrow()
    offsets = pa.allocate_buffer(8 * (len(column) + 1))
    ends = memoryview(offsets).cast("B").cast("q")
    ends[0] = 0
    size = column._unpack_all(bytearray(_SLACK), ends[1:])
    data = pa.allocate_buffer(size + _SLACK)
    column._unpack_all(data, ends[1:])
    large = pa.large_string() if column.is_text else pa.large_binary()
    validity = column._validity()
    array = pa.Array.from_buffers(
        large, len(column), [validity and pa.py_buffer(validity), offsets, data]
    )
    array.validate(full=True)
    return array if size >= 1 << 31 else array.cast(pa.string() if column.is_text else pa.binary())
