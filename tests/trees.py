"""Folders and tar files for the tests of archives."""

import io
import os
import stat
import tarfile
from pathlib import Path

import bpecompress as bpe
from tests import samples

ODD_NAMES = ["caf\udce9", "é" * 120, "new\nline\x1b[2J", "-dash", " space "]


def make_tree(top="tree"):
    """It has every kind of member that needs no root."""
    top = Path(top)
    for folder in "empty", "private/inner", "fixed", "/".join(["deep" * 10] * 8):
        (top / folder).mkdir(parents=True)
    (top / "text").write_bytes(samples.prose(20_000))
    for name in *ODD_NAMES, "private/inner/secret", "fixed/file":
        (top / name).write_bytes(os.fsencode(name))
    (top / "nothing").touch(0o751)
    os.link(top / "text", top / "private/twin")
    os.symlink("/" + "far/" * 40, top / "dangling")
    os.symlink("private", top / "shortcut")
    os.mkfifo(top / "fifo", 0o640)
    for name, time in ("nothing", -1_500_000_001), ("fixed/file", -7), ("empty", 2**33 * 10**9):
        os.utime(top / name, ns=(time, time))
    (top / "private").chmod(0o700)
    (top / "fixed").chmod(0o555)


def snapshot(top):
    """All that must come back, by name."""
    found = {}
    for path in [Path(top), *Path(top).rglob("*")]:
        status = path.lstat()
        is_file = stat.S_ISREG(status.st_mode)
        content = path.read_bytes() if is_file else path.is_symlink() and os.readlink(path)
        found[path.relative_to(top)] = status.st_mode, status.st_mtime_ns, status.st_nlink, content
    return found


def member(name, content=b"", **fields):
    info = tarfile.TarInfo(name)
    for field, value in {"size": len(content), **fields}.items():
        setattr(info, field, value)
    return info.tobuf() + content + bytes(-len(content) % 512)


def symlink(name, target):
    return member(name, type=tarfile.SYMTYPE, linkname=target)


def hard_link(name, target):
    return member(name, type=tarfile.LNKTYPE, linkname=target)


def folder(name, mode=0o755):
    return member(name, type=tarfile.DIRTYPE, mode=mode)


def packed(*members):
    """An archive with no index."""
    return bpe.compress(b"".join(members) + bytes(1024), 1)


class Pipe(io.BytesIO):
    def seekable(self):
        return False


def mode(path):
    return stat.S_IMODE(os.lstat(path).st_mode)
