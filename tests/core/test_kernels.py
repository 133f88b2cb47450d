"""Each kernel alone, against a plain model, with no more slack than its contract asks for."""

import random
import threading
from array import array
from itertools import accumulate, pairwise

import pytest

from tests.handmade import bits, stream
from tests.processes import run_python

# These lie on both sides of a vector, a group of look-ups and a run of them.
COUNTS = [*range(71), 95, 96, 97, 1023, 1024, 1025, 2048, 2081]
# A kernel's output overshoots most when it keeps nothing, and is longest when it keeps all.
shares = pytest.mark.parametrize("share", [0, 0.4, 1])


def words(values):
    return array("H", values).tobytes()


def merged(symbols, count, rules, swallowed=0):
    """Merge the pairs that start in the first `count` symbols. Also says if the next one went."""
    out, i = [], swallowed
    while i < count:
        made = rules.get(tuple(symbols[i : i + 2]))
        out.append(symbols[i] if made is None else made)
        i += 1 if made is None else 2
    return out, i - count


def some_rules(rng, alphabet, share, made):
    pairs = [(left, right) for left in alphabet for right in alphabet]
    return dict(zip(rng.sample(pairs, int(share * len(pairs))), made, strict=False))


def check_merge_pairs(probe, guarded, codes, rules, key):
    listed = guarded(bytes(byte for pair, code in rules.items() for byte in (code, *pair)))
    expected, blank = bytes(merged(codes, len(codes), rules)[0]), guarded(bytes(1 << 16))
    # The slack could complete a pair, and must not.
    source = guarded(codes + codes[-1:] * probe.KERNEL_SLACK)
    out = guarded(bytes(len(expected)), probe.KERNEL_SLACK)
    assert out[: probe.merge_pairs(source, len(codes), listed, key, blank, out)] == expected
    assert blank == bytes(1 << 16)


@shares
@pytest.mark.parametrize("alphabet", [[7], [0, 7, 0xA5, 255]], ids=["run", "mixed"])
def test_merge_pairs(probe, guarded, share, alphabet):
    rng = random.Random(0)
    rules = some_rules(rng, alphabet, share, range(16))
    for count in [*COUNTS, 127, 128, 129]:
        check_merge_pairs(probe, guarded, bytes(rng.choices(alphabet, k=count)), rules, key=99)


@pytest.mark.parametrize("lefts", [1, 2, 8, 15, 40, 256])
def test_merge_pairs_with_a_full_batch(probe, guarded, lefts):
    """Under AVX-512 these rules need from one sheet to many."""
    rng = random.Random(lefts)
    for key in 0, 255:
        pairs = [(left, right) for left in rng.sample(range(256), lefts) for right in range(256)]
        rules = dict(zip(rng.sample(pairs, 255), set(range(256)) - {key}, strict=True))
        codes = b"".join(map(bytes, rng.choices([*rules, *rng.choices(pairs, k=255)], k=10_000)))
        check_merge_pairs(probe, guarded, codes, rules, key)


@shares
def test_evict(probe, guarded, share):
    rng, escape = random.Random(0), 200
    for count in COUNTS:
        values, before = set(rng.sample(range(256), int(256 * share))), rng.randbytes(count)
        expected = bytes(code for code in before if code in values)
        codes = guarded(before, probe.KERNEL_SLACK)
        out = guarded(bytes(len(expected)), probe.KERNEL_SLACK)
        assert out[: probe.evict(codes, count, values, escape, out)] == expected
        assert list(codes[:count]) == [escape if code in values else code for code in before]


@shares
def test_widen(probe, guarded, share):
    rng, escape = random.Random(0), 255
    for count in COUNTS:
        codes = bytes(escape if rng.random() < share else rng.randrange(255) for _ in range(count))
        escaped, out = rng.randbytes(count), guarded(bytes(2 * count))
        used = probe.widen(guarded(codes), count, escape, guarded(escaped), out)
        following = iter(escaped)
        assert out == words(256 + next(following) if code == escape else code for code in codes)
        assert used == codes.count(escape)


@shares
@pytest.mark.parametrize("swallowed", [0, 1])
def test_merge_symbols(probe, guarded, share, swallowed):
    rng, alphabet = random.Random(0), [0, 300, 0x8000, 0xFFFE]
    batch, rules = guarded(bytes(4 << 16)), {}
    for (left, right), made in some_rules(rng, alphabet, share, range(0x7FF8, 0x8008)).items():
        if not batch.cast("I")[slot := probe.batch_slot(left, right)]:
            batch.cast("I")[slot], rules[left, right] = left | made << 16, made
    for count in (count for count in COUNTS if count <= probe.LOOKUP_RUN):
        symbols = rng.choices(alphabet, k=count + 1)
        expected, carry = merged(symbols, count, rules, swallowed)
        source = guarded(words(symbols), probe.KERNEL_SLACK - 2)  # The next symbol is in the slack.
        out = guarded(words([0] * len(expected)), probe.KERNEL_SLACK)
        assert probe.merge_symbols(source, count, batch, out, swallowed) == (len(expected), carry)
        assert out[: 2 * len(expected)] == words(expected)


