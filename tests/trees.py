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


LONG = "d" * 247
# A chain of links whose real path is longer than PATH_MAX, where `realpath` gives up.
CHAIN = [
    each
    for depth, letter in enumerate("abcdefghijklmnop")
    for each in (folder(f"{LONG}/" * (depth + 1)), symlink(f"{LONG}/" * depth + letter, LONG))
]
WAYS_OUT = {
    "dots": [member("../outside/victim", b"x"), member("a/../../outside/new")],
    "link first": [symlink("a", "../outside"), member("a/victim", b"x"), folder("a/new")],
    "link there": [member("there/victim", b"x"), symlink("there/new", "x")],
    "file over a link": [symlink("a", "../outside/victim"), member("a", b"x", mode=0o777)],
    "file over a hard link": [member("twin", b"x", mode=0o777)],
    "folder over a link": [folder("there", 0o777), member("there/victim", b"x")],
    "link over a folder": [folder("a", 0o777), symlink("a", "../outside"), member("a/new")],
    "link as the top": [symlink(".", "../outside"), member("victim", b"x")],
    "hard links": [hard_link("a", "../outside/victim"), hard_link("b", "there/victim")],
    "hard link to a file there": [hard_link("a", "twin")],
    "hard link to a link": [symlink("a", "../outside/victim"), hard_link("b", "a")],
    "long chain": [
        *CHAIN,
        symlink("a/b/c/d/e/f/g/h/i/j/k/l/m/n/o/p/up", "../" * 16),
        symlink("escape", "a/b/c/d/e/f/g/h/i/j/k/l/m/n/o/p/up/../outside"),
        member("escape/victim", b"x"),
    ],
}


def prepare_way_out(way):
    """Makes the target `out`, with links to `outside`. Returns what that must stay like."""
    os.mkdir("outside"), os.mkdir("out")
    Path("outside/victim").write_text("safe")
    os.symlink("../outside", "out/there")
    os.link("outside/victim", "kept" if "over a hard" in way else "out/twin")
    before = snapshot("outside")
    if "over a hard" in way:
        os.link("outside/victim", "out/twin")
    return before
