"""Writes a member's headers in the pax format. `tarfile` takes several times as long for it."""

import struct
from functools import lru_cache

from bpecompress.archives.members import (
    DEVICES,
    ENCODING,
    ERRORS,
    FOLDER,
    SECOND,
    Member,
    padding,
)

# A ustar header: the name, five numbers, the checksum, the kind, the link, the magic and version,
# the owners' names, and a device's two numbers. Its field for a prefix of the name is left empty.
_USTAR = struct.Struct("100s48s8sc100s8s32s32s16s167x")
_CHECKSUM = slice(148, 155)  # It counts as spaces in its own sum, and the last space stays.
_NAME_SIZE, _OWNER_SIZE = 100, 32
_SHORT_LIMIT, _LONG_LIMIT = 8**7, 8**11  # Numbers have 7 or 11 octal digits.
_EXTENDED = Member("././@PaxHeader", "x", "", "", "", 0, 0, 0, 0, 0, 0, 0)

_Records = dict[str, str]


def headers_of(member: Member) -> bytes:
    """A ustar header, and before it an extended one for whatever that cannot hold."""
    records: _Records = {}
    seconds, fraction = divmod(abs(member.mtime), SECOND)
    if fraction:
        records["mtime"] = f"{'-' * (member.mtime < 0)}{seconds}.{fraction:09}"
    header = _ustar_header(member, records)
    if not records:
        return header
    text = "".join(records.values())
    if text.encode(ENCODING, "replace") != text.encode(ENCODING, ERRORS):
        records = {"hdrcharset": "BINARY", **records}
    lines = b"".join(map(_record, records, records.values()))
    return _extended_header(len(lines)) + lines + bytes(padding(len(lines))) + header


def _ustar_header(member: Member, records: _Records) -> bytes:
    """It adds to `records` what does not fit."""
    name = _text(member.name + "/" * (member.kind == FOLDER), _NAME_SIZE, "path", records)
    link = _text(member.link, _NAME_SIZE, "linkpath", records)
    user = _text(member.user, _OWNER_SIZE, "uname", records)
    group = _text(member.group, _OWNER_SIZE, "gname", records)
    numbers = b"%07o\0%07o\0%07o\0%011o\0%011o\0" % (
        member.mode,
        _number(member.uid, _SHORT_LIMIT, "uid", records),
        _number(member.gid, _SHORT_LIMIT, "gid", records),
        _number(member.size, _LONG_LIMIT, "size", records),
        _number(member.mtime // SECOND, _LONG_LIMIT, "mtime", records),
    )
    device = _device(member.major) + _device(member.minor) if member.kind in DEVICES else b""
    kind, magic = member.kind.encode(), b"ustar\x0000"
    header = bytearray(_USTAR.pack(name, numbers, b" " * 8, kind, link, magic, user, group, device))
    header[_CHECKSUM] = b"%06o\0" % sum(header)
    return bytes(header)


@lru_cache
def _extended_header(size: int) -> bytes:
    return _ustar_header(_EXTENDED._replace(size=size), {})


def _text(value: str, size: int, keyword: str, records: _Records) -> bytes:
    if len(value) > size or not value.isascii():
        records[keyword] = value
    return value.encode("ascii", "replace")


def _number(value: int, limit: int, keyword: str, records: _Records) -> int:
    if 0 <= value < limit:
        return value
    records.setdefault(keyword, str(value))  # A time may be there already, with its fraction.
    return 0


def _device(number: int) -> bytes:
    """pax has no keyword for one that is too large, so that is in binary, as GNU tar writes it."""
    return b"%07o\0" % number if 0 <= number < _SHORT_LIMIT else b"\x80" + number.to_bytes(7)


def _record(keyword: str, value: str) -> bytes:
    """It starts with its own length, which counts the digits of that too."""
    rest = f" {keyword}={value}\n".encode(ENCODING, ERRORS)
    digits = len(str(len(rest) + len(str(len(rest)))))
    return b"%d%b" % (len(rest) + digits, rest)
