"""The cases of tests/cases.py that need version 3."""

import random

from tests import cases_v2
from tests.cases_v2 import PIECE, PLANES, both
from tests.handmade import (
    ANS_PART,
    COPIES,
    FIRST_STREAMS,
    MIXED_PART,
    OPEN,
    STREAMS,
    TABLE_CODES,
    ans_codes,
    ans_fields,
    ans_number,
    ans_table,
    ans_words,
    block,
    coded_part,
    copied,
    frame,
    frame2,
    frame3,
    mixed_codes,
    open_block,
    part,
    section,
    segment,
    short_frame,
    skippable,
    stored_part,
    streams,
    streams_block,
    varint,
)

# The examples of docs/format.md.
ANS_EXAMPLE = bytes.fromhex("0A00 52 12 40510F 04000400 0500")
MIXED_EXAMPLE = bytes.fromhex("0A00 C902") + cases_v2.MIXED_EXAMPLE[3:]
SHORT_EXAMPLE = bytes.fromhex("89425045 80004020 70792F09 616263 0280")

DOUBLINGS = segment(65536, [b"aaa"] * 12, b"a" * 16)
# Its two sizes put `B7 1E` where the first sync would be in an ordinary frame.
LIKE_AN_END = block(b"a" * 7608 + b"b", segment(7609, [b"aaa"] * 3, b"a" * 951 + b"b"))
A, B, C = b"abc"
ABC = {A: 2, B: 1, C: 1}
# The frequencies of neighbours differ widely, so that their numbers have many orders.
SKEWED = {0: 1, 1: 3, 2: 4, 9: 7, 10: 8, A: 3000, B: 1, 254: 1071, 255: 1}
FLAT = dict.fromkeys(range(256), 16)
TWO_STREAMS = b"\2\2\1\1"  # Byte planes of 16-bit numbers that are unchanged.
WHOLE = frame3(block(b"a"))


def drawn(frequencies, size):
    return bytes(random.Random(size).choices(list(frequencies), frequencies.values(), k=size))


def in_ans(*fields, **named):
    return part(ANS_PART, ans_fields(*fields, **named))


def in_mixed(*fields, **named):
    return part(MIXED_PART, mixed_codes(*fields, **named))


def whole_part(raw, frequencies, state_count=1):
    return part(ANS_PART, ans_codes(raw, frequencies, state_count))


def of_frequencies(frequencies, size, state_count=1):
    raw = drawn(frequencies, size)
    coded = whole_part(raw, frequencies, state_count)
    return both(streams, raw, coded, piece_bits=17, piece_size=2**17)


def cut_words(state_count, change):
    """A part long enough for the vector loop, with `change` bytes more than its words have."""
    coded = ans_codes(raw := drawn(FLAT, 1024), FLAT, state_count)
    return streams(raw, part(ANS_PART, (coded + bytes(max(change, 0)))[: len(coded) + change]))


def carried_over(middle, middle_part, new_frequencies=None):
    """A last part that goes on from the states of the first, which do not take equal turns."""
    frequencies = new_frequencies or ABC
    first, last = drawn(ABC, 1023), drawn(frequencies, 99)
    states, last_words = ans_words(last, frequencies, [2**16] * 4)
    return both(
        streams,
        first + middle + last,
        in_ans(ABC, *ans_words(first, ABC, states)),
        middle_part,
        in_ans(new_frequencies, (), last_words),
        filter_=b"\1\3\1\2",
        piece_size=1023,
    )


def interleaved(even, odd):
    return bytes(byte for pair in zip(even, odd, strict=True) for byte in pair)


def with_table(table, precision=2):
    return streams(b"a", in_ans(states=[2**20], head=0x10 | precision, table=table))


def with_section(kind, version):
    return copied(b"abac", [], section(b"abac", ANS_EXAMPLE, kind), version=version)


