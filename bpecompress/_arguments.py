"""Checks on the arguments that several public functions share."""

import operator
import sys
from types import EllipsisType
from typing import TYPE_CHECKING

from bpecompress._errors import OutputLimitError

if sys.version_info >= (3, 12):
    from collections.abc import Buffer as Buffer
elif TYPE_CHECKING:
    from typing_extensions import Buffer as Buffer
else:
    Buffer = bytes | bytearray | memoryview  # Python 3.11 has no name for the whole protocol.

# `...` asks for the default limit, and None for no limit.
OutputLimit = int | EllipsisType | None

_DEFAULT_LIMIT_FLOOR = 2 << 30
_DEFAULT_LIMIT_FACTOR = 100
_NO_LIMIT = sys.maxsize - 1  # No object can be larger, and one more still fits a C size.


def as_bytes(data: Buffer) -> memoryview:
    """View any contiguous buffer as plain bytes, without copying it."""
    try:
        view = memoryview(data)
    except TypeError:
        advice = "; pass text.encode()" if isinstance(data, str) else ""
        raise TypeError(
            f"a bytes-like object is required, not {type(data).__name__}{advice}"
        ) from None
    except ValueError as error:
        if not hasattr(data, "dtype"):
            raise
        is_time = "dtype 'm'" in str(error).lower()
        advice = "array.view('int64'), and keep its unit" if is_time else "serialised bytes"
        raise TypeError(f"NumPy gives no bytes for {data.dtype}; pass {advice}") from None
    # In a buffer's format, the names of fields stand between colons.
    if "O" in view.format and "O" in "".join(view.format.split(":")[::2]):
        raise TypeError("an array of Python objects holds only pointers; pass serialised bytes")
    if not view.c_contiguous:
        raise BufferError(
            "the buffer is not C-contiguous; pass bytes(data) or numpy.ascontiguousarray(data)"
        )
    return view.cast("B") if view.nbytes else memoryview(bytearray())


def as_writable_bytes(out: Buffer) -> memoryview:
    view = as_bytes(out)
    if view.readonly:
        raise TypeError("the buffer is read-only; pass a writable one such as a bytearray")
    return view


def most_output(limit: OutputLimit, input_size: int) -> int:
    """The bytes of output that `limit` allows for `input_size` bytes of input."""
    if limit is ...:
        return max(_DEFAULT_LIMIT_FLOOR, _DEFAULT_LIMIT_FACTOR * input_size)
    if limit is None:
        return _NO_LIMIT
    if operator.index(limit) < 0:
        raise ValueError(f"max_output_size must be None or at least 0, not {limit}")
    return min(operator.index(limit), _NO_LIMIT)


def over_the_limit(most: int) -> OutputLimitError:
    return OutputLimitError(
        f"the output is larger than the limit of {most:,} bytes; "
        "pass a larger max_output_size, or None for no limit"
    )


def check_output_size(size: int, limit: OutputLimit, input_size: int) -> None:
    """Refuse `size` bytes of output, made from `input_size` bytes, if that passes `limit`."""
    if size > (most := most_output(limit, input_size)):
        raise over_the_limit(most)


def parity_millionths(percent: float) -> int:
    """Below 1%, the 256 rows that a group can have would leave too few for parity."""
    if not (percent == 0 or 1 <= percent <= 100):
        raise ValueError(f"parity must be 0, or a percentage from 1 to 100, not {percent}")
    return round(percent * 10_000)
