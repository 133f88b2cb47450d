"""Seeded damage of the kinds that 3% of parity must repair in a file of 10 MB."""

import io

from bpecompress._files.streams import Window
from bpecompress._frames.parity.repair import RepairPlan
from bpecompress._frames.parity.restoration import Restoration

SECTOR = 4096


def flipped(data, place, bit=0):
    return data[:place] + bytes([data[place] ^ 1 << bit]) + data[place + 1 :]


def overwrite(data, start, size, rng):
    data[start : start + size] = rng.choice([bytes, rng.randbytes])(size)


def burst(data, rng):
    size = len(data) // 100
    overwrite(data, rng.randrange(len(data) - size + 1), size, rng)


def first_sector(data, rng):
    overwrite(data, 0, SECTOR, rng)


def last_sector(data, rng):
    overwrite(data, len(data) - SECTOR, SECTOR, rng)


def cut_sector(data, rng):
    del data[-SECTOR:]


def six_sectors(data, rng):
    for _ in range(6):
        overwrite(data, rng.randrange(len(data) - SECTOR + 1), SECTOR, rng)


def ten_bits(data, rng):
    for place in rng.sample(range(len(data)), 10):
        data[place] ^= 1 << rng.randrange(8)


KINDS = [burst, first_sector, last_sector, cut_sector, six_sectors, ten_bits]


def damaged(packed, kind, rng):
    kind(data := bytearray(packed), rng)
    return bytes(data)


def repaired(data):
    """What `bpe --repair` would leave, without a process, or None if it would not change it."""
    plan = RepairPlan(Restoration(Window(io.BytesIO(data))), 0)
    return b"".join(plan.chunks()) if plan.is_possible and plan.ranges else None
