"""Tars of whole folders, beside zstd 9 with and without --long, and xz 6."""

import argparse
from pathlib import Path
from statistics import geometric_mean

import zstandard

from benchmarks.codecs import all_codecs, measure
from benchmarks.timing import files_under, markdown_table

LONG = zstandard.ZstdCompressionParameters.from_level(9, enable_ldm=True, window_log=27)
# Each is one of our figures, as a multiple of a peer's.
MULTIPLES = {
    "6: ratio / zstd 9": ("bpe 6", "zstd 9", "ratio"),
    "6: ratio / zstd 9 --long": ("bpe 6", "zstd 9 --long", "ratio"),
    "6: write / zstd 9": ("bpe 6", "zstd 9", "compress_speed"),
    "6: read / zstd 9": ("bpe 6", "zstd 9", "decompress_speed"),
}
SLOW_MULTIPLES = {"9: ratio / xz 6": ("bpe 9", "xz 6", "ratio")}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, help="tars, or folders of them")
    parser.add_argument("--quick", action="store_true", help="leave out level 9 and xz")


def run(args: argparse.Namespace) -> None:
    known = all_codecs([1])
    long_range = zstandard.ZstdCompressor(compression_params=LONG)
    known["zstd 9 --long"] = known["zstd 9"]._replace(compress=long_range.compress)
    multiples = MULTIPLES if args.quick else MULTIPLES | SLOW_MULTIPLES
    codecs = {name: known[name] for *names, _ in multiples.values() for name in names}
    figures = {}
    for path in files_under(args.paths):
        results = measure(path.read_bytes(), codecs, args.rounds)
        figures[path.name] = [
            getattr(results[ours], figure) / getattr(results[peer], figure)
            for ours, peer, figure in multiples.values()
        ]
    figures["Geometric mean"] = list(map(geometric_mean, zip(*figures.values(), strict=True)))
    rows = ([name, *(f"{figure:.3f}" for figure in row)] for name, row in figures.items())
    print(markdown_table(["Level", *multiples], rows))
