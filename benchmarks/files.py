"""Streaming, the command and random access on one large file, beside the zstd command."""

import argparse
import io
import random
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import bpecompress
from benchmarks.timing import best_seconds, check, markdown_table

BPE = str(Path(sys.executable).with_name("bpe"))


class CountingFile(io.FileIO):
    count = 0

    def read(self, size: int | None = -1) -> bytes:
        data = super().read(size)
        self.count += len(data)
        return data


def call(*command: object) -> None:
    subprocess.run(list(map(str, command)), stdout=subprocess.DEVNULL, check=True)


def stream(path: Path, threads: int) -> None:
    with bpecompress.open(path, threads=threads) as file:
        while file.read(1 << 20):
            pass


def share_read(path: Path, data: bytes) -> float:
    """The most that opening the file and reading 4 KiB of it takes, over 50 offsets."""
    most = 0
    for offset in random.Random(0).sample(range(len(data)), 50):
        with CountingFile(path) as source, bpecompress.open(source) as file:
            file.seek(offset)
            check(file.read(4096) == data[offset : offset + 4096], "random access")
            most = max(most, source.count)
    return most / path.stat().st_size


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", type=Path, help="repeated to fill the size; best over 16 MB")
    parser.add_argument("--size", type=int, default=10**9, help="default: 1 GB")
    parser.add_argument("--levels", type=int, nargs="+", default=[3, 6])


def run(args: argparse.Namespace) -> None:
    text = args.text.read_bytes()
    data = (text * (args.size // len(text) + 1))[: args.size]
    out, rows = bytearray(len(data)), []
    with tempfile.TemporaryDirectory() as folder:
        zst = Path(folder, "text.zst")
        subprocess.run(["zstd", "-9", "-T0", "-qo", zst], input=data, check=True)
        jobs = {"zstd -dc, level 9": partial(call, "zstd", "-dc", zst)}
        for level in args.levels:
            path = Path(folder, f"{level}.bpe")
            path.write_bytes(packed := bpecompress.compress(data, level, threads=0))
            check(
                bpecompress.decompress_into(packed, out) == len(data) and out == data, "round trip"
            )
            rows.append([f"Level {level}: share read for 4 KiB", f"{share_read(path, data):.2%}"])
            for threads in 1, 2:
                name = f"Level {level}, threads={threads}"
                into = partial(bpecompress.decompress_into, packed, out, threads=threads)
                jobs[f"{name}: decompress_into"] = into
                jobs[f"{name}: read in 1 MiB pieces"] = partial(stream, path, threads)
                jobs[f"{name}: bpe -dc"] = partial(call, BPE, "-dc", f"-T{threads}", path)
        for name, seconds in best_seconds(jobs, args.rounds).items():
            rows.append([name, f"{len(data) / 1e6 / seconds:,.0f} MB/s"])
        Path(folder, "empty").touch()
        starts = {
            "bpe": partial(call, BPE, "-c", Path(folder, "empty")),
            "python": partial(call, sys.executable, "-c", ""),
        }
        seconds = best_seconds(starts, 10 * args.rounds)
    rows.append(
        ["Start-up beyond Python's", f"{1000 * (seconds['bpe'] - seconds['python']):.0f} ms"]
    )
    print(markdown_table(["", "Result"], rows))
