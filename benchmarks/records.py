"""Each line of a file compressed alone, beside zstd with a trained dictionary."""

import argparse
import random
import zlib
from pathlib import Path
from statistics import geometric_mean

import zstandard

from benchmarks.timing import best_seconds, check, files_under, markdown_table
from bpecompress.records import Column, Table

DICTIONARY_SIZE = 1 << 16


def measure(lines: list[bytes], rounds: int) -> dict[str, float]:
    joined = b"".join(lines)
    table, unchecked, column = Table.train(lines), Table.train(lines, check=False), Column(lines)
    dictionary = zstandard.train_dictionary(DICTIONARY_SIZE, lines)
    bare = zstandard.ZstdCompressor(dict_data=dictionary, write_dict_id=False)
    packed, frames = list(map(table.compress, lines)), list(map(bare.compress, lines))
    ours, theirs = table.decompress, zstandard.ZstdDecompressor(dictionary).decompress
    check(list(map(ours, packed)) == list(map(theirs, frames)) == list(column) == lines, "records")
    bare_codes = list(map(unchecked.compress, lines))
    check(list(map(unchecked.decompress, bare_codes)) == lines, "records with no check")
    picks = random.Random(0).choices(range(len(lines)), k=100_000)

    def ratio(records, shared):
        return len(joined) / (sum(map(len, records)) + len(shared))

    def loop(function, items):
        for item in items:
            function(item)

    def pick_from_column():
        for number in picks:
            column[number]

    def pick_from_list():
        for number in picks:
            bytearray(lines[number])

    seconds = best_seconds(
        {
            "ours": lambda: loop(ours, packed),
            "unchecked": lambda: loop(unchecked.decompress, bare_codes),
            "zstd": lambda: loop(theirs, frames),
            "column": pick_from_column,
            "list": pick_from_list,
            "build": lambda: Column(lines),
            "zlib": lambda: zlib.compress(joined, 6),
        },
        rounds,
    )
    return {
        "Ratio: Table": ratio(packed, table.to_bytes()),
        "Ratio: Table, check=False": ratio(bare_codes, unchecked.to_bytes()),
        "Ratio: saved Column": len(joined) / column.nbytes,
        "Ratio: zstd 3, dictionary": ratio(frames, dictionary),
        "ns: table.decompress": 1e9 * seconds["ours"] / len(lines),
        "ns: the same, check=False": 1e9 * seconds["unchecked"] / len(lines),
        "ns: zstd, dictionary": 1e9 * seconds["zstd"] / len(lines),
        "ns: column[i]": 1e9 * seconds["column"] / len(picks),
        "ns: copy of list[i]": 1e9 * seconds["list"] / len(picks),
        "MB/s: building a Column": len(joined) / 1e6 / seconds["build"],
        "MB/s: zlib 6": len(joined) / 1e6 / seconds["zlib"],
    }


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, help="files or folders; a record is a line")


def run(args: argparse.Namespace) -> None:
    paths = files_under(args.paths)
    results = [measure(path.read_bytes().splitlines(), args.rounds) for path in paths]
    rows = []
    for name in results[0]:
        values = [result[name] for result in results]
        decimals = 2 if name.startswith("Ratio") else 0
        rows.append([name, *(f"{v:.{decimals}f}" for v in [*values, geometric_mean(values)])])
    print(markdown_table(["", *(repr(path.name) for path in paths), "Mean"], rows))
