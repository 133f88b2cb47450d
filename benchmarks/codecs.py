"""Size and speed of whole-file compression, beside LZ4, zlib, libdeflate, zstd and xz."""

import argparse
import lzma
import math
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from typing import NamedTuple

import cramjam
import deflate
import lz4.block
import zstandard

import bpecompress
from benchmarks.timing import best_seconds, check, files_under, markdown_table
from bpecompress import gage
from bpecompress._frames.levels import LEVELS


class Codec(NamedTuple):
    compress: Callable[[bytes], bytes]
    # The first is told the size, and returns new bytes. The second fills a buffer that is ready.
    decompress: Callable[[bytes, int], bytes | bytearray]
    decompress_into: Callable[[bytes, bytearray], object] | None = None


class Result(NamedTuple):
    ratio: float
    compress_speed: float  # MB/s of raw data
    decompress_speed: float  # Into a ready buffer, unless returning new bytes is faster.
    new_bytes_speed: float

    def cells(self) -> list[str]:
        ratio, writing, *reading = self
        return [f"{ratio:.3f}", f"{writing:,.1f}", *(f"{speed:,.0f}" for speed in reading)]


def our_codec(level: int, threads: int) -> Codec:
    return Codec(
        partial(bpecompress.compress, level=level, threads=threads),
        lambda packed, size: bpecompress.decompress(packed, max_output_size=size, threads=threads),
        partial(bpecompress.decompress_into, threads=threads),
    )


def lz4_codec(**options: object) -> Codec:
    return Codec(
        partial(lz4.block.compress, store_size=False, **options),
        lz4.block.decompress,
        lambda packed, out: cramjam.lz4.decompress_block_into(packed, out, output_len=len(out)),
    )


def zstd_codec(level: int) -> Codec:
    context = zstandard.ZstdDecompressor()
    return Codec(
        zstandard.ZstdCompressor(level).compress,
        context.decompress,
        lambda packed, out: context.stream_reader(packed, read_size=len(packed)).readinto(out),
    )


def all_codecs(threads: list[int]) -> dict[str, Codec]:
    return {
        **{
            f"bpe {level}" + (f" x{count}" if count > 1 else ""): our_codec(level, count)
            for count in threads
            for level in LEVELS
        },
        "gage 1994": Codec(gage.compress, lambda packed, _: gage.decompress(packed)),
        "lz4 1": lz4_codec(),
        "lz4 9": lz4_codec(mode="high_compression", compression=9),
        "zlib 6": Codec(zlib.compress, lambda packed, size: zlib.decompress(packed, bufsize=size)),
        "libdeflate 6": Codec(
            partial(deflate.zlib_compress, compresslevel=6), deflate.zlib_decompress
        ),
        **{f"zstd {level}": zstd_codec(level) for level in (3, 6, 9, 19)},
        "xz 6": Codec(lzma.compress, lambda packed, _: lzma.decompress(packed)),
    }


def measure(data: bytes, codecs: dict[str, Codec], rounds: int) -> dict[str, Result]:
    packed: dict[str, bytes] = {}

    def pack(name: str) -> None:
        packed[name] = codecs[name].compress(data)

    packing = best_seconds({name: partial(pack, name) for name in codecs}, rounds)
    fresh, ready, out = {}, {}, bytearray(len(data))
    for name, codec in codecs.items():
        fresh[name] = partial(codec.decompress, packed[name], len(data))
        check(fresh[name]() == data, f"{name} does not round-trip")
        if codec.decompress_into:
            out[:] = bytes(len(data))
            ready[f"{name} into"] = job = partial(codec.decompress_into, packed[name], out)
            job()
            check(out == data, f"{name} does not round-trip into a buffer")
    unpacking = best_seconds(fresh | ready, rounds)
    megabytes = len(data) / 1e6
    return {
        name: Result(
            len(data) / len(packed[name]),
            megabytes / packing[name],
            megabytes / min(unpacking[name], unpacking.get(f"{name} into", math.inf)),
            megabytes / unpacking[name],
        )
        for name in codecs
    }


def table(results: dict[str, Result]) -> str:
    header = ["Codec", "Ratio", "Compress MB/s", "Decompress MB/s", "To new bytes"]
    return markdown_table(header, ([name, *result.cells()] for name, result in results.items()))


def plot(results: dict[str, Result], path: Path) -> None:
    from matplotlib.figure import Figure
    from matplotlib.ticker import LogLocator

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
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.xaxis.set_major_formatter("{x:,.0f}")
        axes.xaxis.set_minor_formatter("")
        axes.grid(alpha=0.25, which="both")
    panels[0].set_ylabel("Compression ratio")
    panels[0].legend()
    figure.savefig(path, dpi=110)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("paths", nargs="+", type=Path, help="files or folders")
    parser.add_argument("--only", help="codecs to run, such as 'bpe 3,lz4 1'")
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
