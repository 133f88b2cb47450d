"""The cases of tests/cases.py for far copies, the window and new tables."""

from tests import cases_v2
from tests.cases_v3 import ANS_EXAMPLE, in_ans
from tests.handmade import (
    BYTE_CODES,
    COPIES,
    FAR_COPIES,
    FIRST_STREAMS,
    MIXED_PART,
    ONE_SHAPE,
    OPEN,
    RENEWED_PART,
    STREAMS,
    TABLE_CODES,
    block,
    far_block,
    far_list,
    frame2,
    frame3,
    hash32,
    mixed_codes,
    open_block,
    part,
    section,
    segment,
    short_frame,
    skippable,
    streams,
    wide_table,
    window,
)

A, B = b"abcdefgh", b"ABCDEFGH"
EXAMPLE = far_block(b"<cdef-ab>", [(8, 8)], [(1, 4, 7)], b"<-ab>")  # That of docs/format.md.
COPY_OF_A = far_block(A, [(8, 8)], [(0, 8, 8)])
HOLED = far_block(b"12cdef78", [(8, 8)], [(2, 4, 8)], b"1278")  # It follows A.
NOT_OWN = "not the own bytes"
PART = 2**17


def windowed(*blocks):
    return frame3(window(20), *blocks)


def after_a(raw, *fields, **named):
    """A frame of A and then a block that has it as its source."""
    return windowed(block(A), far_block(raw, [(8, 8)], *fields, **named))


def from_holed(raw, distance):
    """The last block has a copy of all but its last bytes, which are dots."""
    last = far_block(raw.ljust(8, b"."), [(8, 8)], [(0, len(raw), distance)], b"." * (8 - len(raw)))
    return windowed(block(A), HOLED, last), A + b"12cdef78" + raw.ljust(8, b".")


def from_singles(count):
    """Each of so many blocks of one byte is a source."""
    singles = [block(bytes([value])) for value in b"abcdefghi"[:count]]
    return windowed(*singles, far_block(A, [(count - n, 1) for n in range(count)], [(0, 8, count)]))


def from_large(size):
    return windowed(block(A.ljust(size)), far_block(A, [(size, size)], [(0, 8, size)]))


def without_sources(raw, *sections):
    return frame3(far_block(raw, [], [], list(sections)))


def run_of(value, size=PART, coder=RENEWED_PART, tables=None):
    """A part that is one byte throughout, in repeats that fit shape 0."""
    lengths = [min(size - 1 - done, 2**16) - 2 for done in range(0, size - 1, 2**16)]
    repeats = [(int(number == 0), length, 0) for number, length in enumerate(lengths)]
    return part(coder, mixed_codes(value, value, repeats, tables))


def in_parts(raw, *parts):
    return streams(raw, *parts, piece_bits=17, piece_size=PART)


def large_symbols(count):
    """Tables whose symbols have 4,094 bytes, and then 4,096 for each of `count`."""
    rules = [(n, n) for n in range(11)] + [(11, 11)] * count
    return wide_table(b"a", rules, [0] + [4] * len(rules)) + ONE_SHAPE


NESTED = section(b"abcabcab!", cases_v2.COPIES_EXAMPLE, COPIES)
TWICE_NESTED = b"\0" + hash32(b"\0") + NESTED
LIST = far_list([(0, 8, 8)])

