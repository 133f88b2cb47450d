"""Speed on awkward kinds of input, as a multiple of the time per byte on a text."""

import argparse
import base64
import random
from functools import partial
from pathlib import Path

import bpecompress
from benchmarks.timing import best_seconds, check, markdown_table


def shapes(size: int) -> dict[str, bytes]:
    rng = random.Random(0)

    def repeated(unit: bytes) -> bytes:
        return (unit * (size // len(unit) + 1))[:size]

    near_repeats = bytearray(repeated(rng.randbytes(3000)))
    for position in rng.sample(range(size), size // 1000):
        near_repeats[position] ^= 1
    runs = b"".join(rng.randbytes(1) * rng.randrange(1, 200) for _ in range(size // 90))
    return {
        "zeros": bytes(size),
        "runs": runs[:size],
        "period 3": repeated(b"abc"),
        "period 257": repeated(rng.randbytes(257)),
        "period 100,000": repeated(rng.randbytes(100_000)),
        "near-repeats": bytes(near_repeats),
        "two letters": bytes(rng.choices(b"ab", k=size)),
        "base64": base64.encodebytes(rng.randbytes(size))[:size],
        "random": rng.randbytes(size),
    }


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("text", type=Path, help="sets the size and the time to compare with")
    parser.add_argument("--levels", type=int, nargs="+", default=[1, 2, 3])


def run(args: argparse.Namespace) -> None:
    text = args.text.read_bytes()
    inputs = {"text": text, **shapes(len(text))}
    for level in args.levels:
        compress = partial(bpecompress.compress, level=level)
        packed = {name: compress(data) for name, data in inputs.items()}
        for name, data in inputs.items():
            check(bpecompress.decompress(packed[name]) == data, f"{name} does not round-trip")
        packing = best_seconds({n: partial(compress, d) for n, d in inputs.items()}, args.rounds)
        unpacking = best_seconds(
            {name: partial(bpecompress.decompress, z) for name, z in packed.items()}, args.rounds
        )
        rows = [
            [
                name,
                f"{len(data) / len(packed[name]):,.3f}",
                f"{packing[name] / packing['text']:.2f}",
                f"{unpacking[name] / unpacking['text']:.2f}",
            ]
            for name, data in inputs.items()
        ]
        print(markdown_table([f"Level {level}", "Ratio", "Compress time", "Decompress time"], rows))
