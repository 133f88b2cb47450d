"""The header of NumPy's `.npy` format, version 1.0, for a flat array of unsigned integers."""

import struct

_MAGIC = b"\x93NUMPY\x01\x00"
# With the ten bytes before it, this aligns the data to 64 bytes. It has room for any count, so the
# header can be written again once the count is known.
_DESCRIPTION_SIZE = 118


def width_for(largest: int) -> int:
    """The size in bytes of the narrowest type that holds this number."""
    return next(width for width in (1, 2, 4) if largest < 1 << 8 * width)


def header(width: int, count: int) -> bytes:
    fields = {"descr": f"<u{width}", "fortran_order": False, "shape": (count,)}
    description = repr(fields).ljust(_DESCRIPTION_SIZE - 1) + "\n"
    return _MAGIC + struct.pack("<H", _DESCRIPTION_SIZE) + description.encode()
