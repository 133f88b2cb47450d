"""Compressed sizes of generated samples. `python -m tests.core.sizes` rewrites sizes.txt."""

from pathlib import Path

import bpecompress as bpe
from tests import samples

TABLE = Path(__file__).with_name("sizes.txt")
SAMPLES = {
    **{
        f"{kind}-{size}": (make, size)
        for kind, make in samples.KINDS.items()
        for size in (1000, 60_000)
    },
    "prose-600000": (samples.prose, 600_000),
    "mixture-600000": (samples.mixture, 600_000),
}


def measure(name):
    make, size = SAMPLES[name]
    data = make(size)
    return [len(bpe.compress(data, level)) for level in samples.LEVELS]


def recorded():
    _, *rows = map(str.split, TABLE.read_text().splitlines())
    return {name: list(map(int, sizes)) for name, *sizes in rows}


if __name__ == "__main__":
    rows = {"level": samples.LEVELS, **{name: measure(name) for name in SAMPLES}}
    lines = (name.ljust(20) + "".join(f"{n:8}" for n in row) + "\n" for name, row in rows.items())
    TABLE.write_text("".join(lines))
