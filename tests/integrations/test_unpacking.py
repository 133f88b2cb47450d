import os
import shutil
import tarfile
from contextlib import suppress
from pathlib import Path

import pytest

from bpecompress import integrations
from tests.trees import (
    WAYS_OUT,
    folder,
    hard_link,
    member,
    mode,
    packed,
    prepare_way_out,
    snapshot,
    symlink,
)

needs_filters = pytest.mark.skipif(not hasattr(tarfile, "data_filter"), reason="needs 3.11.4")


@pytest.fixture(autouse=True)
def registered(here):
    integrations.register()


@pytest.fixture(params=["this Python", "before 3.11.4"])
def any_python(request, monkeypatch):
    if request.param == "before 3.11.4":
        monkeypatch.delattr(tarfile, "data_filter", raising=False)


def unpack(archive, **options):
    Path("t.tar.bpe").write_bytes(archive)
    shutil.unpack_archive("t.tar.bpe", "out", **options)


@pytest.mark.parametrize("way", WAYS_OUT)
@pytest.mark.skipif(os.name == "nt", reason="needs symbolic links")
def test_nothing_outside_changes(any_python, way):
    before = prepare_way_out(way)
    with suppress(tarfile.TarError, OSError):
        unpack(packed(*WAYS_OUT[way]))
    assert snapshot("outside") == before


@needs_filters
@pytest.mark.parametrize(
    "bad",
    [member("../a"), symlink("a", "/etc"), symlink("a", ".."), member("a", type=tarfile.FIFOTYPE)],
    ids=["dots", "absolute link", "link upwards", "FIFO"],
)
def test_what_the_data_filter_refuses_is_refused(bad):
    with pytest.raises(tarfile.FilterError):
        unpack(packed(bad))
    assert not os.listdir("out") and not os.path.exists("a")


def test_a_member_that_cannot_be_made_is_a_read_error(any_python):
    with pytest.raises(shutil.ReadError, match="hard link to missing"):
        unpack(packed(hard_link("a", "missing")))


@pytest.mark.skipif(os.name == "nt", reason="needs modes")
def test_modes_are_tamed_and_no_folder_is_opened_up(any_python):
    os.mkdir("out", 0o700), os.mkdir("out/old", 0o700), os.mkdir("usual")
    folders = [folder(name, 0o777) for name in (".", "old", "new")] + [folder("private", 0o500)]
    files = member("new/a", mode=0o6777), member("new/b", mode=0o077), member("late/c", mode=0o400)
    unpack(packed(*folders, *files, folder("late", 0o700)))
    expected = dict.fromkeys([".", "old", "private", "late"], 0o700)
    expected |= {"new": mode("usual"), "new/a": 0o755, "new/b": 0o644, "late/c": 0o600}
    assert {name: mode(f"out/{name}") for name in expected} == expected


@pytest.mark.parametrize("options", [{}, pytest.param({"filter": "tar"}, marks=needs_filters)])
def test_joined_archives_are_unpacked_whole(options):
    unpack(packed(member("a")) + packed(member("b")), **options)
    assert sorted(os.listdir("out")) == ["a", "b"]


@needs_filters
def test_a_filter_of_ones_own_is_obeyed():
    def rename(info, _):
        return info.replace(name="c") if info.name == "a" else None

    unpack(packed(member("a"), member("b")), filter=rename)
    assert os.listdir("out") == ["c"]
