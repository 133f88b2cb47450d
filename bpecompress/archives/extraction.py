"""Makes members into files. Each step guards against a way to write elsewhere, or to leak.

No link is followed below the target, and nothing that is there already is written to: a new file
takes its name. So a symbolic link may point anywhere, and comes back as it was.
"""

import os
import stat
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

from bpecompress._files.streams import write_all
from bpecompress._permissions import PRIVATE_FILE, is_folder
from bpecompress.archives.folders import BINARY, Folder
from bpecompress.archives.members import DEVICES, FIFO, FILE, FILE_TYPES, FOLDER, SYMLINK, Member
from bpecompress.archives.names import Parts, Selection
from bpecompress.archives.owners import owner_numbers
from bpecompress.archives.problems import Watcher, reason_of
from bpecompress.archives.reader import Reader
from bpecompress.archives.visiting import FAILURES, Visitor

_SET_ID = stat.S_ISUID | stat.S_ISGID
_FOR_OTHERS = stat.S_IRWXG | stat.S_IRWXO


class Extraction(Visitor):
    def __init__(
        self,
        reader: Reader,
        selection: Selection,
        watcher: Watcher,
        owners: bool,
        by_number: bool = False,
    ) -> None:
        """`owners` also allows devices and set-id programs. `by_number` ignores owners' names."""
        super().__init__(reader, selection, watcher)
        self._owners, self._by_number = owners and hasattr(os, "chown"), by_number
        self._temporary = f".bpe-{os.urandom(8).hex()}.tmp"
        # Folders get their traits last, since filling one changes its time and may be forbidden.
        self._folders: dict[Parts, Member] = {}
        self._parents: dict[Parts, int] = {}  # Those made only to hold a member, with usual modes.

    def run(self, folder: str) -> None:
        os.makedirs(folder or os.curdir, exist_ok=True)
        super().run(folder)

    def _visit(self, name: str, parts: Parts, origin: Member, twin: Parts | None) -> None:
        if origin.kind == FOLDER:
            self._make_folder(parts, origin)
            return
        if twin:
            try:
                self._make_link(parts, twin)
                return
            except OSError as error:
                if not self._reader.is_seekable:
                    raise
                self._watcher.note(name, f"is a copy, and not a hard link: {reason_of(error)}")
        with self._replacing(parts) as (folder, path):
            if origin.kind == FILE:
                self._make_file(name, folder, path, origin)
            else:
                self._make_special(name, folder, path, origin)

    @contextmanager
    def _replacing(self, parts: Parts) -> Iterator[tuple[Folder, str]]:
        """Yield a temporary name, so that a member that fails costs no file that is there."""
        folder = self._tree.folder(parts[:-1], self._make_parent)
        temporary, path, at = folder.at(self._temporary), folder.at(parts[-1]), folder.descriptor
        try:
            yield folder, temporary
            try:
                os.replace(temporary, path, src_dir_fd=at, dst_dir_fd=at)
            except IsADirectoryError:
                os.rmdir(path, dir_fd=at)  # Only an empty folder gives way.
                os.replace(temporary, path, src_dir_fd=at, dst_dir_fd=at)
        except BaseException:
            with suppress(OSError):
                os.unlink(temporary, dir_fd=at)
            raise
        self._folders.pop(parts, None)
        self._parents.pop(parts, None)

    def _make_file(self, name: str, folder: Folder, path: str, member: Member) -> None:
        flags = os.O_WRONLY | os.O_CREAT | os.O_EXCL | BINARY
        with open(os.open(path, flags, PRIVATE_FILE, dir_fd=folder.descriptor), "wb", 0) as file:
            for offset, data in self._reader.chunks(member):
                if member.extents:
                    file.seek(offset)
                write_all(file, data)
                self._watcher.advance(member.offset + offset)
            if member.extents is not None:
                file.truncate(member.size)
            if folder.descriptor is not None:
                self._give_traits(name, member, file.fileno())
        if folder.descriptor is None:  # On Windows, closing may set the time.
            self._give_traits(name, member, path)

    def _make_special(self, name: str, folder: Folder, path: str, member: Member) -> None:
        at = folder.descriptor
        if member.kind == SYMLINK:
            os.symlink(member.link, path, dir_fd=at)
        elif at is None:
            raise OSError("this system has no such files")
        elif member.kind == FIFO:
            os.mkfifo(path, PRIVATE_FILE, dir_fd=at)
        elif member.kind in DEVICES and self._owners:
            device = os.makedev(member.major, member.minor)
            os.mknod(path, FILE_TYPES[member.kind] | PRIVATE_FILE, device, dir_fd=at)
        else:
            raise OSError("refused: a device is made only if owners are restored")
        if at is not None:
            self._give_traits(name, member, path, dir_fd=at, follow_symlinks=False)

    def _make_link(self, parts: Parts, twin: Parts) -> None:
        """`twin` was made by this run, so no link to a file outside can come about."""
        with (
            closing(self._tree.folder(twin[:-1]).enter(os.curdir)) as source,
            self._replacing(parts) as (folder, path),
        ):
            os.link(
                source.at(twin[-1]),
                path,
                src_dir_fd=source.descriptor,
                dst_dir_fd=folder.descriptor,
                follow_symlinks=os.link not in os.supports_follow_symlinks,
            )

    def _make_folder(self, parts: Parts, member: Member) -> None:
        if parts:
            parent, name = self._tree.folder(parts[:-1], self._make_parent), parts[-1]
            with suppress(FileNotFoundError):
                if not is_folder(parent.status(name)):
                    os.unlink(parent.at(name), dir_fd=parent.descriptor)
            with suppress(FileExistsError):
                os.mkdir(parent.at(name), stat.S_IRWXU, dir_fd=parent.descriptor)
        # One that was there already admits, from now on, nobody whom the member shuts out.
        _close(self._tree.folder(parts), _FOR_OTHERS & ~member.mode)
        self._folders[parts] = member

    def _make_parent(self, folder: Folder, parts: Parts) -> None:
        """It is closed while it is empty, since a later member may say that it is private."""
        os.mkdir(folder.at(parts[-1]), dir_fd=folder.descriptor)
        with closing(folder.enter(parts[-1])) as parent:
            self._parents[parts] = _close(parent, _FOR_OTHERS)

    def _finish(self, is_whole: bool) -> None:
        """Inner folders come first, while those around them can still be entered."""
        for parts in sorted(self._folders.keys() | self._parents.keys(), reverse=True):
            member = self._folders.get(parts) or self._origins.by_name.get(parts)
            name = member.name if member else "/".join(parts)
            try:
                folder = self._tree.folder(parts).itself
                if member and member.kind == FOLDER:
                    if parts not in self._folders:
                        self._reader.check(member)
                    self._give_traits(name, member, folder)
                elif is_whole:
                    os.chmod(folder, self._parents[parts])
            except FAILURES as error:
                self._watcher.failure(name, error)

    def _give_traits(self, name: str, member: Member, file: int | str, **where: Any) -> None:
        """The content is kept even if a file system refuses these."""
        mode, has_owner = member.mode, False
        if self._owners:
            with self._reporting(name, "owner"):
                os.chown(file, *self._owner_of(member), **where)
                has_owner = True
        if mode & _SET_ID and member.kind != FOLDER and not has_owner:
            mode &= ~_SET_ID  # It would run with the rights of whoever extracts it.
            self._watcher.note(name, "lost its set-id bits, since its owner is not restored")
        if member.kind != SYMLINK:
            with self._reporting(name, "mode"):
                os.chmod(file, mode, **where)
        with self._reporting(name, "time"):
            os.utime(file, ns=(member.mtime, member.mtime), **where)

    def _owner_of(self, member: Member) -> tuple[int, int]:
        uid, gid = (None, None) if self._by_number else owner_numbers(member.user, member.group)
        uid, gid = member.uid if uid is None else uid, member.gid if gid is None else gid
        if min(uid, gid) < 0:  # `chown` would take -1 for no change, and succeed.
            raise ValueError("impossible number")
        return uid, gid

    @contextmanager
    def _reporting(self, name: str, trait: str) -> Iterator[None]:
        try:
            yield
        except (*FAILURES, NotImplementedError) as error:
            self._watcher.problem(name, f"its {trait} is not restored: {reason_of(error)}")


def _close(folder: Folder, rights: int) -> int:
    """Take `rights` away, and let us fill it. Returns the mode that it had."""
    mode = stat.S_IMODE(os.stat(folder.itself).st_mode)
    if mode != (closed := mode & ~rights | stat.S_IRWXU):
        # It may be another user's, or on a file system without modes. Its last step reports that.
        with suppress(OSError):
            os.chmod(folder.itself, closed)
    return mode