@pytest.mark.parametrize(("first", "last"), [(5, 5), (0x7FFF, 0x8000), (0, 0xFFFF)])
def test_list_pairs(probe, guarded, first, last):
    rng = random.Random(0)
    for count in COUNTS:
        symbols = rng.choices([0, 4, 6, 0x7FFE, 0x7FFF, 0x8000, 0x8001, 0xFFFF], k=count + 1)
        pairs = [pair for pair in pairwise(symbols) if any(first <= half <= last for half in pair)]
        expected = words(half for pair in pairs for half in pair)
        out = guarded(bytes(len(expected)), probe.KERNEL_SLACK)
        assert probe.list_pairs(guarded(words(symbols)), count, first, last, out) == len(pairs)
        assert out[: len(expected)] == expected


def packed_codes(codes, counts, skipped=0):
    """The class bytes and the offsets of (class, offset) codes, and the bit where those end."""
    widths = [max(count - 1, 0).bit_length() for count in counts]
    offsets = "1" * skipped + "".join(bits(offset, widths[class_]) for class_, offset in codes)
    return stream("".join(bits(class_, 2) for class_, _ in codes)), stream(offsets), len(offsets)


@pytest.mark.parametrize("skipped", [0, 7])
@pytest.mark.parametrize(
    "counts", [[1, 1, 1, 1], [3, 40, 700, 9000], [0, 0, 0, 65536], [32769, 0, 32767, 0]], ids=str
)
def test_unpack_codes(probe, guarded, counts, skipped):
    rng, first_ranks = random.Random(0), [0, *accumulate(counts)]
    for count in COUNTS:
        classes = rng.choices(range(4), map(bool, counts), k=count)
        codes = [
            (class_, rng.choice([counts[class_] - 1, rng.randrange(counts[class_])]))
            for class_ in classes
        ]
        class_bytes, offsets, end = packed_codes(codes, counts, skipped)
        out = guarded(bytes(2 * count))
        result = probe.unpack_codes(
            guarded(class_bytes), count, guarded(offsets), skipped, counts, out
        )
        assert result == (True, end)
        assert out == words(first_ranks[class_] + offset for class_, offset in codes)


def test_unpack_codes_reads_zeros_past_the_end_of_its_stream(probe, guarded):
    count, counts = 96, [65536, 0, 0, 0]
    for size in range(2 * count + 1):
        out, offsets = guarded(bytes(2 * count)), b"\xff" * size
        result = probe.unpack_codes(
            guarded(bytes(count // 4)), count, guarded(offsets), 0, counts, out
        )
        assert result == (True, 16 * count) and out == offsets.ljust(2 * count, b"\0")


@pytest.mark.parametrize("wrong", [(1, 0), (3, 0), (2, 5), (0, 40_000)], ids=str)
def test_an_empty_class_or_an_offset_past_its_class_is_refused_anywhere(probe, guarded, wrong):
    count, counts = 100, [40_000, 0, 5, 0]
    for position in range(count + 1):
        codes = [wrong if i == position else (0, 39_999) for i in range(count)]
        class_bytes, offsets, _ = packed_codes(codes, counts)
        out = guarded(bytes(2 * count))
        valid, _ = probe.unpack_codes(guarded(class_bytes), count, guarded(offsets), 0, counts, out)
        assert valid == (position == count)


def test_class_bytes_that_another_thread_changes_give_no_unchecked_rank(probe):
    """All valid ranks are 0 here. A code of the empty class would have rank 1."""
    count, done = 1 << 18, threading.Event()
    class_bytes, offsets, out = bytearray(count // 4), bytes(2 * count), bytearray(2 * count)

    def meddle():
        while not done.is_set():
            class_bytes[count // 8] = 0xFF
            class_bytes[count // 8] = 0

    thread = threading.Thread(target=meddle)
    thread.start()
    try:
        for _ in range(100):
            valid, _ = probe.unpack_codes(class_bytes, count, offsets, 0, [1, 0, 0, 0], out)
            assert valid == (out == offsets)
    finally:
        done.set()
        thread.join()


@pytest.mark.parametrize("switch", ["BPECOMPRESS_PORTABLE", "BPECOMPRESS_NO_AVX512"])
def test_all_of_this_with_the_portable_or_narrower_kernels(switch):
    script = """
        import os, sys, pytest
        from bpecompress._core.simd.kernels import KERNELS
        assert KERNELS == "portable" or "BPECOMPRESS_NO_AVX512" in os.environ
        sys.stdout = sys.stderr
        sys.exit(pytest.main([*sys.argv[1:], "-k", "not portable", "-p", "no:cacheprovider"]))
    """
    run_python(script, __file__, "tests/core/test_edges.py", **{switch: "1"})
