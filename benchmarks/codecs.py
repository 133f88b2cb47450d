"""Size and speed of whole-file compression, beside zlib, LZ4, zstd and xz."""

import argparse
import lzma
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

import lz4.frame
import zstandard

import bpecompress
from benchmarks.timing import best_seconds, check, files_under, markdown_table
from bpecompress import gage
from bpecompress._frames.levels import LEVELS


class Codec(NamedTuple):
    compress: Callable[[bytes], bytes]
    decompress: Callable[[bytes], bytes]


class Result(NamedTuple):
    ratio: float
    compress_speed: float  # MB/s of raw data
    decompress_speed: float

    def cells(self) -> list[str]:
        return [f"{self.ratio:.3f}", f"{self.compress_speed:,.1f}", f"{self.decompress_speed:,.0f}"]


def all_codecs(threads: list[int]) -> dict[str, Codec]:
    codecs = {
        f"bpe {level}" + (f" x{count}" if count > 1 else ""): Codec(
            partial(bpecompress.compress, level=level, threads=count),
            partial(bpecompress.decompress, max_output_size=None, threads=count),
        )
        for count in threads
        for level in LEVELS
    }
    codecs["gage 1994"] = Codec(gage.compress, gage.decompress)
    codecs["lz4 0"] = Codec(lz4.frame.compress, lz4.frame.decompress)
    codecs["lz4 9"] = Codec(partial(lz4.frame.compress, compression_level=9), lz4.frame.decompress)
    codecs["zlib 6"] = Codec(partial(zlib.compress, level=6), zlib.decompress)
    for level in (3, 9, 19):
        codecs[f"zstd {level}"] = Codec(
            zstandard.ZstdCompressor(level).compress, zstandard.ZstdDecompressor().decompress
        )
    codecs["xz 6"] = Codec(partial(lzma.compress, preset=6), lzma.decompress)
    return codecs


def measure(data: bytes, codecs: dict[str, Codec], rounds: int) -> dict[str, Result]:
    packed = {name: codec.compress(data) for name, codec in codecs.items()}
    for name, codec in codecs.items():
        check(codec.decompress(packed[name]) == data, f"{name} does not round-trip")
    packing = best_seconds({name: partial(c.compress, data) for name, c in codecs.items()}, rounds)
    unpacking = best_seconds(
        {name: partial(c.decompress, packed[name]) for name, c in codecs.items()}, 2 * rounds
    )
    megabytes = len(data) / 1e6
    return {
        name: Result(
            len(data) / len(packed[name]), megabytes / packing[name], megabytes / unpacking[name]
        )
        for name in codecs
    }


def table(results: dict[str, Result]) -> str:
    header = ["Codec", "Ratio", "Compress MB/s", "Decompress MB/s"]
    return markdown_table(header, ([name, *result.cells()] for name, result in results.items()))


def plot(results: dict[str, Result], path: Path) -> None:
    from matplotlib.figure import Figure

    families: dict[str, dict[str, Result]] = {}
    for name, result in results.items():
        family, level, *threads = name.split()
        families.setdefault(" ".join([family, *threads]), {})[level] = result
    figure = Figure(figsize=(10, 4.2), layout="constrained")
    panels = figure.subplots(1, 2, sharey=True)
    for column, (axes, action) in enumerate(
        zip(panels, ["Compress", "Decompress"], strict=True), 1
    ):
        for (family, levels), marker in zip(families.items(), "os^Dv<>ph*", strict=False):
            points = [(result[column], result.ratio) for result in levels.values()]
            axes.plot(*zip(*points, strict=True), marker=marker, label=family)
            for level, point in zip(levels, points, strict=True):
                axes.annotate(level, point, xytext=(5, 3), textcoords="offset points", fontsize=8)
        axes.set(xscale="log", xlabel=f"{action} (MB/s)")
        axes.grid(alpha=0.25, which="both")
    panels[0].set_ylabel("Compression ratio")
    panels[0].legend()
    figure.savefig(path, dpi=110)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, help="files or folders")
    parser.add_argument("--only", help="codecs to run, such as 'bpe 3,lz4 0'")
    parser.add_argument("--threads", type=int, nargs="+", default=[1], help="for bpecompress")
    parser.add_argument("--table", type=Path, help="write the geometric means here, as Markdown")
    parser.add_argument("--plot", type=Path, help="write size against speed here, as PNG or SVG")


def run(args: argparse.Namespace) -> None:
    codecs = all_codecs(args.threads)
    if args.only:
        codecs = {name: codecs[name] for name in args.only.split(",")}
    per_file = []
    for path in files_under(args.paths):
        per_file.append(measure(path.read_bytes(), codecs, args.rounds))
        print(f"{path.name!r}\n\n{table(per_file[-1])}", flush=True)
    means = {
        name: Result(*map(geometric_mean, zip(*(file[name] for file in per_file), strict=True)))
        for name in codecs
    }
    print(f"Geometric means of {len(per_file)} files\n\n{table(means)}")
    if args.table:
        args.table.write_text(table(means))
    if args.plot:
        plot(means, args.plot)
