"""Repair to the byte, the advice of read errors, and `recover`."""

import io
import json
import os
import random
from contextlib import suppress
from pathlib import Path

import pytest

import bpecompress as bpe
from tests import damage, samples
from tests.damage import damaged, flipped, repaired
from tests.processes import run

pytestmark = pytest.mark.usefixtures("here")

DATA = samples.prose(400_000) + random.Random(0).randbytes(3_000_000)
PACKED = bpe.compress(DATA, 1, parity=3)
RUINED = PACKED[:1_000_000] + bytes(300_000) + PACKED[1_300_000:]


def log():
    """Three appended frames, each with flushes."""
    for number in range(3):
        with bpe.open("log", "at", parity=3, encoding="utf-8") as file:
            for line in range(3):
                print("line", number, line, file=file, flush=True)
    return Path("log").read_bytes()


@pytest.mark.parametrize("kind", damage.KINDS)
def test_the_promised_damage_is_repaired(kind):
    rng = random.Random(1)
    for _ in range(5):
        assert repaired(damaged(PACKED, kind, rng)) == PACKED


def test_many_more_flipped_bits_than_parity_rows_are_repaired():
    data = PACKED
    for place in range(5, 3_000_000, 100_003):
        data = flipped(data, place)
    assert repaired(data) == PACKED


def test_a_small_file_survives_a_flipped_bit_anywhere():
    for packed in bpe.compress(b"", parity=1), bpe.compress(DATA[:300], 3, parity=1), log():
        for place in range(len(packed)):
            assert repaired(flipped(packed, place, place % 8)) == packed, place


def test_worse_damage_is_never_repaired_wrongly():
    packed, rng = log(), random.Random(3)
    outcomes = set()
    for _ in range(600):
        data, size = bytearray(packed), rng.randrange(1, 600)
        damage.overwrite(data, rng.randrange(len(packed) - size + 1), size, rng)
        outcomes.add(repaired(bytes(data)))
    assert outcomes == {packed, None}


def test_zeros_that_may_have_been_a_frame_are_not_taken_for_padding():
    first = bpe.compress(DATA[:999], parity=3)
    data = first[:-3] + bytes(200)
    assert repaired(data) is None
    assert bpe.recover(io.BytesIO(data), io.BytesIO()).lost == [(999, 999)]
    assert repaired(flipped(first, 30) + bytes(512)) == first + bytes(512)


def test_the_parity_of_a_nested_file_is_left_alone():
    inner = flipped(bpe.compress(DATA[-90_000:], parity=3), 500)
    outer = bpe.compress(inner, 3, parity=3)
    assert inner in outer
    assert repaired(flipped(outer, 50_000)) == outer


def test_a_frame_that_was_torn_in_its_parity_and_appended_to_is_repaired():
    Path("log").write_bytes(PACKED[:-30_000])
    with pytest.warns(RuntimeWarning), bpe.open("log", "ab", parity=3) as file:
        file.write(b"more")
    packed = Path("log").read_bytes()
    assert repaired(flipped(packed, 99)) == packed


@pytest.mark.parametrize("place", [0, 4, 9, 2_000_000, len(PACKED) - 2])
def test_a_read_error_says_that_repair_is_possible(place):
    data = flipped(PACKED, place, 3)
    for read in bpe.decompress, lambda data: bpe.open(io.BytesIO(data)).read():
        with pytest.raises(bpe.BPEError, match="can repair this: use bpe --repair"):
            read(data)


def test_a_read_error_promises_no_repair_that_is_impossible():
    with pytest.raises(bpe.CorruptDataError, match="more than its parity can repair"):
        bpe.decompress(RUINED)
    with pytest.raises(bpe.CorruptDataError, match=r"\d\)$"):
        bpe.decompress(PACKED + flipped(bpe.compress(DATA[:999]), 99))


@pytest.mark.parametrize("place", [4, 1000, len(PACKED) - 1000])
def test_the_command_finds_and_repairs_damage(place):
    Path("a").write_bytes(DATA)
    run("bpe", "-1", "--parity", "3", "a")
    path = Path("a.bpe")
    assert path.read_bytes() == PACKED
    path.write_bytes(flipped(PACKED, place, 3))
    path.chmod(0o640)
    before = path.stat()
    [report] = json.loads(run("bpe", "-t", "--json", path, status=1).stdout)
    assert report["repairable"] and report["ranges"][0][0] <= place < report["ranges"][0][1]
    run("bpe", "--repair", path)
    assert path.read_bytes() == PACKED
    assert (path.stat().st_mode, path.stat().st_mtime_ns) == (before.st_mode, before.st_mtime_ns)


def test_the_command_leaves_alone_what_it_cannot_or_need_not_repair():
    for data, status in (RUINED, 1), (PACKED, 0), (flipped(bpe.compress(DATA[:999]), 99), 1):
        (path := Path("a.bpe")).write_bytes(data)
        inode = path.stat().st_ino
        run("bpe", "--repair", path, status=status)
        assert (path.read_bytes(), path.stat().st_ino, os.listdir()) == (data, inode, ["a.bpe"])


def test_recovery_uses_parity_first():
    Path("a.bpe").write_bytes(damaged(PACKED, damage.burst, random.Random(1)))
    os.chmod("a.bpe", 0o600)
    report = bpe.recover("a.bpe", Path("b"))
    assert (report.complete, report.lost, Path("b").read_bytes()) == (True, [], DATA)
    assert os.stat("b").st_mode == os.stat("a.bpe").st_mode
    assert run("bpe", "--recover", "-c", "a.bpe", status=1).stdout == DATA


def test_recover_reports_what_is_lost():
    report = bpe.recover(io.BytesIO(RUINED), out := io.BytesIO())
    [(start, end)] = report.lost
    assert not report.complete
    assert out.getvalue() == DATA[:start] + bytes(end - start) + DATA[end:]


def test_recover_overwrites_nothing_and_leaves_nothing_if_it_fails():
    Path("a").write_bytes(PACKED)
    with pytest.raises(FileExistsError):
        bpe.recover("a", "a")
    with open("a", "r+b") as file, pytest.raises(ValueError, match="also the source"):
        bpe.recover("a", file)
    with suppress(bpe.CorruptDataError):
        bpe.recover(io.BytesIO(b"no frame"), "b")
    assert (os.listdir(), Path("a").read_bytes()) == (["a"], PACKED)
