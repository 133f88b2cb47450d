"""Nobody can read an output who could not read its source."""

import os
import struct
from pathlib import Path

import pytest

from bpecompress.records import Column
from tests.cli.mishaps import refusing, run_patched

ACCESS, DEFAULT = "system.posix_acl_access", "system.posix_acl_default"


def acl(*, guest, group, other):
    """The owner has all rights, and `guest` is what one further user has."""
    nobody = 0xFFFFFFFF
    entries = [(1, 7, nobody), (2, guest, 4321), (4, group, nobody)]
    entries += [(16, guest | group, nobody), (32, other, nobody)]
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHI", *entry) for entry in entries)


ADMITS_GUEST = acl(guest=5, group=0, other=0)
BARS_GUEST = acl(guest=0, group=5, other=5)


@pytest.fixture(autouse=True)
def _needs_acls(here):
    try:
        os.setxattr(here, DEFAULT, ADMITS_GUEST)
        os.removexattr(here, DEFAULT)
    except (AttributeError, OSError):
        pytest.skip("needs POSIX ACLs")


def rights(path):
    found = os.getxattr(path, ACCESS) if ACCESS in os.listxattr(path) else None
    return os.stat(path).st_mode & 0o777, found


@pytest.mark.parametrize("entries", [ADMITS_GUEST, BARS_GUEST])
def test_an_acl_carries_over(bpe, entries):
    os.setxattr("a", ACCESS, entries)
    bpe("a")
    assert rights("a.bpe") == rights("a") and rights("a")[1] == entries


@pytest.mark.parametrize("entries", [ADMITS_GUEST, BARS_GUEST])
def test_an_acl_that_cannot_be_set_leaves_what_all_had(bpe, entries):
    os.setxattr("a", ACCESS, entries)
    assert run_patched(refusing("setxattr", "ENOTSUP"), "a") == "0\n"
    assert rights("a.bpe") == (0o700, None)


def test_the_folder_adds_no_readers(bpe):
    os.chmod("a", 0o640)
    os.setxattr(".", DEFAULT, ADMITS_GUEST)
    bpe("a")
    assert rights("a.bpe") == (0o640, None)
    assert run_patched(refusing("removexattr", "EPERM"), "a", "-o", "b") == "0\n"
    assert rights("b")[0] == 0o600


def test_mirrored_folders_get_the_acls_of_their_sources(bpe):
    os.makedirs("tree/guarded")
    os.chmod("tree", 0o750)
    os.setxattr("tree/guarded", ACCESS, BARS_GUEST)
    os.setxattr(".", DEFAULT, ADMITS_GUEST)
    bpe("-r", "tree", "--output-dir", "out")
    assert (rights("out"), rights("out/guarded")) == ((0o750, None), (0o755, BARS_GUEST))


def test_a_folder_with_two_sources_admits_only_whom_both_do(bpe):
    os.makedirs("one/both"), os.makedirs("two/both")
    os.setxattr("two/both", ACCESS, BARS_GUEST)
    bpe("-r", "one", "two", "--output-dir", "out")
    assert rights("out/both") == (0o700, None)


def test_a_private_pipe_gives_a_private_output(bpe):
    bpe("/dev/stdin", "-o", "b", input=b"secret", umask=0)
    assert rights("b") == (0o600, None)


@pytest.mark.parametrize("entries", [None, BARS_GUEST])
def test_saving_over_a_file_keeps_its_permissions(entries):
    Path("old").touch(0o640)
    if entries:
        os.setxattr("old", ACCESS, entries)
    if os.geteuid() == 0:
        os.chown("old", 4000, 4001)
    os.setxattr(".", DEFAULT, ADMITS_GUEST)
    before = rights("old"), os.stat("old").st_uid, os.stat("old").st_gid
    Column([b"new"]).save("old")
    assert (rights("old"), os.stat("old").st_uid, os.stat("old").st_gid) == before
