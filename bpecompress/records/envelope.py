"""The magic number, version and checksum around a stored table or column."""

from bpecompress._errors import CorruptDataError, UnsupportedFormatError
from bpecompress._format import HASH_SIZE, VERSION, hash32

MAGICS = {"table": b"\x89BPT", "column": b"\x89BPC"}
HEADER_SIZE = 5


def seal(kind: str, *parts: bytes) -> bytes:
    sealed = b"".join((MAGICS[kind], bytes([VERSION]), *parts))
    return sealed + hash32(sealed)


def unseal(kind: str, stored: memoryview) -> memoryview:
    """Check `stored`, and return what lies between its header and its checksum."""
    if stored[: HEADER_SIZE - 1] != MAGICS[kind]:
        raise CorruptDataError(f"not a stored {kind}: the magic number is missing", 0)
    if len(stored) > HEADER_SIZE and (version := stored[HEADER_SIZE - 1]) != VERSION:
        raise UnsupportedFormatError(f"{kind} version {version} needs a later bpecompress", 4)
    end = max(len(stored) - HASH_SIZE, HEADER_SIZE)
    if hash32(stored[:end]) != stored[end:]:
        raise CorruptDataError(f"the {kind} is damaged or cut short: its checksum is wrong", end)
    return stored[HEADER_SIZE:end]