TEXT = drawn(ABC, 1024)
THIRDS = b"abc" * 341 + b"a"
# After the first part, the first recent distance is 3 if it carries over, and otherwise 1.
RECENT = (b"abc", b"abc", [(3, 1019, 5)]), (b"abc", b"", [(0, 1, 0)], b"")

TOKENS_EXAMPLE = bytes.fromhex("01 6038C37FD7FE")
HELLO = b"hello, hello, hello"

GOOD = {
    "tokens-example": (frame3(block(HELLO, TOKENS_EXAMPLE, TABLE_CODES)), HELLO),
    "tokens-in-a-short-frame": (short_frame(block(HELLO, TOKENS_EXAMPLE, TABLE_CODES)), HELLO),
    "version-3-empty": (frame3(), b""),
    "short-example": (SHORT_EXAMPLE, b"abc"),
    "short-least": (short_frame(block(b"a")), b"a"),
    "short-largest-payload": (short_frame(block(b"a" * 8192)), b"a" * 8192),
    "short-largest-content": (short_frame(block(b"a" * 65536, DOUBLINGS)), b"a" * 65536),
    "short-streams": (short_frame(streams_block(b"a", stored_part(b"a"))), b"a"),
    "short-end-starts-like-a-sync": (short_frame(block(b"a" * 0xB8)), b"a" * 0xB8),
    "short-word-holds-an-end-sync": (short_frame(LIKE_AN_END), b"a" * 7608 + b"b"),
    "short-then-blocks": (short_frame(block(b"a"), block(b"b"), block(b"c")), b"abc"),
    "short-then-open": (short_frame(block(b"a"), open_block(b"b")), b"ab"),
    "short-then-skippable": (short_frame(block(b"a"), skippable(b"?")), b"a"),
    "short-among-others": (WHOLE + SHORT_EXAMPLE * 2 + frame(block(b"1")), b"aabcabc1"),
    "short-padded": (SHORT_EXAMPLE.ljust(512, b"\0") + SHORT_EXAMPLE, b"abcabc"),
    "version-3-has-the-earlier-kinds": (
        frame3(
            streams_block(THIRDS + b"bca", *(coded_part(*p) for p in RECENT), kind=FIRST_STREAMS),
            open_block(b"d"),
            skippable(b"?"),
            block(b"abcabcab!", cases_v2.COPIES_EXAMPLE, COPIES),
        ),
        THIRDS + b"bcad" + b"abcabcab!",
    ),
    "all-versions": (frame(block(b"1")) + WHOLE + frame2(block(b"2")), b"1a2"),
    "padding-of-whole-records": (WHOLE + bytes(1024) + WHOLE + bytes(512), b"aa"),
    "padding-to-the-file's-record": ((WHOLE * 2).ljust(512, b"\0") + WHOLE, b"aaa"),
    "padding-to-the-frame's-record": (WHOLE + WHOLE.ljust(512, b"\0"), b"aa"),
    "zeros-before-version-3": (frame2() + bytes(3) + WHOLE, b"a"),
    "streams-smallest": (frame3(block(b"a", bytes.fromhex("0A00 00 61"), STREAMS)), b"a"),
    "streams-mixed-example": (frame3(block(b"ab" * 6, MIXED_EXAMPLE, STREAMS)), b"ab" * 6),
    "streams-largest-part": both(
        streams, b"a" * 2**17 + b"b", in_ans({A: 2}), b"\0b", piece_bits=17, piece_size=2**17
    ),
    "streams-empty-share": both(streams, b"a", in_ans({A: 2}), filter_=PLANES),
    "streams-checks-cover-the-content": both(
        streams,
        PIECE[1:] + b"\0\1",
        stored_part(b"\2" * 1024),
        in_ans({2: 2}),
        filter_=b"\1\1\1\x10",
    ),
    "streams-have-their-own-tables": both(
        streams,
        interleaved(TEXT[:512], b"z" * 512) + b"az" * 2,
        whole_part(TEXT[:512], ABC) + in_ans({ord("z"): 2}),
        in_ans(states=[2**20]) + in_ans(),
        filter_=TWO_STREAMS,
    ),
    "streams-recent-distances-start-anew": both(
        streams, THIRDS + b"aaa", *(in_mixed(*fields) for fields in RECENT)
    ),
    "streams-mixed-tables-outlast-other-coders": both(
        streams,
        b"a" * 1024 + TEXT + PIECE + b"b" + TEXT[-3:],
        in_mixed(b"ab", b"a", [(1, 1021, 0)]),
        whole_part(TEXT, ABC),
        stored_part(PIECE),
        in_mixed(b"ab", b"b", [(1, 1, 1030)], tables=b""),
    ),
    "streams-mixed-tables-after-other-coders": both(
        streams, TEXT + TEXT[:9], whole_part(TEXT, ABC), in_mixed(b"a", b"", [(0, 7, 1026)])
    ),
    "streams-in-a-section": (with_section(STREAMS, 3), b"abac"),
    "streams-first-form-in-a-section": both(
        copied, b"ab" * 6, [], section(b"ab" * 6, cases_v2.MIXED_EXAMPLE, FIRST_STREAMS), version=3
    ),
    "ans-example": (frame3(block(b"abac", ANS_EXAMPLE, STREAMS)), b"abac"),
    "ans-least-precision": of_frequencies({0: 1, 255: 1}, 99),
    "ans-every-value": of_frequencies(FLAT, 999),
    "ans-largest-frequency": of_frequencies({A: 4095, B: 1}, 999, 16),
    **{f"ans-{2**n}-states": of_frequencies(SKEWED, 2047, 2**n) for n in range(6)},
    **{f"ans-many-words-in-{n}-states": of_frequencies(FLAT, 2047, n) for n in (1, 16, 32)},
    # A decoder may search a table, and not expand it, for a part that is much shorter.
    **{f"ans-short-part-in-{n}-states": of_frequencies(FLAT, 255, n) for n in (1, 4, 32)},
    "ans-short-part-of-skewed-values": of_frequencies(SKEWED, 255, 2),
    "ans-more-states-than-bytes": of_frequencies(ABC, 3, 32),
    "ans-one-value": both(streams, b"\xff" * 99, in_ans({255: 4096})),
    "ans-one-value-with-states": both(streams, b"aaa", in_ans({A: 2}, [0, 0])),
    "ans-states-of-zero": both(streams, b"a" * 99, in_ans(ABC, [0] * 16, [0] * 99)),
    "ans-largest-states": both(streams, b"\xff" * 32, in_ans(FLAT, [2**32 - 1] * 32)),
    "ans-outlasts-a-stored-part": carried_over(PIECE[1:], stored_part(PIECE[1:])),
    "ans-outlasts-mixed-codes": carried_over(b"z" * 1023, in_mixed(b"z", b"z", [(1, 1020, 0)])),
    "ans-states-outlast-the-frequencies": carried_over(b"z" * 1023, in_ans({122: 2}), SKEWED),
    "ans-frequencies-outlast-the-states": both(
        streams,
        TEXT + TEXT[:99],
        whole_part(TEXT, ABC, 32),
        in_ans(None, *ans_words(TEXT[:99], ABC, [2**16] * 2)),
    ),
}