GOOD = {
    "far-example": (windowed(block(A), EXAMPLE), A + b"<cdef-ab>"),
    "far-empty-rest": (windowed(block(A), COPY_OF_A), A * 2),
    "far-no-sources-and-no-window": (without_sources(A, section(A)), A),
    "far-source-is-unused": (after_a(B, [], B), A + B),
    "far-most-copies": (
        after_a(b"ab" + b"." * 14, [(0, 1, 8), (0, 1, 8)], b"." * 14),
        A + b"ab" + b"." * 14,
    ),
    "far-moves-both-ways": (
        after_a(b"efgh" + A + b"h" + b"." * 11, [(0, 4, 4), (0, 8, 12), (0, 1, 13)], b"." * 11),
        A + b"efgh" + A + b"h" + b"." * 11,
    ),
    "far-copy-spans-blocks": (
        windowed(block(A), block(B), far_block(b"efghABCD", [(16, 16)], [(0, 8, 12)])),
        A + B + b"efghABCD",
    ),
    "far-copy-spans-most-sources": (from_singles(8), A * 2),
    "far-source-spans-blocks-without-content": (
        windowed(block(A[:4]), skippable(b"?"), open_block(), block(A[4:]), COPY_OF_A),
        A * 2,
    ),
    "far-source-between-empty-open-blocks": (
        windowed(open_block(), block(A), open_block(), COPY_OF_A),
        A * 2,
    ),
    "far-copy-over-an-open-block": (
        windowed(block(A), open_block(b"1", b"2"), far_block(A, [(10, 8)], [(0, 8, 10)])),
        A + b"12" + A,
    ),
    "far-own-bytes-before-a-hole": from_holed(b"12", 8),
    "far-own-bytes-after-a-hole": from_holed(b"78", 2),
    "far-source-has-near-copies": (
        windowed(
            block(b"abcabcab!", cases_v2.COPIES_EXAMPLE, COPIES),
            far_block(b"bcabcab!", [(9, 9)], [(0, 8, 8)]),
        ),
        b"abcabcab!bcabcab!",
    ),
    "far-most-work": (from_large(128), A.ljust(128) + A),
    "far-sections-of-every-kind": (
        without_sources(
            b"1aa" + b"ab" * 6 + b"abcabcab!abac",
            section(b"1"),
            section(b"aa", segment(2, [], b"aa"), BYTE_CODES),
            section(b"ab" * 6, cases_v2.MIXED_EXAMPLE, FIRST_STREAMS),
            NESTED,
            section(b"abac", ANS_EXAMPLE, STREAMS),
        ),
        b"1aa" + b"ab" * 6 + b"abcabcab!abac",
    ),
    "far-most-sections": (without_sources(b"a" * 4096, *[section(b"a")] * 4096), b"a" * 4096),
    "far-list-in-sections": (
        after_a(A, [(0, 8, 8)], listed=[section(LIST[:1]), section(LIST[1:])]),
        A * 2,
    ),
    "far-in-each-of-two-frames": (
        windowed(block(A), COPY_OF_A) + windowed(block(B), far_block(B, [(8, 8)], [(0, 8, 8)])),
        A * 2 + B * 2,
    ),
    "window-just-reaches": (frame3(window(3), block(A), COPY_OF_A), A * 2),
    "window-largest": (frame3(window(31), block(A), COPY_OF_A), A * 2),
    "window-grows": (frame3(window(0), block(B), window(3), block(A), COPY_OF_A), B + A * 2),
    "window-after-a-short-header": (
        short_frame(block(B), window(9), block(A), COPY_OF_A),
        B + A * 2,
    ),
    "window-in-version-2": (frame2(window(9), block(A)), A),
    "new-tables-first": (in_parts(b"a" * PART, run_of(b"a")), b"a" * PART),
    "new-tables-replace-and-serve-later-parts": (
        in_parts(
            b"a" * PART + b"b" * (PART + 9),
            run_of(b"a", coder=MIXED_PART),
            run_of(b"b"),
            run_of(b"b", 9, MIXED_PART, tables=b""),
        ),
        b"a" * PART + b"b" * (PART + 9),
    ),
    "new-tables-leave-those-of-ans": (
        in_parts(b"z" * PART + b"a" * PART + b"z", in_ans({122: 2}), run_of(b"a"), in_ans()),
        b"z" * PART + b"a" * PART + b"z",
    ),
    "new-tables-largest-symbols-in-a-small-part": (
        in_parts(b"a" * (PART + 9), in_ans({97: 2}), run_of(b"a", 9, tables=large_symbols(511))),
        b"a" * (PART + 9),
    ),
}

# A reader that comes to the last block by the index need not refuse these.
OUTSIDE_THE_WINDOW = {
    "window-is-missing": frame3(block(A), COPY_OF_A),
    "window-is-too-small": frame3(window(3), block(A + b"."), far_block(A, [(9, 9)], [(0, 8, 9)])),
    "window-after-the-source": frame3(block(A), window(9), COPY_OF_A),
    "window-again-after-the-source": windowed(block(A), window(20), COPY_OF_A),
    "window-shrinks": windowed(window(2), block(A), COPY_OF_A),
    "window-of-another-frame": windowed(block(B)) + frame3(block(A), COPY_OF_A),
    "window-is-missing-after-other-far-blocks": (
        frame3(block(B * 9), far_block(B, [], [], B))
        + frame3(far_block(B, [], [], B), far_block(A, [], [], A), COPY_OF_A)
    ),
    "window-kind-159": frame3(window(-1), block(A), COPY_OF_A),
    "window-kind-192": frame3(window(32), block(A), COPY_OF_A),
}


def with_sources(sources, raw=A, distance=16):
    return windowed(block(A), block(B), far_block(raw, sources, [(0, 8, distance)]))


