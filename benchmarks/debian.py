"""Reads the files of Debian's packages, without installing any. Run apt-get update first."""

import io
import re
import subprocess
import tarfile
from collections import deque
from collections.abc import Iterable, Iterator
from fnmatch import fnmatch
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

T = TypeVar("T")
Members = dict[str, bytes]
CONTROL_BYTE = re.compile(rb"[\x00-\x08\x0e-\x1a]")


def download(package: str, folder: str) -> Path:
    """Fetches `name` or `name=version` into an empty folder."""
    subprocess.run(["apt-get", "-qq", "download", package], cwd=folder, check=True)
    (archive,) = Path(folder).iterdir()
    return archive


def members_of(package: str, pattern: str) -> Members:
    with TemporaryDirectory() as folder:
        files = subprocess.check_output(["dpkg-deb", "--fsys-tarfile", download(package, folder)])
    with tarfile.open(fileobj=io.BytesIO(files)) as archive:
        return {
            name: archive.extractfile(entry).read()
            for entry in archive
            if entry.isfile() and fnmatch(name := entry.name.removeprefix("./"), pattern)
        }


def unpacked(package: str, folder: Path) -> dict[str, Path]:
    """A package's regular files, sorted by name. They stay in `folder` for the next call."""
    root = folder / package
    if not root.exists():
        folder.mkdir(parents=True, exist_ok=True)
        # Renamed when whole, so that an interrupted run leaves nothing that looks finished.
        with TemporaryDirectory(dir=folder) as scratch:
            tree = Path(scratch, "tree")
            subprocess.run(["dpkg-deb", "-x", download(package, scratch), tree], check=True)
            tree.rename(root)
    files = (path for path in root.rglob("*") if not path.is_symlink() and path.is_file())
    return dict(sorted((path.relative_to(root).as_posix(), path) for path in files))


def is_text(content: bytes) -> bool:
    try:
        content.decode()
    except UnicodeDecodeError:
        return False
    return not CONTROL_BYTE.search(content)


def in_turns(groups: Iterable[Iterable[T]]) -> Iterator[T]:
    """One item of each group, then a second of each, so that a large group does not dominate."""
    waiting = deque(map(iter, groups))
    while waiting:
        group = waiting.popleft()
        for item in islice(group, 1):
            waiting.append(group)
            yield item