BAD = {
    "label-0": (frame3(block(HELLO, b"\0" + TOKENS_EXAMPLE[1:], TABLE_CODES)), "table"),
    "label-alone": (frame3(block(b"a", b"\1", TABLE_CODES)), "codes"),
    "short-header-cut": (SHORT_EXAMPLE[:11], "cut short"),
    "short-without-a-block": (b"\x89BPE\x80" + frame3()[5:], "cut short"),
    "short-no-end": (SHORT_EXAMPLE[:-2], "cut short"),
    "short-half-an-end": (SHORT_EXAMPLE[:-1], "cut short"),
    "short-end-of-another-size": (short_frame(block(b"a"), end=b"\1\x80"), "end marker"),
    "short-end-without-its-flag": (short_frame(block(b"a"), end=b"\0\0"), "end marker"),
    "short-with-an-ordinary-end": (frame3(block(b"a", is_short=True)), "end marker"),
    "short-end-after-an-ordinary-header": (WHOLE[:-9] + b"\0\x80", "neither"),
    "short-end-after-two-blocks": (
        short_frame(block(b"a"), block(b"b"))[:29] + b"\0\x80",
        "neither",
    ),
    "short-checksum": (short_frame(block(b"a", checksum=bytes(4))), "checksum"),
    "short-stored-sizes-differ": (short_frame(block(b"a", raw_size=2)), "sizes differ"),
    "short-then-misplaced": (short_frame(block(b"a"), block(b"b", raw_offset=0)), "out of place"),
    "short-then-zeros": (SHORT_EXAMPLE + bytes(3), "not padding"),
    "zeros-at-the-end": (WHOLE + bytes(511), "not padding"),
    "zeros-between-frames": (WHOLE + b"\0" + frame(), "not padding"),
    "zeros-past-a-record": (WHOLE.ljust(513, b"\0"), "not padding"),
    "streams-no-transform": (frame3(block(b"a", b"\x0a", STREAMS)), "past the end"),
    "streams-pieces-too-small": (streams(b"a", stored_part(b"a"), piece_bits=9), "128 KiB"),
    "streams-pieces-too-large": (streams(b"a", stored_part(b"a"), piece_bits=18), "128 KiB"),
    "streams-parameters": (streams(b"a", stored_part(b"a"), filter_=b"\1\0\1"), "empty"),
    "streams-piece-missing": (streams(PIECE + b"a", stored_part(PIECE)), "past the end"),
    "streams-part-missing": (streams(b"ab", b"\0a", filter_=TWO_STREAMS), "past the end"),
    "streams-part-of-an-empty-share": (streams(b"a", b"\0a\0", filter_=TWO_STREAMS), "follow"),
    "streams-check": (streams(PIECE * 2, *[stored_part(PIECE)] * 2, checks=[b"0000"]), "check"),
    "streams-checksum": (streams(b"a", stored_part(b"a"), checksum=b"0000"), "checksum"),
    "streams-stored-part-with-a-size": (streams(b"a", part(0, b"a")), "coded size"),
    "streams-part-past-the-payload": (streams(b"a", in_ans({A: 2})[:-1]), "past the end"),
    "streams-part-header-too-large": (streams(b"a", varint(2**27 + 7)), "larger than a block"),
    "streams-part-header-padded": (streams(b"a", b"\x80\0a"), "varint"),
    "streams-empty-mixed-part": (streams(b"a", part(MIXED_PART, b"")), "past the end"),
    "streams-mixed-part-left-over": (
        streams(b"aa", in_mixed(b"a", b"aa", [], more=b"\0")),
        "not end",
    ),
    "streams-repeat-from-another-stream": (
        streams(b"aaaa", b"\0aa" + in_mixed(b"a", b"", [(0, 0, 3)]), filter_=TWO_STREAMS),
        "before its",
    ),
    "streams-frequencies-of-another-stream": (
        streams(b"aa", in_ans({A: 2}) + in_ans(), filter_=TWO_STREAMS),
        "lacks",
    ),
    "streams-states-of-another-stream": (
        streams(b"aa", in_ans(ABC, [2**20]) + in_ans(ABC), filter_=TWO_STREAMS),
        "lacks",
    ),
    "streams-first-form-transform": (
        streams(b"a", stored_part(b"a"), filter_=b"\5", kind=FIRST_STREAMS),
        "filter is unknown",
    ),
    "streams-in-a-section-of-version-2": (with_section(STREAMS, 2), "kind"),
    "section-kind-7-in-version-2": (with_section(7, 2), "kind"),
    "section-open-in-version-3": (with_section(OPEN, 3), "kind"),
    "section-copies-in-version-3": (with_section(COPIES, 3), "kind"),
    "ans-no-head": (streams(b"a", part(ANS_PART, b"")), "past the end"),
    "ans-precision": (streams(b"a", in_ans({A: 8192})), "12 bits"),
    "ans-too-many-states": (streams(b"a", in_ans(ABC, [2**20] * 64)), "32 states"),
    "ans-no-frequencies": (streams(b"a", in_ans(None, [2**20])), "lacks"),
    "ans-no-states": (streams(b"a", in_ans(ABC)), "lacks"),
    "ans-states-cut": (streams(b"a", in_ans(ABC, [2**20], head=0x22)), "past the end"),
    "ans-frequencies-cut": (streams(b"a", in_ans({A: 2}, head=2)), "add up"),
    "ans-frequencies-pass-their-sum": (with_table(ans_table({A: 3, B: 2})), "add up"),
    "ans-first-value-256": (with_table(ans_table({256: 4})), "add up"),
    "ans-value-after-255": (with_table(ans_table({255: 3, 256: 1})), "add up"),
    "ans-huge-skip": (with_table(ans_table({2**32 + A: 4})), "add up"),
    "ans-huge-frequency": (with_table(ans_number(A) + ans_number(2**16 + 4095), 12), "add up"),
    "ans-frequencies-padding": (with_table(ans_table(ABC) + "1"), "padding"),
    "ans-one-value-with-words": (streams(b"a", in_ans({A: 2}, words=[0])), "left over"),
    "ans-word-missing-in-the-last-turn": (streams(b"a", in_ans(ABC, [0, 0])), "run out"),
    **{
        f"ans-{name}-in-{count}-states": (cut_words(count, change), "words")
        for count in (1, 4, 16, 32)
        for name, change in {
            "most-words-missing": -800,
            "word-missing": -2,
            "half-a-word-missing": -1,
            "half-a-word-left-over": 1,
            "word-left-over": 2,
            "many-words-left-over": 2000,
        }.items()
    },
}

