import io
import os
import tarfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import fsspec
import pytest

import bpecompress as bpe
from bpecompress.archives import Archive, ArchiveError, create
from tests import handmade, samples
from tests.damage import flipped
from tests.trees import Pipe, folder, hard_link, member, packed

SIZE = 30_000
NAMES = [f"in/{number:02}" for number in range(40)]


@pytest.fixture
def stored():
    """Noise, in blocks that are smaller than a member."""
    os.mkdir("in")
    for seed, name in enumerate(NAMES):
        Path(name).write_bytes(samples.noise(SIZE, seed))
    create("a.bpe", "in", block_size=16 << 10)
    return Path("a.bpe").read_bytes()


def counted(file):
    read, file.count = file.read, 0

    def count(size):
        file.count += len(data := read(size))
        return data

    file.read = count
    return file


@pytest.mark.parametrize("kind", ["memory", "fsspec"])
def test_a_call_reads_only_the_blocks_that_it_needs(stored, kind):
    class Remote(fsspec.spec.AbstractBufferedFile):
        def _fetch_range(self, start, end):
            return stored[start:end]

    remote = Remote(fsspec.filesystem("memory"), "a", size=len(stored), cache_type="none")
    file = counted(remote if kind == "fsspec" else type("File", (io.BytesIO,), {})(stored))
    with Archive(file) as archive:
        assert archive.names() == ["in", *NAMES] and file.count < 3000
        assert archive.open("in/20").read() == Path("in/20").read_bytes()
        assert file.count < SIZE + 40_000
        archive.extract("out", ["in/30"])
        assert file.count < 2 * SIZE + 100_000 and os.listdir("out/in") == ["30"]
    assert not file.closed


def test_open_gives_independent_files_that_seek():
    members = member("a", b"old"), member("a", b"0123456789"), hard_link("b", "a"), folder("c")
    with Archive(io.BytesIO(packed(*members))) as archive:
        first, second = archive.open("./a").raw, archive.open(Path("b"))
        assert (first.read(2), second.seek(-3, 2), second.read()) == (b"01", 7, b"789")
        assert (first.read(), first.seek(99), first.read()) == (b"23456789", 99, b"")
        with pytest.raises(KeyError):
            archive.open("missing")
        with pytest.raises(ValueError, match="regular"):
            archive.open("c")
    with Archive(Pipe(packed(*members))) as archive:
        assert archive.names() == ["a", "a", "b", "c"]
        for call in archive.open, archive.extract:
            with pytest.raises(io.UnsupportedOperation):
                call("a")


def test_a_damaged_index_means_a_scan(stored):
    at = stored.rindex(b"\x89BPE")
    for place in at - 10, at + 30:
        file = counted(type("File", (io.BytesIO,), {})(flipped(stored, place)))
        if place < at:  # A block's header is damage that no reader can pass.
            with pytest.raises(bpe.CorruptDataError):
                Archive(file).names()
        else:
            assert Archive(file).names() == ["in", *NAMES] and file.count > len(stored) - 1000


def with_index(tar, *columns, version="1"):
    tar += bytes(tarfile.RECORDSIZE - len(tar))
    index = bpe.compress("\0".join([version, *map(str, columns)]).encode())
    blocks = [handmade.block(tar), *(handmade.skippable(p, 129) for p in (index[:9], index[9:]))]
    return Archive(io.BytesIO(handmade.frame3(*blocks)))


def test_the_index_is_as_specified_and_is_held_to_the_headers():
    tar, rest = member("a", b"text", mtime=2), ["0", "", "", "", 0, 0, 0o644, 2 * 10**9, 0, 0]
    assert with_index(tar, "a", *rest, 4, 512).open("a").read() == b"text"
    false = with_index(tar, "b", *rest, 4, 512)
    assert false.names() == ["b"]
    for call in false.open, false.extract:
        with pytest.raises(ArchiveError, match="does not match"):
            call("b")
    assert os.listdir("b") == []
    for wrong in [4], [-4, 512], ["x", 512], [99_999, 512]:
        assert with_index(tar, "b", *rest, *wrong).names() == ["a"]
    assert with_index(tar, "b", *rest, 4, 512, version="2").names() == ["a"]


def test_an_index_cannot_pass_a_file_off_as_a_link_to_another():
    tar = member("a", b"text") + member("b", b"")
    columns = ["a", "b", "0", "1", "", "a", *[""] * 4, *[0] * 4, 0o644, 0o644, *[0] * 6, 4, 0]
    archive = with_index(tar, *columns, 512, 512)
    assert archive.open("a").read() == b"text"
    with pytest.raises(ArchiveError, match="does not match"):
        archive.open("b")


