"""What each compression level does."""

import operator
from typing import NamedTuple

from bpecompress._core.settings import ByteEffort, Cutting, WideEffort

KIB = 1 << 10
MIB = 1 << 20
DEFAULT_LEVEL = 3


class Level(NamedTuple):
    block_size: int
    cutting: Cutting
    byte_effort: ByteEffort
    wide_effort: WideEffort | None = None

    @property
    def memory(self) -> int:
        """Bytes that one compressing thread needs at most, with the blocks that wait for it."""
        return self.block_size * (36 if self.wide_effort else 12)


_BEST_BYTES = Cutting(4096, 1, 600), ByteEffort(16384, 48, 0, 800)

# A byte-code block is hashed right after it is decoded; at 512 KiB it is still in L2.
LEVELS = {
    1: Level(512 * KIB, Cutting(8192, 7, 400), ByteEffort(2048, 200, 60, 240)),
    2: Level(512 * KIB, Cutting(4096, 3, 500), ByteEffort(4096, 128, 0, 450)),
    3: Level(512 * KIB, *_BEST_BYTES),
    4: Level(4 * MIB, *_BEST_BYTES, WideEffort(500, 40, 12, 150, 6, 0, 96)),
    5: Level(4 * MIB, *_BEST_BYTES, WideEffort(350, 25, 8, 130, 5, 0, 32)),
    6: Level(4 * MIB, *_BEST_BYTES, WideEffort(200, 10, 4, 100, 3, 0)),
    7: Level(4 * MIB, *_BEST_BYTES, WideEffort(200, 10, 3, 40, 1, 1)),
    8: Level(8 * MIB, *_BEST_BYTES, WideEffort(150, 5, 2, 20, 1, 1)),
    9: Level(16 * MIB, *_BEST_BYTES, WideEffort(120, 0, 2, 12, 1, 2)),
}


def level_settings(level: int) -> Level:
    if operator.index(level) not in LEVELS:
        raise ValueError(f"level must be from {min(LEVELS)} to {max(LEVELS)}, not {level}")
    return LEVELS[level]
