"""Gives a new file or folder the permissions of another, and never wider ones."""

import errno
import os
import stat
import struct
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import reduce
from operator import and_
from typing import NamedTuple, Self

NEW_FILE = 0o666  # The umask narrows it.
PRIVATE_FILE = 0o600
_PRIVATE_FOLDER = 0o700
_OURS = -1  # As an owner, it leaves a new file to the user who made it.
_SEARCH_BY_OTHERS = stat.S_IXGRP | stat.S_IXOTH

# Linux keeps a POSIX ACL in this attribute: a version, then each entry's tag, rights and id.
_ACL = "system.posix_acl_access"
_ACL_VERSION_SIZE = 4
_ACL_ENTRY = "<HHI"
_OWNER_TAG = 1
_NO_ACL = {errno.ENOTSUP, errno.EOPNOTSUPP, errno.ENOSYS, getattr(errno, "ENODATA", None)}


class Permissions(NamedTuple):
    owner: int
    group: int
    mode: int  # With an ACL, the group's bits are only the ACL's mask.
    acl: bytes | None

    @classmethod
    def of(cls, file: str | int) -> Self:
        status, acl = os.stat(file), None
        # A copy of a program must not run with another's rights, so only folders keep special bits.
        mode = status.st_mode & (0o7777 if stat.S_ISDIR(status.st_mode) else 0o777)
        try:
            acl = os.getxattr(file, _ACL) if hasattr(os, "getxattr") else None
        except OSError as error:
            if error.errno not in _NO_ACL:
                mode &= stat.S_IRWXU  # An ACL that cannot be read might shut anyone out.
        return cls(status.st_uid, status.st_gid, mode, acl)

    @property
    def portable_mode(self) -> int:
        """A mode that is safe under any group and ACL: others get only what all of them had."""
        entries = struct.iter_unpack(_ACL_ENTRY, (self.acl or b"")[_ACL_VERSION_SIZE:])
        granted = (rights for tag, rights, _ in entries if tag != _OWNER_TAG)
        shared = reduce(and_, granted, self.mode >> 3 & self.mode & 0o7)
        return self.mode & ~0o77 | shared << 3 | shared

    @property
    def mode_of_content(self) -> int:
        """For a file that is filled from a device or stream, whose other traits suit no file."""
        return NEW_FILE & (self.portable_mode | PRIVATE_FILE)

    def behind(self, barriers: Iterable["Permissions"]) -> Self:
        """Permissions that by themselves shut out all whom those folders do."""
        owner, mode, acl = self.owner, self.mode, self.acl
        for folder in barriers:
            admits_group = folder.group == self.group and folder.mode & stat.S_IXGRP
            if admits_group and not (acl or folder.acl):
                mode &= ~stat.S_IRWXO
            else:
                mode, acl = mode & ~(stat.S_IRWXG | stat.S_IRWXO), None
            if folder.owner != owner:
                owner = _OURS
        return self._replace(owner=owner, mode=mode, acl=acl)

    def give_to(self, descriptor: int) -> None:
        """The file must be private so far. It stays so if its file system refuses a step."""
        if not hasattr(os, "fchown"):
            return
        status = os.fstat(descriptor)
        if (status.st_uid, status.st_gid) != (self.owner, self.group):
            for owner, group in (-1, self.group), (self.owner, -1):
                with suppress(OSError):
                    os.fchown(descriptor, owner, group)
            status = os.fstat(descriptor)
        with suppress(OSError):
            # The mode would switch on the entries of an ACL that came from the folder.
            _remove_acl(descriptor)
            is_exact = status.st_gid == self.group and self._give_acl(descriptor)
            os.fchmod(descriptor, self.mode if is_exact else self.portable_mode)

    def _give_acl(self, descriptor: int) -> bool:
        try:
            if self.acl:
                os.setxattr(descriptor, _ACL, self.acl)
        except OSError:
            return False
        return True


# A folder that cannot be examined might shut anyone out, and cannot be relied on to.
_UNKNOWN = Permissions(_OURS, -1, _PRIVATE_FOLDER, None)


