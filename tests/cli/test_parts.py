"""`--range`, and the options that size a frame's blocks."""

import json
from pathlib import Path

import pytest

import bpecompress
from bpecompress import archives
from tests import samples

DATA = samples.noise(20_000)
PACKED = bpecompress.compress(DATA, block_size=4096)


@pytest.mark.parametrize(
    ("text", "part"),
    [
        ("5000:9K", slice(5000, 9216)),
        ("-100:", slice(-100, None)),
        (":-1k", slice(-1024)),
        ("-1M:1M", slice(None)),
        ("9:3", slice(0)),
        ("1M:", slice(0)),
    ],
)
def test_a_range_is_a_slice(bpe, text, part):
    Path("a.bpe").write_bytes(PACKED)
    assert bpe("-dc", "--range", text, "a.bpe").stdout == DATA[part]
    piped = bpe("-dc", f"--range={text}", input=PACKED, status=int("-" in text))
    assert "end of a pipe" in piped.stderr if "-" in text else piped.stdout == DATA[part]


def test_a_range_reads_only_its_blocks(bpe):
    Path("a.bpe").write_bytes(PACKED[:6000] + b"oops" + PACKED[6004:])
    assert bpe("-dc", "--range", "8K:", "a.bpe").stdout == DATA[8192:]
    bpe("-dc", "--range", "5000:5001", "a.bpe", status=1)
    Path("a.bpe").write_bytes(PACKED[:-1])
    assert bpe("-dc", "--range", ":9", "a.bpe").stdout == DATA[:9]


def test_sizes_reach_the_frame_and_are_ignored_with_d(bpe):
    options = "--block-size", "4K", "--window", "1G"
    packed = bpe(*options, input=DATA).stdout
    assert packed == bpecompress.compress(DATA, block_size=4096, window=1 << 30)
    assert bpe("-d", *options, input=packed).stdout == DATA


@pytest.mark.parametrize(
    "arguments",
    ["--range 1:2", "-dc --range 5", "-dc --range a:", "--window 3G", "-t --block-size 4K"],
)
def test_wrong_usage(bpe, arguments):
    assert "bpe --help" in bpe(*arguments.split(), "a", status=2).stderr


def test_an_archives_index_is_not_parity(bpe):
    archives.create("plain.bpe", "a")
    archives.create("safe.bpe", "a", parity=10)
    plain, safe = json.loads(bpe("-l", "--json", "plain.bpe", "safe.bpe").stdout)
    assert plain["parity_size"] == 0 < safe["parity_size"]
    bpe("-t", "plain.bpe", "safe.bpe")
