"""Gigabytes, kills and scaling."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

import bpecompress as bpe
from tests import samples
from tests.processes import command, run_python

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("here")]


@pytest.mark.parametrize(
    ("options", "megabytes"),
    [
        ("level=3", 100),
        ("level=6, window=0", 2 * 150),
        ("level=6", 2 * 190 + 151),  # The manual's figures for two threads, a window and its index.
    ],
)
def test_a_5_gb_stream_takes_little_memory(here, options, megabytes):
    script = f"""
        import sys, bpecompress as bpe
        from tests import samples
        from tests.processes import peak_megabytes
        text = samples.prose(999_992)
        with bpe.open(sys.argv[1], "wb", {options}, threads=2) as file:
            for number in range(5000):
                file.write(number.to_bytes(8) + text)
        with bpe.open(sys.argv[1], threads=2) as file:
            for number in range(5000):
                assert file.read(1_000_000) == number.to_bytes(8) + text
            assert file.read() == b""
            file.seek(4_999_000_000)
            assert file.read(8) == (4999).to_bytes(8)
        print(peak_megabytes())
    """
    print(peak := float(run_python(script, str(here / "big.bpe"))), "MB")
    assert peak < megabytes
    os.unlink("big.bpe")


def test_one_call_beyond_4_gib():
    data = bytearray((4 << 30) + 99)
    data[-3:] = b"end"
    assert bpe.decompress(bpe.compress(data, 1, threads=0), max_output_size=None, threads=0) == data


@pytest.mark.parametrize("decompress", [False, True])
def test_a_whole_copy_survives_a_kill_at_any_moment(decompress):
    data = samples.mixture(3_000_000) * 4
    contents = {"a": data, "a.bpe": bpe.compress(data)}
    source = "a.bpe" if decompress else "a"

    def run_for(seconds):
        for name in os.listdir():
            os.unlink(name)
        Path(source).write_bytes(contents[source])
        start = time.monotonic()
        with subprocess.Popen([command("bpe"), "--rm", source, *["-d"] * decompress]) as child:
            try:
                child.wait(seconds)
            except subprocess.TimeoutExpired:
                child.send_signal(signal.SIGKILL)
        left = tuple(name for name in contents if Path(name).exists())
        assert left and all(Path(name).read_bytes() == contents[name] for name in left)
        return left, time.monotonic() - start

    whole = run_for(60)[1]
    outcomes = [run_for(1.3 * whole * moment / 150)[0] for moment in range(150)]
    print({outcome: outcomes.count(outcome) for outcome in outcomes})
    assert {("a",), ("a.bpe",)} <= set(outcomes)
