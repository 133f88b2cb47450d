"""`create` and `Archive`."""

import io
import os
from functools import cached_property
from typing import IO, Self

from bpecompress._frames.levels import DEFAULT_LEVEL
from bpecompress._frames.recipe import DEFAULT_WINDOW, make_recipe
from bpecompress.archives.comparison import Comparison
from bpecompress.archives.extraction import Extraction
from bpecompress.archives.members import FILE, Member
from bpecompress.archives.names import Path, Paths, Selection, as_list, split
from bpecompress.archives.problems import Problem, Watcher
from bpecompress.archives.reader import MemberFile, Reader
from bpecompress.archives.visiting import Origins
from bpecompress.archives.writing import Source, Writer


def create(
    file: Path | IO[bytes],
    paths: Paths,
    *,
    folder: Path = "",
    exclude: Paths = (),
    level: int = DEFAULT_LEVEL,
    threads: int = 1,
    parity: float = 0,
    rsyncable: bool = False,
    window: int = DEFAULT_WINDOW,
    block_size: int | None = None,
) -> None:
    """Archive `paths`, which start from `folder`, with all below them that `exclude` leaves.

    `file` is a path, which is replaced atomically, or a binary file object that is left open. If
    files cannot be read or change, the archive is finished, and an `ArchiveError` then names them.
    The other options are those of `compress`.
    """
    recipe, watcher = make_recipe(level, parity, rsyncable, None, window, block_size), Watcher()
    sources = [Source(os.fsdecode(folder), path) for path in as_list(paths)]
    Writer(recipe, threads, Selection(None, exclude), watcher).write(file, sources)
    watcher.raise_problems()


class Archive:
    """A `.tar.bpe` file to read: a path, or a binary file object that is left open.

    With an index, only the blocks that a call needs are read. Any other archive is scanned, and
    one on a pipe allows a single call.
    """

    __module__ = "bpecompress.archives"

    def __init__(self, file: Path | IO[bytes], *, threads: int = 1) -> None:
        self._reader = Reader(file, threads)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._reader.close()

    def names(self) -> list[str]:
        """The members' names, in their order. A name that was stored twice comes twice."""
        return [member.name for member in self._members]

    def open(self, name: Path) -> IO[bytes]:
        """The content of the last member of that name, as a file that can seek.

        It raises `KeyError` if there is none, and `ValueError` if it is no file or link to one.
        """
        if not self._reader.is_seekable:
            raise io.UnsupportedOperation("an archive on a pipe cannot open a member")
        if (parts := split(os.fsdecode(name))) not in self._origins.by_name:
            raise KeyError(name)
        member = self._origins.by_name[parts]
        if member is None or member.kind != FILE:
            raise ValueError(f"{name!r} is not a regular file")
        self._reader.check(member)
        self._reader.check(self._origins.last_named[parts])
        return io.BufferedReader(MemberFile(self._reader, member))

    def extract(
        self, folder: Path, names: Paths | None = None, *, exclude: Paths = (), owners: bool = False
    ) -> None:
        """Extract the members at or below `names`, or all. They replace files of their names.

        Nothing is written outside `folder`. If members fail, the others are extracted, and an
        `ArchiveError` then names them. `owners` restores owners, set-id bits and devices, which
        takes root and an archive that you trust.
        """
        selection, watcher = Selection(names, exclude), Watcher()
        Extraction(self._reader, selection, watcher, owners).run(os.fsdecode(folder))
        watcher.raise_problems()

    def compare(
        self, folder: Path, names: Paths | None = None, *, exclude: Paths = ()
    ) -> list[Problem]:
        """Each difference in content, mode or links, and each file that only one side has."""
        watcher = Watcher()
        Comparison(self._reader, Selection(names, exclude), watcher).run(os.fsdecode(folder))
        return watcher.problems

    @cached_property
    def _members(self) -> list[Member]:
        return list(self._reader.members())

    @cached_property
    def _origins(self) -> Origins:
        origins = Origins(self._reader)
        for member in self._members:
            origins.add(split(member.name), member)
        return origins
