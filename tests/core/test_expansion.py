"""The loops that expand codes, alone. Only the pool has slack."""

import random
from array import array
from itertools import accumulate

import pytest

COUNTS = [*range(20), 63, 64, 65, 511, 512, 513, 1100]
# The sizes lie on both sides of half a slot, a slot, and one to four heads of each width.
SIZES = {
    "single": [1],
    "short": [1, 2, 7, 8, 9],
    "full slots": [15],
    "mostly short": [*[1] * 90, 15, 16, 17, 32, 33, 64, 65],
    "long": [1, 16, 31, 32, 33, 64, 65, 127, 128, 129, 4096],
}
BY_SLOTS = ["bytes", "words", "slot ends"]
LOOPS = [*BY_SLOTS, *(f"{loop} by halves" for loop in BY_SLOTS), "spans", "span ends"]


@pytest.mark.parametrize("loop", LOOPS)
@pytest.mark.parametrize("kind", SIZES)
def test_a_loop_fills_its_room_and_never_passes_it(probe, guarded, kind, loop):
    rng = random.Random(0)
    # The last symbol is short, so that a wide copy of it goes furthest into the slack.
    symbols = [rng.randbytes(size) for size in sorted(SIZES[kind], reverse=True)]
    starts = accumulate(map(len, symbols), initial=0)
    pool = guarded(b"".join(symbols), probe.POOL_SLACK)
    spans = guarded(array("I", [n for s in symbols for n in (next(starts), len(s))]))
    slots = guarded(bytes(probe.SLOT_SIZE * len(symbols)))
    probe.fill_slots(slots, spans, pool)

    def expand(codes, out):
        source = guarded(array("B" if "bytes" in loop else "H", codes))
        if loop == "spans":
            return probe.expand_spans(source, len(codes), spans, pool, out)
        if "ends" not in loop:
            function = probe.expand_bytes if "bytes" in loop else probe.expand_words
            return function(source, len(codes), slots, pool, out, "halves" in loop)
        ends = guarded(b"", 4 * (len(codes) + 1))
        chosen = spans if "span" in loop else None
        if not probe.expand_noting_ends(
            source, len(codes), slots, chosen, pool, out, ends, "halves" in loop
        ):
            return None
        sizes = [(end - ends.cast("I")[0]) % 2**32 for end in ends.cast("I")]
        assert sizes == [0, *accumulate(len(symbols[code]) for code in codes)]
        return sizes[-1]

    for count in COUNTS:
        codes = rng.choices(range(len(symbols)), k=count)
        expected = b"".join(symbols[code] for code in codes)
        for spare in 0, 1, 15, 31, 127:
            out = guarded(b"", len(expected) + spare)
            assert expand(codes, out) == len(expected) and out[: len(expected)] == expected
        for room in {0, len(expected) // 2, len(expected) - 1} if expected else ():
            assert expand(codes, guarded(b"", room)) is None
