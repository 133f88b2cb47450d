"""Tables, logs and JSON, beside zstd, xz, bzip3, and Parquet with zstd."""

import argparse
import io
from contextlib import suppress
from pathlib import Path
from statistics import geometric_mean

from benchmarks.codecs import Codec, all_codecs, measure
from benchmarks.timing import files_under, markdown_table

SEPARATORS = {".csv": ",", ".tsv": "\t"}
RATIOS = "bpe 6", "bpe 9", "zstd 9", "xz 6", "bzip3"
# Each is one of our figures, as a multiple of a peer's.
MULTIPLES = {
    "6: ratio / zstd 9": ("bpe 6", "zstd 9", "ratio"),
    "6: write / zstd 9": ("bpe 6", "zstd 9", "compress_speed"),
    "6: read / zstd 9": ("bpe 6", "zstd 9", "decompress_speed"),
    "9: ratio / xz 6": ("bpe 9", "xz 6", "ratio"),
    "9: write / zstd 19": ("bpe 9", "zstd 19", "compress_speed"),
}


def parquet_size(path: Path) -> int:
    """Parquet keeps a table's values, and not their spelling."""
    from pyarrow import csv, parquet

    options = csv.ParseOptions(delimiter=SEPARATORS[path.suffix])
    table, out = csv.read_csv(path, parse_options=options), io.BytesIO()
    parquet.write_table(table, out, compression="zstd", compression_level=9)
    return out.tell()


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, help="files or folders")


def run(args: argparse.Namespace) -> None:
    import bz3

    known = all_codecs([1]) | {
        "bzip3": Codec(bz3.compress, lambda packed, _: bz3.decompress(packed))
    }
    codecs = {name: known[name] for name in (*RATIOS, "zstd 19")}
    figures, parquet = {}, {}
    for path in files_under(args.paths):
        results = measure(path.read_bytes(), codecs, args.rounds)
        figures[path.name] = [results[name].ratio for name in RATIOS] + [
            getattr(results[ours], figure) / getattr(results[peer], figure)
            for ours, peer, figure in MULTIPLES.values()
        ]
        if path.suffix in SEPARATORS:
            with suppress(ValueError):  # Arrow refuses comments and ragged rows.
                parquet[path.name] = f"{path.stat().st_size / parquet_size(path):.2f}"
    figures["Geometric mean"] = list(map(geometric_mean, zip(*figures.values(), strict=True)))
    cells = {name: [f"{figure:.2f}" for figure in row] for name, row in figures.items()}
    split = len(RATIOS)
    ratios = ([name, *row[:split], parquet.get(name, "")] for name, row in cells.items())
    print(markdown_table(["Ratio", *RATIOS, "Parquet"], ratios))
    multiples = ([name, *row[split:]] for name, row in cells.items())
    print(markdown_table(["Level", *MULTIPLES], multiples))
