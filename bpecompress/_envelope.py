"""The magic number, version and checksum around a stored table or column."""

from bpecompress._errors import CorruptDataError, UnsupportedFormatError
from bpecompress._format import HASH_SIZE, hash32

MAGICS = {"table": b"\x89BPT", "column": b"\x89BPC"}
HEADER_SIZE = 5
FIRST_VERSION = 1
CHECKED_VERSION = 2  # A table whose packed records end in a check.
SHARED_VERSION = 3  # A table with codes for repeats, which frames can use too.
NULLABLE_VERSION = 2  # A column with a bitmap of the records that are not null.
NEWEST_VERSIONS = {"table": SHARED_VERSION, "column": NULLABLE_VERSION}


def seal(kind: str, *parts: bytes, version: int = FIRST_VERSION) -> bytes:
    sealed = b"".join((MAGICS[kind], bytes([version]), *parts))
    return sealed + hash32(sealed)


def unseal(kind: str, stored: memoryview) -> memoryview:
    """Check `stored`, and return what lies between its header and its checksum."""
    if stored[: HEADER_SIZE - 1] != MAGICS[kind]:
        raise CorruptDataError(f"not a stored {kind}: the magic number is missing", 0)
    version = version_of(stored) if len(stored) > HEADER_SIZE else FIRST_VERSION
    if not FIRST_VERSION <= version <= NEWEST_VERSIONS[kind]:
        raise UnsupportedFormatError(f"{kind} version {version} needs a later bpecompress", 4)
    end = max(len(stored) - HASH_SIZE, HEADER_SIZE)
    if hash32(stored[:end]) != stored[end:]:
        raise CorruptDataError(f"the {kind} is damaged or cut short: its checksum is wrong", end)
    return stored[HEADER_SIZE:end]


def version_of(stored: memoryview) -> int:
    return stored[HEADER_SIZE - 1]


def checksum_of(stored: memoryview) -> int:
    return int.from_bytes(stored[-HASH_SIZE:], "little")
