"""Compares members with the files in a folder."""

import os
import stat
from contextlib import suppress

from bpecompress.archives.content import CHUNK_SIZE
from bpecompress.archives.folders import Folder
from bpecompress.archives.members import (
    BLOCK_DEVICE,
    CHARACTER_DEVICE,
    DEVICES,
    FIFO,
    FILE,
    FILE_TYPES,
    FOLDER,
    SYMLINK,
    Member,
    has_kind,
)
from bpecompress.archives.names import Parts, Selection
from bpecompress.archives.problems import Watcher
from bpecompress.archives.reader import Reader
from bpecompress.archives.visiting import NOT_FOUND, Visitor

_NOUNS = {
    FILE: "a file",
    SYMLINK: "a symbolic link",
    CHARACTER_DEVICE: "a character device",
    BLOCK_DEVICE: "a block device",
    FOLDER: "a folder",
    FIFO: "a FIFO",
}


class Comparison(Visitor):
    """Each difference is a problem for the watcher."""

    def __init__(self, reader: Reader, selection: Selection, watcher: Watcher) -> None:
        super().__init__(reader, selection, watcher)
        # These are held until the end, since a later member may take the name.
        self._differences: dict[Parts, tuple[str, list[str]]] = {}
        self._folders: dict[Parts, str] = {}
        # Files with several names are known by their device and inode.
        self._identities: dict[Parts, tuple[int, int]] = {}
        self._first_names: dict[tuple[int, int], Parts] = {}

    def _visit(self, name: str, parts: Parts, origin: Member, twin: Parts | None) -> None:
        self._differences.pop(parts, None)
        self._folders.pop(parts, None)
        if differences := self._compare(name, parts, origin, twin):
            self._differences[parts] = name, differences

    def _compare(self, name: str, parts: Parts, origin: Member, twin: Parts | None) -> list[str]:
        entry = parts[-1] if parts else os.curdir
        try:
            folder = self._tree.folder(parts[:-1])
            status = folder.status(entry)
        except (FileNotFoundError, NotADirectoryError):
            return ["not in the folder"]
        if stat.S_IFMT(status.st_mode) != FILE_TYPES[origin.kind]:
            return [f"is {_NOUNS[origin.kind]} only in the archive"]
        if origin.kind == FOLDER:
            self._folders[parts] = name
        elif status.st_nlink > 1 or twin:
            identity = self._identities[parts] = status.st_dev, status.st_ino
            if twin:
                is_linked = self._identities.get(twin) == identity
                return [] if is_linked else [_linked_only(twin, "archive")]
            if (first := self._first_names.setdefault(identity, parts)) != parts:
                return [_linked_only(first, "folder"), *self._traits(folder, entry, status, origin)]
        return self._traits(folder, entry, status, origin)

    def _traits(
        self, folder: Folder, entry: str, status: os.stat_result, member: Member
    ) -> list[str]:
        found = Member.of(entry, status)
        if member.kind == SYMLINK:  # Its mode means nothing.
            pairs = [("target", member.link, folder.read_link(entry))]
        else:
            pairs = [
                ("mode", f"{member.mode:o}", f"{found.mode:o}"),
                ("size", f"{member.size:,}", f"{found.size:,}"),
            ]
        if member.kind in DEVICES:
            pairs += [("device", f"{member.major},{member.minor}", f"{found.major},{found.minor}")]
        differences = [
            f"{trait} differs: {stored} in the archive, {present} in the folder"
            for trait, stored, present in pairs
            if stored != present
        ]
        is_comparable = member.kind == FILE and member.size == found.size
        if is_comparable and not self._has_same_content(folder, entry, member):
            differences.append("content differs")
        return differences

    def _has_same_content(self, folder: Folder, entry: str, member: Member) -> bool:
        with open(folder.open_file(entry), "rb") as file:
            done = 0
            while stored := self._reader.read_at(member, done, CHUNK_SIZE):
                if file.read(len(stored)) != stored:
                    return False
                done += len(stored)
                self._watcher.advance(member.offset + done)
            return not file.read(1)

    def _finish(self, is_whole: bool) -> None:
        for name, differences in self._differences.values():
            for difference in differences:
                self._watcher.problem(name, difference)
        if is_whole:
            names = self._origins.by_name.keys()
            known = names | {parts[:depth] for parts in names for depth in range(len(parts))}
            for parts, name in self._folders.items():
                try:
                    self._report_extras(name, parts, known)
                except OSError as error:
                    self._watcher.failure(name, error)

    def _report_extras(self, name: str, parts: Parts, known: set[Parts]) -> None:
        """What a folder holds that a backup lacks, but for what no archive of it could have."""
        folder, archive = self._tree.folder(parts), self._reader.status
        for entry in sorted(os.listdir(folder.itself)):
            if (*parts, entry) not in known and self._selection.takes(f"{name}/{entry}"):
                with suppress(FileNotFoundError):
                    status = folder.status(entry)
                    if has_kind(status) and not (archive and os.path.samestat(status, archive)):
                        self._watcher.problem(f"{name}/{entry}", NOT_FOUND)


def _linked_only(other: Parts, where: str) -> str:
    return f"is a hard link to {'/'.join(other)} only in the {where}"
