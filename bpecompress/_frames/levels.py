"""What each compression level does. `_core/settings.pxd` explains the columns."""

import operator

from bpecompress._core.settings import (
    ByteSettings,
    ColumnSettings,
    Level,
    RepeatSettings,
    TableSettings,
    WideSettings,
)

KIB = 1 << 10
MIB = 1 << 20
DEFAULT_LEVEL = 6
FIRST_WITH_FAR_COPIES = 5


def _by_level(table: str) -> dict[int, dict[str, int]]:
    (_, *names), *rows = map(str.split, table.strip().splitlines())
    return {int(level): dict(zip(names, map(int, row), strict=True)) for level, *row in rows}


_CUTTING = _by_level("""
level  chunk_size  stride  table_bits
    1       32768      31         400
    2        4096       3         500
    3        4096       1        1000
""")
_BYTE_CODES = _by_level("""
level  sample_size  batch_size  overlap_percent  least_percent  least_gain  work_percent
    1         2560         200               60              0           5           215
    2         4096         128                0              4           0           450
    3        24576          64                0             20           0           800
""")
# A rule costs the decoder as much time as ten codes, so levels 4 to 6 take only rules that save a
# lot.
_WIDE_CODES = _by_level("""
level  resumes  step_permille  overlap_percent  least_count  least_saving  code_bonus  patience
    4        0            400               20           12           150           6        12
    5        1            500               40           12           180           6        25
    6        1            300               20            6           150           6        25
    7        1            200               10            3            40           2      1000
    8        1            150                5            3            24           1      1000
    9        1             80                0            2            12           1      1000
""")
_REPEATS = _by_level("""
level  row_bits  ways  anchor_bits  key_bits  extra_bits  parses  depth
    4        15     1           26        32           8       0      0
    5        17     1            8        22          12       0      0
    6        17     2            8        26          12       0      0
    7        19     2            0        20           0       1      0
    8        19     2            0        20           0       1      6
    9        19     2            0        20           0       2     10
""")
_COLUMNS = _by_level("""
level  least_saving_percent  most_hoped_percent  partners  sampling  most_sampled
    6                    20                  90        20        12          4096
    7                     5                 100        32         4          8192
    8                     5                 130        48         2         16384
    9                     5                 200        64         1         65536
""")
_TABLE_CODES = _by_level("""
level  key_size  depth  paths  path_depth
    4         4      1      0           0
    5         4      2      0           0
    6         4      2      0           0
    7         4      4      1           8
    8         4      4      1          32
    9         3      8      2         256
""")
# A thread takes this much at a time. Byte codes make four blocks of it.
_BYTE_BLOCK_SIZE = 512 * KIB
_MIXED_BLOCK_SIZES = {4: 5 * MIB, 5: 5 * MIB, 6: 5 * MIB, 7: 5 * MIB, 8: 8 * MIB, 9: 16 * MIB}
_WIDEST_RECORDS = {4: 64, 5: 255, 6: 255, 7: 255, 8: 255, 9: 255}

TABLE_SETTINGS = {level: TableSettings(**row) for level, row in _TABLE_CODES.items()}
LEVELS = {
    level: Level(_BYTE_BLOCK_SIZE, ByteSettings(**_CUTTING[level], **row))
    for level, row in _BYTE_CODES.items()
}
for _level, _block_size in _MIXED_BLOCK_SIZES.items():
    _parses = _REPEATS[_level].pop("parses")
    LEVELS[_level] = Level(
        _block_size,
        LEVELS[3].byte_codes,
        WideSettings(**_WIDE_CODES[_level], sampling=32, parses=_parses),
        RepeatSettings(**_REPEATS[_level]),
        ColumnSettings(**_COLUMNS[_level]) if _level in _COLUMNS else None,
        trial=LEVELS[DEFAULT_LEVEL] if _level > DEFAULT_LEVEL else None,
        table_codes=TABLE_SETTINGS[_level],
        widest_record=_WIDEST_RECORDS[_level],
    )


def level_settings(level: int) -> Level:
    if settings := LEVELS.get(operator.index(level)):
        return settings
    raise ValueError(f"level must be from {min(LEVELS)} to {max(LEVELS)}, not {level}")


def memory_of_thread(level: int) -> int:
    """Bytes that one compressing thread needs at most, with the blocks that wait for it."""
    return LEVELS[level].block_size * (36 if LEVELS[level].wide_codes else 12)
