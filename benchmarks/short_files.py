"""Whole text files of 200 B to 64 kB, beside gzip 6, Brotli 11, zlib 6 and zstd 3."""

import argparse
import zlib
from collections.abc import Iterable
from functools import partial
from operator import le, truediv
from pathlib import Path
from statistics import geometric_mean

import bpecompress
from benchmarks.short_packages import BANDS
from benchmarks.small import ZLIB, ZSTD, all_codecs, measure
from benchmarks.timing import check, files_under, table_of_columns

GZIP_WRAPPER = 16 + zlib.MAX_WBITS


def sizes(packed: Iterable[bytes]) -> list[int]:
    return list(map(len, packed))


def band_figures(files: list[bytes], rounds: int) -> dict[str, str]:
    import cramjam

    strongest = [bpecompress.compress(data, 9) for data in files]
    check(list(map(bpecompress.decompress, strongest)) == files, "level 9 does not round-trip")
    level_6, level_9 = sizes(bpecompress.compress(data, 6) for data in files), sizes(strongest)
    gzip = sizes(map(partial(zlib.compress, level=6, wbits=GZIP_WRAPPER), files))
    brotli = sizes(bytes(cramjam.brotli.compress(data, level=11)) for data in files)
    timed = measure(files, all_codecs([6]), rounds)
    _, writing, reading = timed["bpe 6"]
    return {
        "Files": f"{len(files)}",
        "Level 6, ratio / gzip 6": f"{geometric_mean(map(truediv, gzip, level_6)):.3f}",
        "Level 9, ratio / Brotli 11": f"{geometric_mean(map(truediv, brotli, level_9)):.3f}",
        f"Level 6, writing / {ZLIB}": f"{timed[ZLIB][1] / writing:.2f}",
        f"Level 6, reading / {ZSTD}": f"{timed[ZSTD][2] / reading:.2f}",
        "Level 6, no larger than gzip": f"{sum(map(le, level_6, gzip)) / len(files):.1%}",
    }


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", type=Path, nargs="+", help="such as a half from short_packages")


def run(args: argparse.Namespace) -> None:
    files = [path.read_bytes() for path in files_under(args.paths)]
    results = {
        band: band_figures(chosen, args.rounds)
        for band, lengths in BANDS.items()
        if (chosen := [data for data in files if len(data) in lengths])
    }
    if not results:
        raise SystemExit("No file has 200 B to 64 kB.")
    print(table_of_columns("", results))
