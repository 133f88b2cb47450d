"""A member as a line of text, laid out as by tar."""

import stat
import time

from bpecompress._progress import harmless
from bpecompress.archives.members import (
    DEVICES,
    FILE_TYPES,
    FOLDER,
    HARD_LINK,
    SECOND,
    SYMLINK,
    Member,
)

_ARROWS = {SYMLINK: " -> ", HARD_LINK: " link to "}
_OWNER_AND_SIZE_WIDTH = 19


def short_line(member: Member) -> str:
    return harmless(member.name) + "/" * (member.kind == FOLDER)


def long_line(member: Member, by_number: bool) -> str:
    mode = stat.filemode(FILE_TYPES.get(member.kind, 0) | member.mode).replace("?", "h")
    user, group = ("", "") if by_number else (member.user, member.group)
    owner = harmless(f"{user or member.uid}/{group or member.gid}")
    size = f"{member.major},{member.minor}" if member.kind in DEVICES else str(member.size)
    size = size.rjust(_OWNER_AND_SIZE_WIDTH - len(owner) - 1)
    link = _ARROWS[member.kind] + harmless(member.link) if member.kind in _ARROWS else ""
    return f"{mode} {owner} {size} {_date(member.mtime // SECOND)} {short_line(member)}{link}"


def _date(seconds: int) -> str:
    try:
        return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))
    except (OSError, OverflowError, ValueError):
        return str(seconds)
