"""Exhaustive cases, too many for a process each. tests/cli/test_checking.py covers the command."""

import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

import bpecompress as bpe
from bpecompress._files.streams import Window
from bpecompress._recovery.walk import recover_blocks
from tests import samples
from tests.handmade import block, frame
from tests.streams import flushed

NESTED = frame(block(b"INNER" * 9), block(b"INNER" * 7))
NESTED_SMALL = frame(block(b"INNER"))
CONTENTS = [b"first " * 9, b"<" + NESTED + b">", b"third " * 20, NESTED_SMALL, b"fifth", NESTED]


def recovered(packed):
    pieces = list(recover_blocks(Window(io.BytesIO(packed))))
    damage = [piece for piece in pieces if not isinstance(piece, bytes)]
    output = b"".join(p if isinstance(p, bytes) else bytes(p.hole) for p in pieces)
    return [piece for piece in pieces if isinstance(piece, bytes)], damage, output


def layout(*frames):
    """A file, and each block's content with the bytes of the file that it occupies."""
    packed, blocks = b"", []
    for contents in frames:
        made, at = frame(*map(block, contents)), 5
        for content in contents:
            end = made.index(content, at + 15) + len(content)
            blocks.append((content, range(len(packed) + at, len(packed) + end)))
            at = end
        packed += made
    return packed, blocks


FILES = {
    "one frame": layout(CONTENTS),
    "three frames": layout(CONTENTS[:3], CONTENTS[3:4], CONTENTS[4:]),
    "only a nested file": layout([NESTED]),
}


@pytest.mark.parametrize("name", FILES)
def test_an_intact_file_has_no_damage(name):
    packed, blocks = FILES[name]
    assert recovered(packed + bytes(512))[:2] == ([content for content, _ in blocks], [])


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("size", [1, 12, 70])
@pytest.mark.parametrize("harm", ["overwrite", "zero", "delete", "insert"])
def test_one_spot_costs_only_the_blocks_that_it_touches(name, size, harm):
    packed, blocks = FILES[name]
    for start in range(len(packed) - size + 1):
        spot = packed[start : start + size]
        new = {
            "overwrite": bytes(value ^ 0x55 for value in spot),
            "zero": bytes(size),
            "delete": b"",
            "insert": b"\x55" * size + spot,
        }[harm]
        damaged = packed[:start] + new + packed[start + size :]
        if damaged == packed or (harm == "delete" and start == 0):
            continue  # With its start cut off, a file may be nothing but a nested one.
        saved, damage, output = recovered(damaged)
        end = start + (size if harm != "insert" else 0)
        untouched = [content for content, span in blocks if end <= span.start or span.stop <= start]
        assert [content for content in saved if content in untouched] == untouched, start
        assert set(saved) <= set(CONTENTS), start
        if damage and all(piece.exact for piece in damage):
            expected = [c if c in saved else bytes(len(c)) for c, _ in blocks]
            assert output == b"".join(expected) or len(set(expected)) < len(expected), start
        if name == "one frame" and harm == "overwrite" and end < blocks[-1][1].start:
            assert damage and all(piece.exact for piece in damage), start


@pytest.mark.parametrize("name", FILES)
def test_a_cut_keeps_every_whole_block(name):
    packed, blocks = FILES[name]
    for size in range(len(packed)):
        saved, damage, _ = recovered(packed[:size])
        assert saved == [content for content, span in blocks if span.stop <= size], size
        assert not damage[-1].exact if damage else bpe.decompress(packed[:size]), size


def test_a_frame_appended_to_a_cut_one_comes_back():
    packed, _ = FILES["one frame"]
    saved, damage, _ = recovered(packed[:40] + bpe.compress(samples.noise(300)))
    assert saved == [samples.noise(300)]
    assert not damage[-1].exact


