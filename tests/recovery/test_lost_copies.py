"""Recovery gives all that does not depend on the damage, and names exactly what does."""

import io
import os
import random
import re
import tracemalloc

import pytest

import bpecompress as bpe
from tests import cases_far, samples
from tests.damage import flipped
from tests.far import BLOCK, VERSIONS, compress, headers
from tests.handmade import block, far_block, section
from tests.processes import run

X, Y, Z = (samples.noise(100, seed) for seed in range(3))
P, Q = b"first section", b"second section"
MIXED = P + X[:50] + Q + Y[50:]  # It starts at 300, and has a copy after each section.
SECTIONS = [section(P), section(Q)]
FAR = far_block(MIXED, [(300, 200)], [(13, 50, 313), (14, 50, 227)], SECTIONS)
LAST = far_block(Q + Z, [(227, 227)], [(0, 14, 64), (0, 100, 241)])  # It starts at 427.
PACKED = cases_far.windowed(block(X), block(Y), block(Z), FAR, LAST)
CONTENT = X + Y + Z + MIXED + Q + Z
HEAD = PACKED.index(FAR["payload"])


def lost_from(damaged, content):
    """The ranges that are reported, once all else has proved right."""
    lost = bpe.recover(io.BytesIO(damaged), out := io.BytesIO()).lost
    expected = bytearray(content[: len(out.getvalue())])
    for start, end in lost:
        expected[start:end] = bytes(end - start)
    assert out.getvalue() == expected
    assert len(expected) == len(content) or lost[-1] == (len(expected), len(expected))
    return lost


@pytest.mark.parametrize(
    ("at", "lost"),
    [
        pytest.param(7, [], id="announcement"),
        pytest.param(PACKED.index(X), [(0, 100), (313, 363)], id="source"),
        pytest.param(PACKED.index(Y) - 1, [(100, 200), (377, 427)], id="source's header"),
        pytest.param(PACKED.index(Z), [(200, 300), (441, 541)], id="later source"),
        pytest.param(HEAD - 1, [(300, 441)], id="header"),
        pytest.param(HEAD + 1, [(300, 441)], id="head"),
        pytest.param(PACKED.index(P) - 1, [(300, 441)], id="list"),
        pytest.param(PACKED.index(P), [(300, 313)], id="section"),
        pytest.param(PACKED.index(Q), [(363, 377), (427, 441)], id="section that is copied"),
    ],
)
def test_damage_loses_only_what_depends_on_it(at, lost):
    assert lost_from(flipped(PACKED, at), CONTENT) == lost


def test_a_cut_keeps_the_whole_sections_and_the_copies():
    assert lost_from(PACKED[: PACKED.index(Q) + 1], CONTENT) == [(363, 377), (427, 427)]


@pytest.mark.parametrize("new", [b"", b"inserted"])
@pytest.mark.parametrize(
    ("source", "lost"),
    [
        (X, [(0, 100), (100, 100), (313, 363)]),
        (Y, [(100, 200), (200, 200), (313, 363), (377, 427)]),
        (Z, [(200, 300), (300, 300), (441, 541)]),
    ],
    ids="XYZ",
)
def test_bytes_removed_or_inserted(source, lost, new):
    """Across such a break, a source serves only a block whose checksum can vouch for it."""
    at = PACKED.index(source) + 9
    assert lost_from(PACKED[:at] + new + PACKED[at + 3 :], CONTENT) == lost


def test_a_source_from_another_file_gives_no_wrong_bytes():
    other = cases_far.windowed(block(Z), block(Y[:99]), block(X))
    spliced = other[: other.index(Y[:99]) + 9] + PACKED[PACKED.index(Y) + 50 :]
    lost = bpe.recover(io.BytesIO(spliced), out := io.BytesIO()).lost
    assert Z[:50] + Q not in out.getvalue() and lost


def test_whatever_is_not_reported_is_right():
    packed, rng = compress(VERSIONS), random.Random(0)
    for header in headers(packed):
        at = rng.randrange(header.payload_offset, header.end - 9)
        start, end = packed[:at], packed[at + 5 :]
        for damaged in flipped(packed, at), start + end, start + bytes(99) + end:
            lost = lost_from(damaged, VERSIONS)
            assert 0 < sum(end - start for start, end in lost) < len(VERSIONS) // 2
        if header.raw_offset:
            assert lost_from(start, VERSIONS)[0][0] >= header.raw_offset


def test_memory_does_not_grow_with_the_number_of_frames():
    frame, peaks = compress(samples.noise(BLOCK) * 2), []
    for count in 40, 100:  # Both fill the buffers in which the input is searched.
        source = io.BytesIO(frame * count)
        with open(os.devnull, "wb") as target:
            tracemalloc.start()
            assert bpe.recover(source, target).complete
            peaks.append(tracemalloc.get_traced_memory()[1])
            tracemalloc.stop()
    assert peaks[1] < peaks[0] + 4 * BLOCK


def test_the_command_sums_up_thousands_of_lost_copies():
    first = samples.noise(BLOCK)
    later = bytearray(first * 8)
    later[::100] = samples.noise(len(later[::100]), 1)
    damaged = flipped(compress(first + later), 999)
    lost = lost_from(damaged, first + later)
    lines = run("bpe", "--recover", input=damaged, status=1).stderr.splitlines()
    assert len(lost) > 1000 and len(lines) == 3
    count = re.search(r"copy lost content: ([\d,]+) of output bytes \d+-\d+ are lost", lines[1])[1]
    assert int(count.replace(",", "")) == sum(end - start for start, end in lost) - BLOCK
