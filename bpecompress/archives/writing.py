"""Walks folders, and writes their files as a tar file with an index."""

import os
import stat
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import IO, Any, NamedTuple

from bpecompress._files.atomic import saved_file
from bpecompress._files.streams import counting_write
from bpecompress._frames.recipe import Recipe
from bpecompress._frames.writer import FrameWriter
from bpecompress._permissions import Permissions, barriers_to_content, is_folder, own_barrier
from bpecompress.archives.content import CHUNK_SIZE
from bpecompress.archives.folders import Folder, Tree
from bpecompress.archives.index import INDEX_KIND, index_payloads
from bpecompress.archives.members import FOLDER, HARD_LINK, Member, has_kind, padding, trailer_size
from bpecompress.archives.names import Parts, Path, Selection, split, stored_name
from bpecompress.archives.owners import owner_names
from bpecompress.archives.problems import Watcher, reason_of
from bpecompress.archives.reader import status_of
from bpecompress.archives.spelling import headers_of

_CHANGED = "changed while it was read"


class Source(NamedTuple):
    folder: str  # The path starts from here, and only the path goes into the names.
    path: str

    @property
    def location(self) -> str:
        return os.path.join(self.folder, self.path) if self.path else ""


class _Found(NamedTuple):
    """A file that the walk has come to."""

    folder: Folder
    entry: str  # Its name in that folder.
    name: str  # Its name in the archive.
    shown: str  # Its path as the user would spell it.


