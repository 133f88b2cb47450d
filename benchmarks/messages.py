"""Held-out JSON, HTML and protobuf messages with a trained table, beside zstd 9 with a dictionary.

The messages come from the packages of Debian 12. Each figure is a multiple of zstd's, and more is
better. Neither the table nor the dictionary counts towards the size.
"""

import argparse
from functools import partial
from pathlib import Path

import zstandard

import bpecompress
from benchmarks.message_sets import BANDS, KINDS, halves
from benchmarks.small import Call, measure
from benchmarks.timing import table_of_columns
from bpecompress.records import Table

ZSTD_LEVEL = 9
DICTIONARY_SIZE = 112_640  # The default of zstd --train.
ZSTD = f"zstd {ZSTD_LEVEL}"


def trained_codecs(samples: list[bytes]) -> dict[str, tuple[Call, Call]]:
    table = Table.train(samples)
    dictionary = zstandard.train_dictionary(DICTIONARY_SIZE, samples, level=ZSTD_LEVEL)
    dictionary.precompute_compress(level=ZSTD_LEVEL)
    return {
        "Table.compress": (table.compress, table.decompress),
        "compress(table=)": (
            partial(bpecompress.compress, table=table),
            partial(bpecompress.decompress, table=table),
        ),
        ZSTD: (
            zstandard.ZstdCompressor(ZSTD_LEVEL, dict_data=dictionary).compress,
            zstandard.ZstdDecompressor(dictionary).decompress,
        ),
    }


def band_figures(
    messages: list[bytes], codecs: dict[str, tuple[Call, Call]], rounds: int
) -> dict[str, str]:
    results = measure(messages, codecs, rounds)
    zstd_ratio, zstd_writing, zstd_reading = results.pop(ZSTD)
    figures = {"Messages": f"{len(messages)}", f"{ZSTD}: its own ratio": f"{zstd_ratio:.2f}"}
    for name, (ratio, writing, reading) in results.items():
        figures[f"{name}: ratio"] = f"{ratio / zstd_ratio:.3f}"
        figures[f"{name}: writing"] = f"{zstd_writing / writing:.2f}"
        figures[f"{name}: reading"] = f"{zstd_reading / reading:.2f}"
    return figures


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, help="keeps the packages; run apt-get update first")
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS))


def run(args: argparse.Namespace) -> None:
    for kind in args.kinds:
        training, held_out = halves(kind, args.folder)
        codecs = trained_codecs(training)
        results = {
            band: band_figures(chosen, codecs, args.rounds)
            for band, sizes in BANDS.items()
            if (chosen := [message for message in held_out if len(message) in sizes])
        }
        print(table_of_columns(kind, results))
