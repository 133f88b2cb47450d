"""Checks on the arguments that several public functions share."""

from __future__ import annotations

import operator
from types import EllipsisType
from typing import TYPE_CHECKING

from bpecompress._errors import OutputLimitError

if TYPE_CHECKING:
    from typing_extensions import Buffer

# `...` asks for the default limit, and None for no limit.
OutputLimit = int | EllipsisType | None

_DEFAULT_LIMIT_FLOOR = 2 << 30
_DEFAULT_LIMIT_FACTOR = 100


def as_bytes(data: Buffer) -> memoryview:
    """View any contiguous buffer as plain bytes, without copying it."""
    try:
        view = memoryview(data)
    except TypeError:
        advice = "; pass text.encode()" if isinstance(data, str) else ""
        raise TypeError(
            f"a bytes-like object is required, not {type(data).__name__}{advice}"
        ) from None
    if view.format == "O":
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


def check_output_size(size: int, limit: OutputLimit, input_size: int) -> None:
    """Refuse `size` bytes of output, made from `input_size` bytes, if that passes `limit`."""
    if limit is None:
        return
    if limit is ...:
        limit = max(_DEFAULT_LIMIT_FLOOR, _DEFAULT_LIMIT_FACTOR * input_size)
    if operator.index(limit) < 0:
        raise ValueError(f"max_output_size must be None or at least 0, not {limit}")
    if size > limit:
        raise OutputLimitError(
            f"the output is larger than the limit of {limit:,} bytes; "
            "pass a larger max_output_size, or None for no limit"
        )