def barriers(source: str, target: str) -> list[Permissions]:
    """The folders on the way into `source` that shut out someone who can get into `target`.

    Those above both paths are left out of account, since they treat both alike.
    """
    if not hasattr(os, "geteuid"):  # On Windows, a mode does not say who can enter.
        return []
    source, target = os.path.realpath(source), os.path.realpath(target)
    top = os.path.commonpath([source, target])
    guards = [guard for guard in _closed_folders(target, top) if guard is not _UNKNOWN]
    closed = _closed_folders(source, top)
    return [folder for folder in closed if not any(_is_as_closed(g, folder) for g in guards)]


def inherited(
    file: str | int,
    source: str,
    target: str,
    find: Callable[[str, str], list[Permissions]] = barriers,
) -> Permissions:
    """Those of `file`, named `source`, less the rights of anyone whom only its folders keep out."""
    return Permissions.of(file).behind(find(_folder_of(source), os.path.dirname(target)))


def barriers_to_content(source: str, target: str) -> list[Permissions]:
    """All that keeps someone from reading `source` and would not keep them from `target`."""
    return barriers(_folder_of(source), _folder_of(target)) + own_barrier(source)


def own_barrier(path: str | int) -> list[Permissions]:
    """Unless all can read `path`, a folder that admits just those who can."""
    if not hasattr(os, "geteuid"):
        return []
    permissions = Permissions.of(path)
    readers = permissions.mode >> 2 & 0o111  # Each right to read becomes one to search.
    needs_search = os.path.isdir(path)
    needed = stat.S_IROTH | stat.S_IXOTH * needs_search
    if permissions.portable_mode & needed == needed:
        return []
    return [permissions._replace(mode=readers & permissions.mode if needs_search else readers)]


def _folder_of(path: str) -> str:
    """The one that really holds it. Most paths can do without the cost of `realpath`."""
    is_indirect = os.path.basename(path) in ("", os.curdir, os.pardir) or os.path.islink(path)
    return os.path.dirname(os.path.realpath(path) if is_indirect else path)


def _closed_folders(path: str, top: str) -> Iterator[Permissions]:
    """Those that not everyone can enter, from `path` up to just below `top`."""
    while path != top:
        try:
            folder = Permissions.of(path)
        except OSError:
            folder = _UNKNOWN
        if not folder.portable_mode & stat.S_IXOTH:
            yield folder
        path = os.path.dirname(path)


def _is_as_closed(guard: Permissions, folder: Permissions) -> bool:
    """Whether all who can enter `guard` can enter `folder`, or are this user or root."""
    admitted = guard.group, guard.acl, guard.mode & _SEARCH_BY_OTHERS
    return guard.owner in (folder.owner, os.geteuid(), 0) and (
        not guard.mode & _SEARCH_BY_OTHERS
        or admitted == (folder.group, folder.acl, folder.mode & _SEARCH_BY_OTHERS)
    )


def is_folder(status: os.stat_result) -> bool:
    """A junction on Windows is a link, though `lstat` gives it the mode of a folder."""
    if sys.platform == "win32" and status.st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT:
        return False
    return stat.S_ISDIR(status.st_mode)


def make_folder(path: str, sources: Sequence[Permissions]) -> None:
    """Make a folder that admits nobody whom one of `sources` shuts out. We may write in it."""
    permissions = sources[0]
    if len(set(sources)) > 1:
        mode = reduce(and_, (source.portable_mode for source in sources))
        sticky = max(source.mode & stat.S_ISVTX for source in sources)
        permissions = permissions._replace(mode=mode | sticky, acl=None)
    os.mkdir(path, _PRIVATE_FOLDER)
    if hasattr(os, "O_DIRECTORY"):
        descriptor = os.open(path, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
        try:
            # The folder stays ours, since another owner could swap the files that we write in it.
            mode = permissions.mode | stat.S_IRWXU
            permissions._replace(owner=_OURS, mode=mode).give_to(descriptor)
        finally:
            os.close(descriptor)


def _remove_acl(descriptor: int) -> None:
    try:
        if hasattr(os, "getxattr") and os.getxattr(descriptor, _ACL):
            os.removexattr(descriptor, _ACL)
    except OSError as error:
        if error.errno not in _NO_ACL:
            raise
