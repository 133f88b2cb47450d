"""Generated data of the kinds that people compress."""

import base64
import functools
import itertools
import operator
import random
import struct

LEVELS = list(range(1, 10))
BLOCK = 128 << 10  # At levels 1 to 3.
DEFAULT_BLOCK = 5 << 20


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


def web_log(size):
    """Long fields that each come back now and then, between short ones that vary."""
    rng = random.Random(3)
    clients = [
        f"Client/{rng.randrange(90)}.1 (OS {rng.randrange(20)}; arm64) Kit/{rng.randrange(700)}"
        for _ in range(50)
    ]
    lines = (
        f"172.16.{n // 60 % 250}.{n // 6 % 250} [03/Mar/2021:{n // 3600:02}:{n // 60 % 60:02}:"
        f'{n % 60:02}] "GET /catalogue/page?number={rng.randrange(400)} HTTP/2" 200 '
        f'{rng.randrange(8000)} "{clients[n // 6 % 50]}"\n'
        for n in range(size // 100 + 1)
    )
    return "".join(lines).encode()[:size]


def held_readings(size):
    """A series of doubles that falls slowly, and more often than not stays where it was."""
    rng = random.Random(4)
    steps = (rng.random() / 9000 * (rng.random() < 0.4) for _ in range(size // 8))
    values = itertools.accumulate(steps, operator.sub, initial=80.0)
    return b"".join(struct.pack("<d", value) for value in values)[:size]


def walk(size):
    rng = random.Random(1)
    steps = itertools.accumulate(rng.randrange(999) for _ in range(size // 4))
    return struct.pack(f"<{size // 4}I", *steps)


def grid(size):
    """Rows of 200 numbers, each of which is close to the one above it."""
    rng = random.Random(5)
    cells = list(itertools.accumulate(rng.randrange(200) for _ in range(200)))
    while 2 * len(cells) < size:
        cells.append((cells[-200] + rng.randrange(9)) % 2**16)
    return struct.pack(f">{len(cells)}H", *cells)[:size]


def x86_program(size, linked=True):
    rng, code = random.Random(1), bytearray()
    functions = rng.sample(range(size), 60)
    while len(code) < size:
        for _ in range(rng.randrange(1, 6)):
            code += bytes([0x48, rng.choice(b"\x89\x8b"), rng.randrange(64, 128), len(code) % 99])
        code += struct.pack("<Bi", 0xE8, (rng.choice(functions) - len(code) - 5) * linked)
    return bytes(code)


def arm_program(size):
    rng = random.Random(1)
    functions = rng.sample(range(size // 4), 60)
    return b"".join(
        struct.pack("<I", rng.choice([0xF9, 0xAA, 0x91]) << 24 | rng.randrange(999))
        if rng.randrange(6)
        else struct.pack("<I", 0x94000000 | (rng.choice(functions) - index) % 2**26)
        for index in range(size // 4)
    )


# From some kilobytes on, these get a filter.
FILTERED = [walk, grid, x86_program, arm_program]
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


def changing_text():
    """Each half has an alphabet of its own, so that one table suits only one."""
    return prose(1 << 19) + prose(1 << 19, 1).translate(bytes(range(256))[::-1])


def edited(data, every=3000):
    """A later version of it, with bytes replaced, inserted and removed."""
    rng, parts = random.Random(every), [data[at : at + every] for at in range(0, len(data), every)]
    return b"".join(rng.randbytes(rng.choice([0, 8, 16])) + part[8:] for part in parts)


def mixture(size):
    return b"".join(make(size // len(KINDS)) for make in KINDS.values())
