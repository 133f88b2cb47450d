"""A short fuzz run that makes the same inputs every time. `scripts/fuzz` is the long, guided one.

BPECOMPRESS_FUZZ_EFFORT multiplies the number of inputs. `scripts/sanitize` raises it.
"""

import os
import random

import pytest

from tests.slow.fuzz_targets import TARGETS

EFFORT = int(os.environ.get("BPECOMPRESS_FUZZ_EFFORT", "1"))
# Targets get about the same time each, so those that are slow get fewer inputs.
INPUTS = {
    "trainers": 15,
    "gage_1994": 200,
    "encoders": 50,
    "long_encoders": 12,
    "column_decoders": 300,
    "column_encoders": 50,
    "table_encoders": 200,
    "far_frames": 200,
    "tables": 300,
    "character_map": 200,
    "tokenizer_json": 250,
}
USUAL_INPUTS = 500
MAX_SIZE = 6000
EDGE_BYTES = [0, 1, 0x7F, 0x80, 0xFF]


def mutated(rng, seeds):
    data = bytearray(rng.choice(seeds))
    for _ in range(rng.choice([1, 1, 2, 5])):
        # Squaring favours the start, where the headers and tables are.
        at, size = int(rng.random() ** 2 * len(data)), rng.choice([1, 2, 4, 40])
        old, other = data[at : at + 1] or b"\0", rng.choice(seeds)
        start = rng.randrange(len(other) + 1)
        replaced, new = rng.choice(
            [
                (1, bytes([old[0] ^ 1 << rng.randrange(8)])),
                (1, bytes([(old[0] + rng.choice([-1, 1])) % 256])),
                (size, bytes([rng.choice(EDGE_BYTES)]) * size),
                (size, rng.randbytes(size)),
                (size, other[start : start + size]),
                (0, data[at : at + size]),
                (size, b""),
                (len(data), rng.choice([b"", other[start:]])),
            ]
        )
        data[at : at + replaced] = new
    return bytes(data[:MAX_SIZE])


@pytest.mark.parametrize("name", TARGETS)
def test_changed_inputs_give_a_result_or_a_documented_error(name, tmp_path):
    """If the process dies, the input that killed it is left in the test's temporary folder."""
    (target, seeds), rng = TARGETS[name], random.Random(name)
    with (tmp_path / "input").open("wb", buffering=0) as last:
        for _ in range(EFFORT * INPUTS.get(name, USUAL_INPUTS)):
            data = mutated(rng, seeds)
            last.seek(0)
            last.truncate(last.write(data))
            target(data)