def test_a_lying_header_cannot_make_a_huge_hole():
    pieces = recover_blocks(Window(io.BytesIO(frame(block(b"a"), block(b"b", raw_offset=1 << 60)))))
    _, damage, last = list(pieces)[:3]
    assert last == b"b" and damage.hole <= 64 << 20 and not damage.exact


def test_many_lying_headers_cannot_either():
    liar = block(b"a") | {"raw_size": 1 << 24}
    packed = frame(*[liar] * 200)
    damage = list(recover_blocks(Window(io.BytesIO(packed))))
    assert 64 << 20 <= sum(piece.hole for piece in damage) <= (64 << 20) + 16384 * len(packed)
    assert damage[0].exact and not damage[199].exact


def test_a_torn_block_is_never_taken_for_an_end_marker():
    packed, [_, (_, second)] = layout([b"one", b"two"])
    for size in range(second.start + 1, second.stop):
        saved, damage, _ = recovered(packed[:size] + bpe.compress(b"next"))
        assert saved[0] == b"one" and not all(piece.exact for piece in damage), size


def test_a_block_from_another_file_is_not_called_harmless():
    ours, [_, (_, second)] = layout([b"one", b"two"])
    theirs, _ = layout([b"ONE", b"TWO"])
    _, [damage], _ = recovered(ours[: second.start] + theirs[second.start :])
    assert not damage.exact


@given(st.lists(st.tuples(st.integers(0, 700), st.integers(0, 40), st.binary(max_size=9))))
def test_any_damage_gives_only_verified_content(edits):
    damaged = bytearray(FILES["three frames"][0])
    for start, size, new in edits:
        damaged[start : start + size] = new
    for piece in recover_blocks(Window(io.BytesIO(damaged))):
        assert not isinstance(piece, bytes) or piece in CONTENTS or piece.startswith(b"INNER")


LOG = [b"line %04d" % number for number in range(60)]


@pytest.mark.parametrize("level", [1, 6], ids=["ordinary", "short"])
def test_lost_frames_of_the_same_size_are_never_called_an_exact_gap(level):
    packed = b"".join(bpe.compress(line, level) for line in LOG)
    for start in range(300, 400):
        _, damage, _ = recovered(packed[:start] + b"\xff" * 200 + packed[start + 200 :])
        assert not all(piece.exact for piece in damage)


@pytest.mark.parametrize(
    ("level", "marker_size", "missing"),
    [(1, 9, missing) for missing in (3, 9, 12)] + [(6, 2, missing) for missing in range(1, 23)],
)
def test_appends_after_several_crashes(level, marker_size, missing):
    frames = [
        bpe.compress(line, level)[: -missing if n % 20 == 19 else None]
        for n, line in enumerate(LOG)
    ]
    assert recovered(b"".join(frames))[0] == [
        line for n, line in enumerate(LOG) if n % 20 != 19 or missing <= marker_size
    ]


def test_what_might_be_nested_is_skipped_and_reported():
    saved, [damage], _ = recovered(b"\x89BPE\1" + b"?" * 40 + NESTED + b"?" * 9)
    assert not saved and damage.doubtful == 45


def test_a_nested_file_stays_nested_when_both_header_and_end_marker_are_hit():
    packed, [(_, span)] = FILES["only a nested file"]
    for at in range(span.stop - len(NESTED)):
        damaged = bytearray(packed[: span.stop])
        damaged[at] ^= 0x55
        assert recovered(damaged)[0] in ([], [NESTED]), at


@pytest.mark.parametrize("start", range(10, 30))
def test_an_intact_file_may_hold_the_tail_of_another_at_its_own_offset(start):
    noise = samples.noise(20_000)
    for inner in bpe.compress(noise, parity=10), flushed(noise[:900], noise[900:1800]):
        tail = inner[start:]
        for packed, content in (bpe.compress(tail), tail), (flushed(tail, b"more"), tail + b"more"):
            assert bpe.recover(io.BytesIO(packed), target := io.BytesIO()).complete
            assert target.getvalue() == content
