"""Calls on slices of 100 B to 500 kB, beside zlib 6, and zstd 3 with its contexts reused."""

import argparse
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import bpecompress
from benchmarks.timing import best_seconds, check, files_under, markdown_table

Call = Callable[[bytes], bytes]
# Each size gets this many slices of a file. With few, the CPU would learn their branches by heart.
SLICES = {100: 200, 1000: 100, 10_000: 40, 100_000: 8, 500_000: 4}
ZLIB, ZSTD = "zlib 6", "zstd 3"


def all_codecs(levels: list[int]) -> dict[str, tuple[Call, Call]]:
    import zstandard

    def ours(level: int) -> tuple[Call, Call]:
        return lambda data: bpecompress.compress(data, level), bpecompress.decompress

    return {
        **{f"bpe {level}": ours(level) for level in levels},
        ZLIB: (lambda data: zlib.compress(data, 6), zlib.decompress),
        ZSTD: (zstandard.ZstdCompressor(3).compress, zstandard.ZstdDecompressor().decompress),
    }


def spread_slices(data: bytes, size: int) -> list[bytes]:
    starts = (i * (len(data) - size) // SLICES[size] for i in range(SLICES[size]))
    return [data[start : start + size] for start in starts]


def call_each(call: Call, inputs: list[bytes]) -> None:
    for data in inputs:
        call(data)


def measure(
    slices: list[bytes], codecs: dict[str, tuple[Call, Call]], rounds: int
) -> dict[str, tuple[float, float, float]]:
    """Each codec's ratio, and its seconds for one call to compress and to decompress."""
    jobs, ratios = {}, {}
    for name, (compress, decompress) in codecs.items():
        packed = list(map(compress, slices))
        check(list(map(decompress, packed)) == slices, f"{name} does not round-trip")
        ratios[name] = sum(map(len, slices)) / sum(map(len, packed))
        jobs[f"{name} in"] = partial(call_each, compress, slices)
        jobs[f"{name} out"] = partial(call_each, decompress, packed)
    each = {job: seconds / len(slices) for job, seconds in best_seconds(jobs, rounds).items()}
    return {name: (ratios[name], each[f"{name} in"], each[f"{name} out"]) for name in codecs}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", type=Path, nargs="+", help="files, or folders of them")
    parser.add_argument("--levels", type=int, nargs="+", default=[3, 6])


def run(args: argparse.Namespace) -> None:
    codecs = all_codecs(args.levels)
    files = [path.read_bytes() for path in files_under(args.paths)]
    for size in SLICES:
        results = [
            measure(spread_slices(data, size), codecs, args.rounds)
            for data in files
            if len(data) >= size
        ]
        if not results:
            print(f"No file has {size:,} bytes.")
            return
        means = {
            name: list(map(geometric_mean, zip(*(file[name] for file in results), strict=True)))
            for name in codecs
        }
        rows = [
            [
                name,
                f"{ratio:.2f}",
                f"{packing * 1e6:,.1f}",
                f"{means[ZLIB][1] / packing:.2f}",
                f"{unpacking * 1e6:,.2f}",
                f"{means[ZSTD][2] / unpacking:.2f}",
            ]
            for name, (ratio, packing, unpacking) in means.items()
        ]
        columns = ["Ratio", "Compress, µs", f"x {ZLIB}", "Decompress, µs", f"x {ZSTD}"]
        print(markdown_table([f"{size:,} bytes", *columns], rows))