UNSUPPORTED = {
    "version-127": (frame(version=127), "version 127"),
    "streams-in-version-1": (frame(streams_block(b"a", stored_part(b"a"))), "kind 6"),
    "table-codes-in-version-2": (
        frame(block(HELLO, TOKENS_EXAMPLE, TABLE_CODES), version=2),
        "kind 7",
    ),
    "shipped-table-2": (frame3(block(b"a", b"\2\0", TABLE_CODES)), "shipped table 2"),
    "shipped-table-127": (frame3(block(b"a", b"\x7f\0", TABLE_CODES)), "shipped table 127"),
    "kind-9": (frame3(block(b"a", kind=9)), "kind 9"),
    "kind-9-with-other-offsets": (
        frame3(block(b"a", kind=9, frame_offset=0, raw_offset=7)),
        "kind 9",
    ),
    "kind-127-in-version-3": (frame3(block(b"a", kind=127)), "kind 127"),
    "transform-127": (streams(b"a", stored_part(b"a"), filter_=b"\x7f"), "transform"),
    "transform-with-other-piece-bits": (streams(b"a", filter_=b"\xff", piece_bits=20), "transform"),
    **{f"coder-{coder}": (streams(b"a", part(coder, b"a")), "coder") for coder in range(4, 8)},
    "coder-in-a-later-piece": (streams(PIECE + b"a", stored_part(PIECE), part(4, b"")), "coder"),
    "coder-in-a-section": (
        copied(b"a", [], section(b"a", b"\x0a\0\4", STREAMS), version=3),
        "coder",
    ),
    "section-kind-7": (with_section(7, 3), "section's kind"),
    "section-kind-255": (with_section(255, 3), "section's kind"),
}
