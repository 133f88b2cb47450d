"""What each compression level does."""

import operator
from typing import NamedTuple

from bpecompress._core.settings import ByteEffort, Cutting

KIB = 1 << 10
MIB = 1 << 20
DEFAULT_LEVEL = 3


class Level(NamedTuple):
    block_size: int
    cutting: Cutting
    byte_effort: ByteEffort


# A byte-code block is hashed right after it is decoded; at 512 KiB it is still in L2.
LEVELS = {
    1: Level(512 * KIB, Cutting(8192, 7, 400), ByteEffort(2048, 200, 60, 240)),
    2: Level(512 * KIB, Cutting(4096, 3, 500), ByteEffort(4096, 128, 0, 450)),
    3: Level(512 * KIB, Cutting(4096, 1, 600), ByteEffort(16384, 48, 0, 800)),
}


def level_settings(level: int) -> Level:
    if operator.index(level) not in LEVELS:
        raise ValueError(f"level must be from {min(LEVELS)} to {max(LEVELS)}, not {level}")
    return LEVELS[level]