class Writer:
    """Writes one archive. A file that fails is told to the watcher, and the others are stored."""

    def __init__(
        self,
        recipe: Recipe,
        threads: int,
        selection: Selection,
        watcher: Watcher,
        overrides: Mapping[str, Any] | None = None,
    ) -> None:
        """`overrides` are fields that every member gets."""
        self._recipe, self._threads = recipe._replace(takes_skippable=True), threads
        self._selection, self._watcher, self._overrides = selection, watcher, overrides or {}
        self._members: list[Member] = []
        self._barriers: set[Permissions] = set()
        self._replaced: os.stat_result | None = None
        # A file with several names is stored under the first, as long as no other file takes it.
        self._first_names: dict[tuple[int, int], str] = {}
        self._linked: dict[Parts, tuple[int, int]] = {}

    def write(self, file: Path | IO[bytes], sources: Sequence[Source]) -> None:
        for source in sources:
            os.lstat(source.location)  # A mistyped path must not cost the archive that is there.
        with self._output(file, sources) as output:
            self._own = status_of(output)
            self._frame = FrameWriter(counting_write(output), self._recipe, self._threads)
            with closing(self._frame) as frame:
                for source in sources:
                    self._add_source(source)
                frame.write(bytes(trailer_size(frame.position)))
                for payload in index_payloads(self._members):
                    frame.add_skippable(INDEX_KIND, payload)
                frame.finish()

    @contextmanager
    def _output(self, file: Path | IO[bytes], sources: Sequence[Source]) -> Iterator[IO[bytes]]:
        if not isinstance(file, str | bytes | os.PathLike):
            yield file
            return
        path = os.fsdecode(file)
        with suppress(FileNotFoundError):
            self._replaced = os.stat(path)
        if self._replaced and stat.S_ISFIFO(self._replaced.st_mode):
            with open(path, "wb") as pipe:  # One such as /dev/stdout has no real path to resolve.
                yield pipe
            return
        # Only those who can read every member may read the archive. A link is not followed.
        for source in sources:
            if self._replaced and os.path.samestat(os.lstat(source.location), self._replaced):
                raise ValueError(f"{source.path} is the archive itself")
            if not os.path.islink(source.location):
                self._barriers.update(barriers_to_content(source.location, path))
        with saved_file(path, self._barriers) as output:
            yield output

    def _add_source(self, source: Source) -> None:
        name, shown = stored_name(source.path), source.path.rstrip("/")
        if name != shown.replace(os.sep, "/") or not shown:
            self._watcher.note(source.path, f"stored as {name or '.'}")
        if not self._add(_Found(Folder(), source.location, name or ".", source.path)):
            return
        try:
            tree = Tree(source.location)
        except OSError as error:
            self._watcher.failure(source.path, error)
            return
        with closing(tree):
            waiting = self._entries(tree, (), source.path)
            while waiting:
                parts = waiting.pop()
                path = "/".join(parts)
                try:
                    folder = tree.folder(parts[:-1])
                except OSError as error:
                    self._watcher.failure(f"{shown}/{path}", error)
                    continue
                found = _Found(folder, parts[-1], f"{name}/{path}".lstrip("/"), f"{shown}/{path}")
                if self._add(found):
                    waiting += self._entries(tree, parts, found.shown)

    def _entries(self, tree: Tree, parts: Parts, shown: str) -> list[Parts]:
        """In reverse order, for a stack."""
        try:
            folder = tree.folder(parts).itself
            self._barriers.update(own_barrier(folder))
            return [(*parts, entry) for entry in sorted(os.listdir(folder), reverse=True)]
        except OSError as error:
            self._watcher.failure(shown, error)
            return []

    def _add(self, found: _Found) -> bool:
        """Returns whether it is a folder to go into. A failure to write is never a file's fault."""
        if not self._selection.takes(found.shown):
            return False
        with ExitStack() as stack:
            try:
                status, link, descriptor = self._examine(found, stack)
            except OSError as error:
                self._watcher.failure(found.shown, error)
                return False
            if self._is_left_out(found.shown, status):
                return False
            member = self._add_header(Member.of(found.name, status, link), status)
            if descriptor is not None and member.kind != HARD_LINK:
                self._barriers.update(own_barrier(descriptor))
                self._add_content(found.shown, descriptor, status)
        return is_folder(status)

    def _examine(self, found: _Found, stack: ExitStack) -> tuple[os.stat_result, str, int | None]:
        """Its status, where it points if it is a link, and its descriptor if it is a file."""
        status = found.folder.status(found.entry)
        if stat.S_ISLNK(status.st_mode):
            return status, found.folder.read_link(found.entry), None
        if not stat.S_ISREG(status.st_mode):
            return status, "", None
        stack.callback(os.close, descriptor := found.folder.open_file(found.entry))
        if not stat.S_ISREG((status := os.fstat(descriptor)).st_mode):
            raise OSError(_CHANGED)
        return status, "", descriptor

    def _is_left_out(self, shown: str, status: os.stat_result) -> bool:
        if not has_kind(status):
            self._watcher.note(shown, "left out: tar cannot hold a socket")
        elif self._replaced and os.path.samestat(status, self._replaced):
            self._watcher.note(shown, "left out: it is the archive")
        else:
            return self._own is not None and os.path.samestat(status, self._own)
        return True

    def _add_header(self, member: Member, status: os.stat_result) -> Member:
        identity = status.st_dev, status.st_ino
        if self._linked and self._linked.get(parts := split(member.name), identity) != identity:
            del self._first_names[self._linked.pop(parts)]
        if status.st_nlink > 1 and member.kind != FOLDER:
            if first := self._first_names.get(identity):
                member = member._replace(kind=HARD_LINK, link=first, size=0, major=0, minor=0)
            else:
                self._first_names[identity] = member.name
                self._linked[split(member.name)] = identity
        user, group = owner_names(member.uid, member.gid)
        member = member._replace(**{"user": user, "group": group, **self._overrides})
        header = headers_of(member)
        self._members.append(member._replace(header_size=len(header)))
        self._watcher.begin(member)
        self._write(header)
        return member

    def _add_content(self, shown: str, descriptor: int, before: os.stat_result) -> None:
        """The header has promised a size, so zeros stand in for what cannot be read."""
        missing, cause = before.st_size, ""
        while missing and not cause:
            try:
                data = os.read(descriptor, min(missing, CHUNK_SIZE))
                cause = "" if data else "shrank while it was read"
            except OSError as error:
                data, cause = b"", reason_of(error)
            self._write(data)
            missing -= len(data)
        if missing:
            self._watcher.failure(shown, OSError(f"{cause}; its last {missing:,} bytes are zeros"))
        elif _has_changed(descriptor, before):
            self._watcher.problem(shown, _CHANGED)
        for rest in range(missing + padding(before.st_size), 0, -CHUNK_SIZE):
            self._write(bytes(min(rest, CHUNK_SIZE)))

    def _write(self, data: bytes) -> None:
        self._frame.write(data)
        self._watcher.advance(self._frame.position)


def _has_changed(descriptor: int, before: os.stat_result) -> bool:
    try:
        now = os.fstat(descriptor)
    except OSError:  # NFS says so of a file that another machine has removed.
        return True
    return (now.st_size, now.st_mtime_ns) != (before.st_size, before.st_mtime_ns)