BAD = {
    **{name: (packed, NOT_OWN) for name, packed in OUTSIDE_THE_WINDOW.items()},
    "far-chain": (from_holed(b"cdef", 6)[0], NOT_OWN),
    "far-chain-at-the-copy's-end": (from_holed(b"12c", 8)[0], NOT_OWN),
    "far-chain-at-the-copy's-start": (from_holed(b"f78", 3)[0], NOT_OWN),
    "far-chain-in-the-copy's-middle": (from_holed(b"12cdef78", 8)[0], NOT_OWN),
    "far-source-starts-in-a-block": (with_sources([(12, 12)], B, 8), NOT_OWN),
    "far-source-ends-in-a-block": (with_sources([(16, 12)]), NOT_OWN),
    "far-source-lies-in-a-block": (with_sources([(16, 8), (7, 2)]), NOT_OWN),
    "far-source-is-open": (windowed(open_block(A), COPY_OF_A), NOT_OWN),
    "far-source-spans-an-open-block": (
        windowed(block(A[:3]), open_block(A[3:5]), block(A[5:]), COPY_OF_A),
        NOT_OWN,
    ),
    "far-source-in-another-frame": (windowed(block(A)) + windowed(COPY_OF_A), "before its frame"),
    "far-source-is-empty": (with_sources([(16, 8), (8, 0)]), "empty"),
    "far-source-runs-into-its-block": (with_sources([(16, 24)]), "too large"),
    "far-sources-out-of-order": (with_sources([(8, 8), (16, 8)]), "out of order"),
    "far-sources-overlap": (with_sources([(16, 16), (8, 8)]), "out of order"),
    "far-too-many-sources": (from_singles(9), "over 8"),
    "far-too-much-work": (from_large(129), "too large"),
    "far-too-much-work-together": (
        windowed(block(A * 16), block(B), far_block(B, [(136, 128), (8, 8)], [(0, 8, 8)])),
        "too large",
    ),
    "far-copy-from-an-unnamed-block": (with_sources([(8, 8)]), NOT_OWN),
    "far-copy-starts-before-its-source": (with_sources([(8, 8)], b"h" + B[:7], 9), NOT_OWN),
    "far-copy-ends-after-its-source": (with_sources([(16, 8)], A[1:] + b"A", 15), NOT_OWN),
    "far-copy-runs-into-its-block": (after_a(b"efghefgh", [(0, 8, 4)]), NOT_OWN),
    **{
        f"far-distance-{distance}": (after_a(A, [(0, 8, distance)]), NOT_OWN)
        for distance in (0, 9, -1, 2**32 + 8)
    },
    "far-distance-is-most-negative": (after_a(A * 2, [(0, 16, -(2**63))]), NOT_OWN),
    "far-too-many-copies": (
        after_a(b"ab" + b"." * 13, [(0, 1, 8), (0, 1, 8)], b"." * 13),
        "too many",
    ),
    "far-copy-has-no-length": (after_a(B, [(0, 0, 8)], B), "no length"),
    "far-copy-is-too-long": (after_a(A, [(0, 8, 8)], b"."), "too long"),
    "far-copy-of-a-huge-length": (after_a(A * 2, [(0, 2**32 + 8, 8)], A), "too long"),
    "far-copy-is-too-short": (after_a(A, [(0, 7, 8)]), "fill their holes"),
    "far-gap-is-past-the-rest": (after_a(b"." + A, [(2, 8, 10)], b"."), "gaps"),
    "far-list-is-cut": (after_a(A, [(0, 8, 8)], listed=LIST[:2]), "past the end"),
    "far-list-is-missing": (after_a(A, [(0, 8, 8)], listed=b""), "past the end"),
    "far-list-is-left-over": (after_a(A, [(0, 8, 8)], listed=LIST + b"\0"), "use up"),
    "far-list-is-padded": (after_a(A, [(0, 8, 8)], listed=b"\x80" + LIST), "varint"),
    "far-list-is-larger-than-the-block": (
        after_a(A * 2, [(0, 8, 2**63 - 1), (0, 8, 0)]),
        "section is larger",
    ),
    "far-rest-is-larger-than-the-block": (
        without_sources(A, section(A), section(b".")),
        "section is larger",
    ),
    "far-too-many-sections": (without_sources(b"a" * 4097, *[section(b"a")] * 4097), "4,096"),
    "far-section-is-empty": (without_sources(A, section(A), section(b"")), "empty"),
    "far-section-is-open": (without_sources(A, section(A, kind=OPEN)), "kind"),
    "far-section-checksum": (without_sources(A, section(A, B)), "checksum"),
    "far-copies-nest-only-once": (
        without_sources(b"abcabcab!", section(b"abcabcab!", TWICE_NESTED, COPIES)),
        "kind",
    ),
    "far-head-check": (after_a(A, [(0, 8, 8)], check=b"0000"), "fails its check"),
    "far-checksum": (after_a(B, [(0, 8, 8)]), "checksum"),
    "far-payload-is-left-over": (
        windowed(block(A), block(A, COPY_OF_A["payload"] + b"\0", FAR_COPIES)),
        "do not fill",
    ),
    "far-payload-is-cut": (
        windowed(block(A), block(A, COPY_OF_A["payload"][:-1], FAR_COPIES)),
        "do not fill",
    ),
    "new-tables-in-a-short-stream": (in_parts(b"a" * (PART - 1), run_of(b"a", PART - 1)), "often"),
    "new-tables-too-often": (
        in_parts(b"a" * (2 * PART - 1), run_of(b"a"), run_of(b"a", PART - 1)),
        "often",
    ),
    "new-tables-are-missing": (
        in_parts(b"a" * 2 * PART, run_of(b"a"), run_of(b"a", tables=b"")),
        "",
    ),
    "new-tables-symbols-too-large": (
        in_parts(b"a" * 2 * PART, in_ans({97: 2}), run_of(b"a", tables=large_symbols(512))),
        "spell out too much",
    ),
}

UNSUPPORTED = {
    "far-in-version-2": (frame2(far_block(A, [], [], A)), "kind 8"),
    **{
        f"far-section-kind-{kind}": (without_sources(A, section(A, kind=kind)), "section's kind")
        for kind in (TABLE_CODES, FAR_COPIES, 160)
    },
}
