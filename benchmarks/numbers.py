"""Numeric arrays given as bare bytes, beside Blosc2, which is told the size of an item."""

import argparse
from functools import partial
from statistics import geometric_mean

import bpecompress
from benchmarks.timing import best_seconds, check, markdown_table


def arrays(count: int, seed: int = 0) -> dict:
    """Arrays of about `count` items each."""
    import numpy as np

    rng = np.random.default_rng(seed)
    steps = np.arange(count)

    def walk(scale=1.0, channels=()):
        return rng.normal(0, scale, (count, *channels)).cumsum(axis=0)

    def terrain(roughness):
        """A grid of random waves between 0 and 1. The lower `roughness`, the smoother it is."""
        rows, columns = int(count**0.5 * 0.8), int(count**0.5 * 1.25)
        frequency = np.hypot(np.fft.fftfreq(rows)[:, None], np.fft.rfftfreq(columns)) + 1 / rows
        spectrum = np.fft.rfft2(rng.normal(size=(rows, columns))) * frequency ** (-1 / roughness)
        heights = np.fft.irfft2(spectrum, (rows, columns))
        return (heights - heights.min()) / np.ptp(heights)

    def table(**columns):
        return np.rec.fromarrays(list(columns.values()), names=list(columns))

    times = 1_700_000_000_000 + rng.integers(990, 1010, count).cumsum()
    tones = sum(np.sin(steps / period) * 4000 for period in (7.3, 19.1, 53.7))
    sound = tones[:, None] * [1, 0.6] + rng.normal(0, 12, (count, 2))
    picture = terrain(0.6)[..., None] * [250, 200, 150] + terrain(0.5)[..., None] * [0, 50, 100]
    return {
        "counter, int64": steps.astype("<i8"),
        "regular times, int64": times.astype("<i8"),
        "event times, int64": rng.exponential(3e6, count).cumsum().astype("<i8") + 17 * 10**17,
        "sorted ids, uint32": rng.geometric(0.02, count).cumsum().astype("<u4"),
        "counts, int32": rng.poisson(20, count).astype("<i4"),
        "random below a million, int64": rng.integers(0, 10**6, count).astype("<i8"),
        "labels, int64": rng.zipf(1.6, count).clip(0, 999).astype("<i8"),
        "walk, big-endian int32": walk(300).astype(">i4"),
        "sensor, uint8": (128 + 90 * np.sin(steps / 300) + rng.normal(0, 1, count)).astype("u1"),
        "stereo sound, int16": sound.astype("<i2"),
        "RGB picture, uint8": np.ascontiguousarray(picture, "u1").view("V3"),
        "heights, big-endian int16": (terrain(0.5) * 4000).astype(">i2"),
        "weights, float16": rng.normal(0, 0.02, count).astype("<f2"),
        "noise, float32": rng.normal(size=count).astype("<f4"),
        "noise, float64": rng.random(count).astype("<f8"),
        "smooth field, float32": (250 + 50 * terrain(0.35)).astype("<f4"),
        "rough field, big-endian float64": terrain(0.6).astype(">f8"),
        "walk, float64": (1000 + walk()).astype("<f8"),
        "even steps, float64": np.linspace(0, 100, count).astype("<f8"),
        "sine, float64": np.sin(steps / 1000).astype("<f8"),
        "prices, float64": (500 + walk(0.05)).round(2).astype("<f8"),
        "readings to a tenth, float32": rng.normal(15, 8, count).round(1).astype("<f4"),
        "sparse, float32": (rng.random(count) * (rng.random(count) < 0.05)).astype("<f4"),
        "widened from float32, float64": walk().astype("<f4").astype("<f8"),
        "track, 3 x float32": (100 + walk(0.01, [3])).astype("<f4").view("V12"),
        "records of 19 bytes": table(
            time=times.astype("<i8"),
            price=(500 + walk(0.05)).astype("<f4"),
            amount=rng.geometric(0.01, count).astype("<u4"),
            station=rng.integers(0, 300, count).astype("<u2"),
            side=rng.integers(0, 2, count).astype("u1"),
        ),
    }


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--count", type=int, default=500_000, help="items in each array")
    parser.add_argument("--level", type=int, default=6)


def run(args: argparse.Namespace) -> None:
    import blosc2

    blosc2.set_nthreads(1)
    figures = {}
    for name, array in arrays(args.count).items():
        data = array.tobytes()
        peer = partial(
            blosc2.compress2,
            data,
            codec=blosc2.Codec.ZSTD,
            clevel=5,
            typesize=array.itemsize,
            nthreads=1,
        )
        shuffle, delta = blosc2.Filter.SHUFFLE, blosc2.Filter.BYTEDELTA
        pack = {
            "ours": partial(bpecompress.compress, data, args.level),
            "peer": partial(peer, filters=[shuffle], filters_meta=[0]),
        }
        ours, theirs = pack["ours"](), pack["peer"]()
        with_delta = peer(filters=[shuffle, delta], filters_meta=[0, array.itemsize])
        unpack = {
            "ours": partial(bpecompress.decompress, ours),
            "peer": partial(blosc2.decompress2, theirs, nthreads=1),
        }
        check(unpack["ours"]() == unpack["peer"]() == data, f"{name} does not round-trip")
        packing, unpacking = best_seconds(pack, args.rounds), best_seconds(unpack, args.rounds)
        figures[name] = [
            *(len(data) / len(packed) for packed in (ours, theirs, with_delta)),
            packing["peer"] / packing["ours"],
            unpacking["peer"] / unpacking["ours"],
        ]
    figures["Geometric mean"] = list(map(geometric_mean, zip(*figures.values(), strict=True)))
    header = ["Array", "Ratio", "Blosc2", "With bytedelta", "Compress speed", "Decompress speed"]
    rows = [[name, *(f"{figure:,.2f}" for figure in row)] for name, row in figures.items()]
    print(markdown_table(header, rows))
    print("Blosc2 is zstd 5 with shuffle. Speeds are multiples of its speed, on one thread.")
