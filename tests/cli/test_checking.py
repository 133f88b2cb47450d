"""`bpe -t`, `-l` and `--recover`."""

import io
import json
import subprocess
import tarfile
from pathlib import Path

import pytest

import bpecompress
from tests import cases, samples
from tests.handmade import block, frame, hash32, segment
from tests.platforms import needs_posix
from tests.samples import BLOCK, DEFAULT_BLOCK

DATA = samples.noise(4 * BLOCK)


def damaged(data, *offsets):
    packed = bytearray(bpecompress.compress(data, 3))
    for offset in offsets:
        packed[offset] ^= 1
    return bytes(packed)


def test_test_tells_the_kinds_of_failure_apart(bpe):
    bpe("a")
    Path("b.bpe").write_bytes(damaged(DATA, 99, 2 * BLOCK + 999))
    Path("c.bpe").write_bytes(cases.UNSUPPORTED["kind"][0])
    names = ["a.bpe", "b.bpe", "c.bpe", "d.bpe"]
    reports = json.loads(bpe("-t", "--json", *names, status=1).stdout)
    assert [report["status"] for report in reports] == [
        "ok",
        "damaged",
        "unsupported",
        "unreadable",
    ]
    assert reports[1]["ranges"] == [[5, BLOCK + 24], [2 * BLOCK + 47, 3 * BLOCK + 70]]
    said = bpe("-t", *names, status=1).stderr
    assert "b.bpe: damaged" in said and f"5-{BLOCK + 24}" in said and "3 failed" in said


@pytest.mark.parametrize("offset", [0, 8, -20, -6, -1])
def test_test_checks_headers_index_and_end_marker(bpe, offset):
    Path("b.bpe").write_bytes(packed := damaged(DATA, offset))
    [report] = json.loads(bpe("-t", "--json", "b.bpe", status=1).stdout)
    [(start, end)] = report["ranges"]
    assert start <= offset % len(packed) < end
    bpe("-t", input=packed, status=1)


def test_finding_nothing_to_test_is_a_failure(bpe):
    assert "found no .bpe file" in bpe("-tr", ".", status=1).stderr


def test_list_beyond_4_gib(bpe):
    zeros = block(bytes(1 << 24), segment(1 << 24, [bytes(3)] * 12, bytes(1 << 12)))
    Path("b.bpe").write_bytes(packed := frame(*[zeros] * 300))
    [report] = json.loads(bpe("-l", "--json", "b.bpe").stdout)
    assert (report["size"], report["blocks"]) == (300 << 24, 300)
    assert report["content_checksum"] == hash32(zeros["checksum"] * 300)[::-1].hex()
    assert b"5,033,164,800" in bpe("-l", input=packed).stdout
    with bpecompress.open("b.bpe") as file:
        assert (file.seek(-3, io.SEEK_END), file.read()) == ((300 << 24) - 3, bytes(3))


@pytest.mark.parametrize("offset", [BLOCK + 30, BLOCK + 999], ids=["header", "payload"])
def test_recover_keeps_offsets_and_the_source(bpe, offset):
    Path("b.bpe").write_bytes(packed := damaged(DATA, offset))
    said = bpe("--recover", "--rm", "b.bpe", status=1).stderr
    assert f"output bytes {BLOCK}-{2 * BLOCK} are lost" in said and "unknown" not in said
    expected = DATA[:BLOCK] + bytes(BLOCK) + DATA[2 * BLOCK :]
    assert Path("b").read_bytes() == expected and Path("b.bpe").exists()
    assert bpe("--recover", input=packed, status=1).stdout == expected


def test_recover_at_the_default_level(bpe):
    first, later = (samples.prose(4 * BLOCK, seed) * 20 for seed in range(2))
    data = first[:DEFAULT_BLOCK] + later[DEFAULT_BLOCK:]  # No later block copies from the first.
    packed = bytearray(bpe(input=data).stdout)
    packed[999] ^= 1
    saved = bpe("--recover", input=packed, status=1).stdout
    assert saved == bytes(DEFAULT_BLOCK) + data[DEFAULT_BLOCK:]


def test_recover_says_when_a_gap_is_unknown(bpe):
    done = bpe("--recover", input=bpecompress.compress(DATA, 3)[: BLOCK + 30], status=1)
    assert done.stdout == DATA[:BLOCK] and "unknown length" in done.stderr


def test_recover_on_an_intact_file_and_on_a_foreign_one(bpe):
    assert bpe("--recover", input=bpecompress.compress(DATA)).stdout == DATA
    assert "no intact block" in bpe("--recover", "a", "-o", "b", status=1).stderr
    assert not Path("b").exists()


@needs_posix("GNU tar")
def test_later_members_of_a_tar_come_back(bpe):
    with tarfile.open("t.tar", "w") as archive:
        for number in range(20):
            Path(f"m{number}").write_bytes(samples.noise(100_000, number))
            archive.add(f"m{number}")
    Path("b.bpe").write_bytes(damaged(Path("t.tar").read_bytes(), BLOCK + 9999))
    assert "tar --ignore-zeros" in bpe("--recover", "b.bpe", status=1).stderr
    done = subprocess.run(["tar", "--ignore-zeros", "-xOf", "b", "m19"], capture_output=True)
    assert done.stdout == samples.noise(100_000, 19)


def test_recover_says_that_nothing_is_lost_only_if_it_knows(bpe):
    packed = damaged(b"one", -1)
    assert "no content is lost" in bpe("--recover", input=packed, status=1).stderr
    assert "unknown length" in bpe("--recover", input=packed[:-3], status=1).stderr


def test_recover_writes_nothing_if_it_recovers_nothing(bpe):
    done = bpe("--recover", input=damaged(DATA[:9999], 99), status=1)
    assert done.stdout == b"" and "no intact block" in done.stderr


def test_the_bound_on_holes_covers_all_files_of_a_run(bpe):
    packed = frame(block(b"a"), block(b"b", raw_offset=1 << 40))
    for name in "xyz":
        Path(f"{name}.bpe").write_bytes(packed)
    bpe("--recover", "x.bpe", "y.bpe", "z.bpe", status=1)
    total = sum(Path(name).stat().st_size for name in "xyz")
    assert 64 << 20 <= total <= (64 << 20) + 16384 * 3 * len(packed)
