import errno
import io
import os
import stat
import tarfile
from pathlib import Path

import pytest

from bpecompress.archives import Archive, ArchiveError, create
from tests.trees import (
    WAYS_OUT,
    Pipe,
    folder,
    hard_link,
    member,
    mode,
    packed,
    prepare_way_out,
    snapshot,
)

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")


def extract(*members, names=None, kind=io.BytesIO, **options):
    """Into `out`. Returns the names of the members that failed."""
    try:
        with Archive(kind(packed(*members))) as archive:
            archive.extract("out", names, **options)
    except ArchiveError as error:
        assert error.problems, error
        return [problem.name for problem in error.problems]
    return []


@pytest.mark.parametrize("way", WAYS_OUT)
def test_nothing_outside_changes(way):
    before = prepare_way_out(way)
    extract(*WAYS_OUT[way], owners=True)
    assert snapshot("outside") == before


def test_a_refused_member_is_named_and_the_rest_is_extracted():
    members = member("../a"), member("/b", b"b"), member("é\0"), hard_link("d", "e"), member("e")
    assert extract(*members) == ["../a", "é\0", "d"]
    assert sorted(os.listdir("out")) == ["b", "e"]


def test_the_last_member_of_a_name_wins_and_a_full_folder_stays():
    members = [member("a", b"1"), hard_link("b", "a"), member("a", b"2"), hard_link("a", "a")]
    members += [member("c"), folder("c"), member("c/d"), member("c"), folder("e"), member("e")]
    assert extract(*members) == ["c"]
    assert (Path("out/a").read_text(), Path("out/b").read_text()) == ("2", "1")
    assert os.path.isfile("out/c/d") and os.path.isfile("out/e")


def test_hard_links_without_their_target():
    members = member("a", b"text"), hard_link("b", "a"), hard_link("c", "./b"), member("d", b"d")
    assert extract(*members, names=["b", "c", "d", "typo"], kind=Pipe) == ["b", "c", "typo"]
    assert os.listdir("out") == ["d"]
    assert extract(*members, names=["b", "c", "d"]) == []
    assert Path("out/b").read_text() == "text" and os.path.samefile("out/b", "out/c")


def test_a_file_system_without_hard_links_gets_copies(monkeypatch):
    def refuse(*_, **__):
        raise PermissionError(errno.EPERM, "no links")

    monkeypatch.setattr(os, "link", refuse)
    assert extract(member("a", b"text"), hard_link("b", "a")) == []
    assert Path("out/b").read_text() == "text"


@pytest.mark.parametrize("case", ["new", "there already", "not chosen", "listed last"])
def test_a_private_folder_and_file_are_never_open(monkeypatch, case):
    members = [folder("a", 0o700), member("a/file", b"secret", mode=0o640)]
    if case == "there already":
        os.makedirs("out/a")
    seen, fchmod = [], os.chmod

    def watch(file, *arguments, **options):
        if stat.S_ISREG((status := os.stat(file)).st_mode):
            seen.append((mode("out/a"), stat.S_IMODE(status.st_mode)))
        fchmod(file, *arguments, **options)

    monkeypatch.setattr(os, "chmod", watch)
    names = "a/file" if case == "not chosen" else None
    assert extract(*members[:: -1 if case == "listed last" else 1], names=names) == []
    assert seen == [(0o700, 0o600)] and (mode("out/a"), mode("out/a/file")) == (0o700, 0o640)


def test_read_only_folders_are_filled_twice_without_root(unprivileged):
    members = folder("a", 0o500), folder("a/b", 0o555), member("a/b/c", mode=0o400), member("d/e")
    with unprivileged():
        assert extract(*members) == extract(*members) == []
    assert [mode(f"out/{name}") for name in ("a", "a/b", "a/b/c", "d")] == [
        0o500,
        0o555,
        0o400,
        0o755,
    ]


def test_set_id_bits_and_devices_need_owners():
    members = member("a", mode=0o6755), member("b", type=tarfile.CHRTYPE), folder("c", 0o3775)
    assert extract(*members) == ["b"]
    assert (mode("out/a"), mode("out/c")) == (0o755, 0o3775)


@needs_root
def test_owners_come_back_by_name_or_else_by_number():
    members = member("a", mode=0o4755, uid=77, gid=88), member("b", uid=77, uname="root")
    assert extract(*members, member("c", mode=0o4755, uid=-1), owners=True) == ["c"]
    assert [os.stat(f"out/{name}").st_uid for name in "ab"] == [77, 0]
    assert (mode("out/a"), os.stat("out/a").st_gid, mode("out/c")) == (0o4755, 88, 0o755)


def test_a_full_disk_ends_the_run_and_costs_no_file(monkeypatch):
    def fail(*_, **__):
        raise OSError(errno.ENOSPC, "full")

    extract(member("a", b"old"))
    monkeypatch.setattr(os, "replace", fail)
    with pytest.raises(OSError, match="full"):
        extract(member("a", b"new"))
    assert os.listdir("out") == ["a"] and Path("out/a").read_text() == "old"


def test_compare_names_each_difference(tree):
    create("a.bpe", "tree")
    os.chdir("tree")
    Path("fixed/file").write_text("fixed/FILE")
    Path("-dash").write_text("longer")
    os.chmod("empty", 0o711)
    for name in "shortcut", "fifo", "nothing", "private/twin", " space ":
        os.unlink(name)
    os.symlink("empty", "shortcut")
    os.link("private/inner/secret", " space ")
    for name in "fifo", "empty/new", "skipped":
        Path(name).touch()
    Path("private/twin").write_bytes(Path("text").read_bytes())
    with Archive("../a.bpe") as archive:
        differences = archive.compare("..", exclude=["skipped", " space "])
        assert archive.compare("..", ["tree/dangling"]) == []
        assert (
            "only in the folder" in archive.compare("..", ["tree/ space ", "tree/private"])[-1][1]
        )
    assert {name.removeprefix("tree/"): why.split(":")[0] for name, why in differences} == {
        "-dash": "size differs",
        "empty": "mode differs",
        "empty/new": "not in the archive",
        "fifo": "is a FIFO only in the archive",
        "fixed/file": "content differs",
        "nothing": "not in the folder",
        "shortcut": "target differs",
        "text": "is a hard link to tree/private/twin only in the archive",
    }


def test_compare_takes_the_last_member_of_a_name():
    Path("a").write_text("2")
    assert Archive(Pipe(packed(member("a", b"1"), member("a", b"2")))).compare(".") == []
