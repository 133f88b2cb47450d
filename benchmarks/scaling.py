"""Time and memory of every entry point on ten times the input. Needs Linux."""

import argparse
import io
import multiprocessing
import re
import time
from pathlib import Path

import bpecompress as bpe
from benchmarks.timing import markdown_table
from bpecompress import explain, gage, records, reference, tokenizers
from bpecompress._files.streams import Window
from bpecompress._recovery.walk import recover_blocks


def in_pieces(take, data):
    for start in range(0, len(data), 999):
        take(data[start : start + 999])


def compress_in_pieces(data):
    compressor = bpe.BPECompressor()
    in_pieces(compressor.compress, data)
    compressor.flush()


def lines(data):
    return data.decode("utf-8", "ignore").splitlines(keepends=True)


def damaged(data):
    packed = bytearray(bpe.compress(data, 1))
    packed[::1_000_000] = bytes(len(packed[::1_000_000]))
    return Window(io.BytesIO(packed))


def trained(data):
    return tokenizers.train(lines(data[:500_000])), data.decode("utf-8", "ignore")


# name: (share of the text, what to prepare off the clock, the job)
JOBS = {
    "compress, level 3": (1, bytes, lambda data: bpe.compress(data, 3)),
    "compress, level 6": (1, bytes, lambda data: bpe.compress(data, 6)),
    "compress, level 9": (1, bytes, lambda data: bpe.compress(data, 9)),
    "decompress": (1, bpe.compress, bpe.decompress),
    "BPECompressor": (1, bytes, compress_in_pieces),
    "BPEDecompressor": (1, bpe.compress, lambda z: in_pieces(bpe.BPEDecompressor().decompress, z)),
    "lines of a file": (1, bpe.compress, lambda z: sum(map(len, bpe.open(io.BytesIO(z))))),
    "recovery": (1, damaged, lambda window: sum(1 for _ in recover_blocks(window))),
    "gage.compress": (1, bytes, gage.compress),
    "gage.decompress": (1, gage.compress, gage.decompress),
    "reference.compress": (0.002, bytes, reference.compress),
    "explain.trace": (0.0001, lambda data: data[: explain.MAX_SIZE], explain.trace),
    "Table.train": (1, bytes.splitlines, records.Table.train),
    "Column": (1, bytes.splitlines, records.Column),
    "train BPE": (1, lines, tokenizers.train),
    "train WordPiece": (1, lines, lambda texts: tokenizers.train(texts, "wordpiece")),
    "train Unigram": (1, lines, lambda texts: tokenizers.train(texts, "unigram")),
    "encode": (1, trained, lambda both: both[0].encode(both[1])),
}


def megabytes(field: str) -> float:
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1e3


def measure(name: str, path: Path, share: float) -> tuple[float, float]:
    own_share, prepare, job = JOBS[name]
    argument = prepare(path.read_bytes()[: int(path.stat().st_size * share * own_share)])
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before, start = megabytes("VmRSS"), time.process_time()
    job(argument)
    return time.process_time() - start, megabytes("VmHWM") - before


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", type=Path, help="its first tenth is compared with all of it")


def run(args: argparse.Namespace) -> None:
    rows = []
    with multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as pool:
        for name in JOBS:
            small, large = (pool.apply(measure, (name, args.text, share)) for share in (0.1, 1))
            rows.append([name, f"{large[0] / small[0]:.1f}", f"{small[1]:.0f}", f"{large[1]:.0f}"])
    print(markdown_table(["", "Times as long", "MB for a tenth", "MB for all"], rows))
