import errno
import io
import os
import pickle
import socket
import tarfile
from pathlib import Path

import pytest

import bpecompress as bpe
from bpecompress.archives import Archive, ArchiveError, create
from tests.trees import Pipe, mode, snapshot


def names_of(*paths, **options):
    create(file := io.BytesIO(), paths, **options)
    return Archive(io.BytesIO(file.getvalue())).names()


@pytest.mark.parametrize("options", [{"level": 1}, {}, {"parity": 5, "block_size": 4096}], ids=str)
def test_everything_comes_back(tree, options):
    create("a.bpe", "tree", **options)
    for out, file in ("indexed", "a.bpe"), ("scanned", Pipe(Path("a.bpe").read_bytes())):
        with Archive(file) as archive:
            archive.extract(out)
        assert snapshot(f"{out}/tree") == snapshot("tree")
    with Archive("a.bpe") as archive, bpe.open("a.bpe") as file, tarfile.open(fileobj=file) as tar:
        assert archive.names() == tar.getnames()
        assert archive.compare(".") == []


def test_the_bytes_do_not_depend_on_threads(tree):
    for threads in 1, 2:
        create(f"{threads}.bpe", ["tree"], threads=threads, block_size=4096)
    assert Path("1.bpe").read_bytes() == Path("2.bpe").read_bytes()


def test_deep_folders_come_back():
    for branch in "ab":
        Path("top", branch, *"x" * 80).mkdir(parents=True)
    create("a.bpe", "top")
    with Archive("a.bpe") as archive:
        archive.extract("out")
    assert snapshot("out/top") == snapshot("top")


def test_names_lose_what_would_lead_outside(here):
    Path("a/b").mkdir(parents=True)
    assert names_of(here / "a/b") == [str(here / "a/b").lstrip("/")]
    assert names_of("../b", "../../a/", "..", folder="a/b") == ["b", "a", "a/b", ".", "b"]
    assert names_of(".", folder=b"a") == [".", "./b"]
    assert names_of() == []


@pytest.mark.parametrize(
    ("pattern", "left_out"),
    [
        ("*.o", "a.o sub/b.o"),
        ("sub/", "sub sub/b.o sub/sub"),
        ("./sub/sub", "sub/sub"),
        ("*/a.o", "a.o"),
        (".*", ".git"),
        ("/a.o", ""),
        ("su", ""),
    ],
)
def test_exclude(pattern, left_out):
    Path("sub").mkdir()
    for name in "a.o", ".git", "sub/b.o", "sub/sub":
        Path(name).touch()
    missing = set(names_of(".")) - set(names_of(".", exclude=[pattern]))
    assert missing == {f"./{name}" for name in left_out.split()}


def test_the_archive_and_sockets_are_left_out():
    with socket.socket(socket.AF_UNIX) as unused:
        unused.bind("socket")
    for _ in range(2):
        create("a.bpe", ".")
    with Archive("a.bpe") as archive:
        assert archive.names() == ["."] and archive.compare(".") == []
    with open("a.bpe", "wb") as file:
        create(file, ".")
    with Archive("a.bpe") as archive:
        assert archive.names() == ["."]


def test_hard_links_survive_names_that_come_twice():
    for folder in "x", "y":
        Path(folder).mkdir()
        Path(folder, "a").write_text(folder)
    os.link("x/a", "x/b")
    create("twice.bpe", ["a", "b", "a"], folder="x")
    with Archive("twice.bpe") as archive:
        archive.extract("out")
        assert os.path.samefile("out/a", "out/b") and archive.compare("x") == []
    Path("a").write_text("other")
    create("taken.bpe", ["a", "../a", "b"], folder="x")
    with Archive("taken.bpe") as archive:
        assert (archive.open("a").read(), archive.open("b").read()) == (b"other", b"x")


@pytest.mark.parametrize(
    ("change", "reason", "stored"),
    [
        (lambda: os.truncate("a", 2), "shrank", b"ab\0\0"),
        (lambda: os.truncate("a", 9), "changed", b"abcd"),
        (lambda: os.stat("missing"), "No such file", bytes(4)),
    ],
    ids=["shrinks", "grows", "cannot be read"],
)
def test_a_file_that_changes_or_vanishes_is_named(monkeypatch, change, reason, stored):
    Path("in").mkdir()
    os.chdir("in")
    for name in "abc":
        Path(name).write_text("abcd")
    read = os.read

    def meddle(*arguments):
        monkeypatch.setattr(os, "read", read)
        os.unlink("b")
        change()
        return read(*arguments)

    monkeypatch.setattr(os, "read", meddle)
    with pytest.raises(ArchiveError, match=reason) as caught:
        create("../a.bpe", ".")
    assert [name for name, _ in pickle.loads(pickle.dumps(caught.value)).problems] == ["./a", "./b"]
    with Archive("../a.bpe") as archive:
        assert (archive.open("a").read(), archive.open("c").read()) == (stored, b"abcd")


def test_what_cannot_be_read_is_named(unprivileged):
    Path("in/closed").mkdir(parents=True)
    Path("in/closed").chmod(0)
    Path("in/file").touch(0)
    Path("in/good").touch()
    assert names_of("in/good")
    with unprivileged(), pytest.raises(ArchiveError) as caught:
        create(file := io.BytesIO(), "in")
    assert [problem.name for problem in caught.value.problems] == ["in/closed", "in/file"]
    assert Archive(io.BytesIO(file.getvalue())).names() == ["in", "in/closed", "in/good"]


@pytest.mark.parametrize("error", [KeyboardInterrupt(), OSError(errno.ENOSPC, "full")], ids=repr)
def test_a_failure_keeps_the_old_archive(tree, monkeypatch, error):
    def fail(_):
        raise error

    Path("a.bpe").write_text("old")
    with pytest.raises(FileNotFoundError):
        create("a.bpe", ["tree", "mistyped"])
    with pytest.raises(ValueError, match="itself"):
        create("a.bpe", "a.bpe")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(type(error)):
        create("a.bpe", "tree")
    assert sorted(os.listdir()) == ["a.bpe", "tree"] and Path("a.bpe").read_text() == "old"


def test_one_private_member_makes_the_archive_private(tree):
    create("all.bpe", "tree")
    create("some.bpe", "tree", exclude=["private", "nothing"])
    assert (mode("all.bpe"), mode("some.bpe")) == (0o600, 0o644)
