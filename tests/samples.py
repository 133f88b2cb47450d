"""Generated data of the kinds that people compress."""

import base64
import functools
import random
import struct

LEVELS = list(range(1, 10))
BLOCK = 512 << 10  # At the default level.


@functools.cache
def prose(size, seed=0):
    rng = random.Random(seed)
    letters = "eeeeetttaaaooiinnsshhrrdlcumwfgypbvk"
    words = ["".join(rng.choices(letters, k=rng.randint(1, 9))) for _ in range(2000)]
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    chosen = rng.choices([*words[:9], "\n", *words[10:]], weights, k=size // 2 + 1)
    return " ".join(chosen).encode()[:size]


def noise(size, seed=0):
    return random.Random(seed).randbytes(size)


def all_values(size):
    """Compressible, yet every byte value occurs in every kilobyte."""
    text = prose(size)
    parts = (
        text[i : i + 768] + bytes(random.Random(i).sample(range(256), 256))
        for i in range(0, size, 768)
    )
    return b"".join(parts)[:size]


def binary_table(size):
    rng = random.Random(1)
    rows = (
        struct.pack("<IHd2x", i, rng.randrange(40), rng.randrange(9) / 8)
        for i in range(size // 16 + 1)
    )
    return b"".join(rows)[:size]


def runs(size):
    rng = random.Random(2)
    return b"".join(rng.randbytes(1) * rng.randint(1, 300) for _ in range(size // 100 + 9))[:size]


def near_repeats(size):
    data = bytearray((noise(700) * (size // 700 + 1))[:size])
    for position in range(0, size, 1009):
        data[position] ^= 1
    return bytes(data)


def prefixes(size):
    """Every prefix of a string, which asks for the deepest chain of rules."""
    unit = noise(600)
    return b"".join(unit[: n % 600] for n in range(2, size // 50 + 30))[:size]


KINDS = {
    "prose": prose,
    "noise": noise,
    "all_values": all_values,
    "binary_table": binary_table,
    "runs": runs,
    "near_repeats": near_repeats,
    "prefixes": prefixes,
    "zeros": bytes,
    "period_3": lambda size: (b"abc" * size)[:size],
    "base64": lambda size: base64.encodebytes(noise(size))[:size],
}


def mixture(size):
    return b"".join(make(size // len(KINDS)) for make in KINDS.values())