def test_an_index_cannot_bend_a_chain_of_links():
    tar = member("a", b"text") + member("x", b"evil")
    tar += member("b", type=tarfile.LNKTYPE, linkname="a")
    tar += member("c", type=tarfile.LNKTYPE, linkname="b")
    rest = [*[""] * 8, *[0] * 8, *[0o644] * 4, *[0] * 12, 4, 4, 0, 0, *[512] * 4]
    assert with_index(tar, *"axbc0011", "", "", "a", "b", *rest).open("c").read() == b"text"
    false = with_index(tar, *"axbc0011", "", "", "x", "b", *rest)
    with pytest.raises(ValueError, match="not a regular file"):
        false.open("c")
    with pytest.raises(ArchiveError, match="hard link"):
        false.extract("out", ["c"])
    assert os.listdir("out") == []


def test_an_index_may_describe_headers_that_are_spelled_otherwise():
    tar = member("a", b"text", pax_headers={"comment": "hello"})
    archive = with_index(tar, "a", "0", "", "", "", 0, 0, 0o644, 0, 0, 0, 4, 1536)
    assert archive.open("a").read() == b"text"


@pytest.mark.parametrize(
    ("kind", "mode", "major", "size"),
    [("5", 0o755, 0, 4), ("0", 0o10644, 0, 4), ("0", -1, 0, 4), ("0", 0o644, 1, 4), ("x", 0, 0, 0)],
)
def test_an_index_that_no_header_could_match_is_ignored(kind, mode, major, size):
    columns = "b", kind, "", "", "", 0, 0, mode, 0, major, 0, size, 512
    assert with_index(member("a", b"text"), *columns).names() == ["a"]


def test_a_sparse_file_is_read_from_any_place():
    headers = {"GNU.sparse.map": "2,3,5,1,9,2", "GNU.sparse.realsize": "13"}
    content = b"\0\0abcd\0\0\0ef\0\0"
    with Archive(io.BytesIO(packed(member("a", b"abcdef", pax_headers=headers)))) as archive:
        file = archive.open("a").raw
        for start in reversed(range(15)):
            file.seek(start)
            assert file.read() == content[start:]


def test_damage_costs_only_the_members_that_it_touches(stored):
    with pytest.raises(ArchiveError) as caught:
        Archive(io.BytesIO(flipped(stored, len(stored) // 2))).extract("out")
    lost = {problem.name for problem in caught.value.problems}
    assert 1 <= len(lost) <= 2
    assert {f"in/{name}" for name in os.listdir("out/in")} == set(NAMES) - lost


@pytest.mark.parametrize("kind", [io.BytesIO, Pipe])
def test_a_cut_is_an_error_and_leaves_only_whole_files(stored, kind):
    for size in 0, 3, len(stored) // 2, stored.rindex(b"\x89BPE"), len(stored) - 1:
        with pytest.raises(bpe.CorruptDataError):
            Archive(kind(stored[:size])).names()
        with pytest.raises(bpe.CorruptDataError):
            Archive(kind(stored[:size])).extract(f"out{size}")
    assert {path.stat().st_size for path in Path(f"out{len(stored) // 2}/in").iterdir()} == {SIZE}


GOOD = member("a", b"text")
BAD_TARS = {
    "empty": b"",
    "text": b"no tar" * 99,
    "cut in a header": GOOD + GOOD[:99],
    "cut in a file": GOOD[:514],
    "cut between members": GOOD,
    "bad header": GOOD + flipped(GOOD, 0) + bytes(1024),
    "zeroed header": GOOD + bytes(512) + GOOD + bytes(1024),
    "more after the end": GOOD + bytes(1024) + b"more",
    "negative size": GOOD + member("b", pax_headers={"size": "-1536"}) + bytes(1024),
    "huge header": GOOD + member("b", type=tarfile.XHDTYPE, size=1 << 32) + bytes(1024),
    "endless headers": member("b", type=tarfile.XHDTYPE) * 2000 + GOOD + bytes(1024),
    "false holes": member("b", pax_headers={"GNU.sparse.map": "0,999"}) + bytes(2048),
}


@pytest.mark.parametrize("name", BAD_TARS)
def test_a_bad_tar_file_is_never_a_short_listing(name):
    with pytest.raises(ArchiveError):
        Archive(io.BytesIO(bpe.compress(BAD_TARS[name], 1))).names()


def test_appended_frames_are_read(stored):
    Path("more").write_text("more")
    create("b.bpe", "more")
    for tail in Path("b.bpe").read_bytes(), packed(member("more", b"more")):
        archive = Archive(io.BytesIO(stored + tail))
        assert archive.names() == ["in", *NAMES, "more"] and archive.open("more").read() == b"more"
    with pytest.raises(ArchiveError):
        Archive(io.BytesIO(stored + bpe.compress(b"no tar", 1))).names()


def test_threads_may_open_members_of_one_archive(stored):
    def start_of(name):
        return archive.open(name).read(9)

    names = NAMES * 10
    with Archive("a.bpe") as archive, ThreadPoolExecutor(8) as pool:
        assert archive.names() == ["in", *NAMES]
        assert list(pool.map(start_of, names)) == [Path(name).read_bytes()[:9] for name in names]
