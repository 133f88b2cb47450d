"""Frames that every decoder must accept, or refuse in the stated way."""

from tests import cases_columns, cases_far, cases_v2, cases_v3
from tests.handmade import BYTE_CODES, WIDE_CODES, block, coded, frame, segment, wide

TEXTBOOK = coded(b"aaabdaaabac", [b"Zaa", b"Yab", b"XZY"], b"XdXac")
DOUBLE, GROW = b"aaa", b"aab"  # a = aa, and a = ab
WIDE_EXAMPLE = bytes.fromhex(f"0301 14 000020002002 {'00' * 13} 20 0101 00 028752 0100 040007")
MANY = 3000  # Enough codes to reach the vector kernel.


def last_symbol(raw, literals, rules, times=1):
    """A wide block in which only the last symbol has a code."""
    return wide(
        raw, literals, rules, [4] * (len(literals) + len(rules) - 1) + [0], [(0, 0)] * times
    )


def doublings(count):
    return [(i, i) for i in range(count)]


def chain(count):
    return [(0, 1)] + [(i, 1) for i in range(2, count + 1)]


def abc(codes, **fields):
    return wide(b"a" * len(codes), b"abc", [], [0, 0, 0], codes, **fields)


def largest_table(raw):
    """Every pair of bytes that fits, all in one class, used last to first."""
    pairs = [(a, b) for a in range(256) for b in range(256)]
    pairs = sorted(pairs, key=lambda pair: (max(pair), pair[1] > pair[0], min(pair)))[:65280]
    codes = [(3, 65535 - i) for i in range(len(raw or bytes(16384)) // 2)]
    raw = raw or b"".join(bytes(pairs[offset - 256]) for _, offset in codes)
    return wide(raw, bytes(range(256)), pairs, [3] * 65536, codes), raw


# name: (frame, content)
GOOD = {
    "empty": (bytes.fromhex("89425045 01 B71E C294D338 00 0C E5"), b""),
    "stored": (frame(block(b"abc")), b"abc"),
    "textbook": (TEXTBOOK, b"aaabdaaabac"),
    "escape": (
        frame(block(b"bbbbac", bytes.fromhex("06 01616262 012161 0461612163"))),
        b"bbbbac",
    ),
    "escaped-escape": (coded(b"a!", [], b"a!", b"!", b"!"), b"a!"),
    "escaped-rule": (coded(b"cdab", [b"Zab", b"Zcd"], b"Z!", b"!", b"Z"), b"cdab"),
    "only-escapes": (coded(b"xy" * 50, [], b"!" * 100, b"!", b"xy" * 50), b"xy" * 50),
    "rule-takes-escape": (coded(b"abc", [b"!ab", b"Z!c"], b"Z"), b"abc"),
    "no-rules": (coded(b"abc", [], b"abc"), b"abc"),
    "longest-symbol": (coded(b"a" * 4096, [DOUBLE] * 12, b"a"), b"a" * 4096),
    "deepest-symbol": (
        coded((b"a" + b"b" * 255) * 9, [GROW] * 255, b"a" * 9),
        (b"a" + b"b" * 255) * 9,
    ),
    "most-rules": (coded(b"ab" * 32, [b"Zab"] * 512, b"Z" * 32), b"ab" * 32),
    "tables-do-not-carry-over": (
        frame(
            block(b"abZZ", segment(2, [b"Zab", b"Zab"], b"Z") + segment(2, [], b"Z!", b"!", b"Z"))
        ),
        b"abZZ",
    ),
    "wide-example": (frame(block(b"abababc", WIDE_EXAMPLE, WIDE_CODES)), b"abababc"),
    "wide-no-offsets": (last_symbol(b"a" * MANY, b"a", [], MANY), b"a" * MANY),
    "wide-longest-symbol": (last_symbol(b"a" * 4096, b"a", doublings(12)), b"a" * 4096),
    "wide-deepest-symbol": (
        last_symbol((b"a" + b"b" * 255) * 9, b"ab", chain(255), 9),
        (b"a" + b"b" * 255) * 9,
    ),
    "wide-largest-table": largest_table(None),
    "wide-same-rule-twice": (last_symbol(b"aa", b"aa", [(0, 0), (0, 0)]), b"aa"),
    "three-blocks": (frame(block(b"a"), block(b"bc"), block(b"def")), b"abcdef"),
    "two-frames": (TEXTBOOK * 2, b"aaabdaaabac" * 2),
    "padding": (TEXTBOOK + bytes(3) + frame() + bytes(512), b"aaabdaaabac"),
    **cases_v2.GOOD,
    **cases_v3.GOOD,
    **cases_far.GOOD,
    **cases_columns.GOOD,
}

# name: (frame, part of the message)
BAD = {
    "nothing": (b"", "cut short"),
    "leading-zeros": (b"\0" + TEXTBOOK, "not a .bpe file"),
    "trailing-bytes": (TEXTBOOK + b"yyy", "not another frame"),
    "bytes-after-padding": (TEXTBOOK + b"\0\0y", "not another frame"),
    "header-check": (frame(block(b"a", header_check=b"0000")), "fails its check"),
    "damaged-kind": (frame(block(b"a", kind=9, header_check=b"0000")), "fails its check"),
    "checksum": (frame(block(b"a", checksum=b"0000")), "checksum"),
    "frame-offset": (frame(block(b"a", frame_offset=6)), "out of place"),
    "raw-offset": (frame(block(b"a"), block(b"b", raw_offset=0)), "out of place"),
    "empty-block": (frame(block(b"")), "size"),
    "huge-block": (frame(block(b"a", raw_size=(1 << 24) + 1)), "size"),
    "huge-payload": (frame(block(b"a", payload_size=1 << 60)), "size"),
    "padded-varint": (frame(block(b"a", raw_size_bytes=b"\x81\0")), "varint"),
    "65-bit-varint": (frame(block(b"a", raw_size=1 << 64)), "varint"),
    "stored-sizes": (frame(block(b"ab", raw_size=1)), "sizes differ"),
    "content-checksum": (frame(block(b"a"), content_checksum=b"0000"), "end marker"),
    "frame-size": (frame(block(b"a"), frame_size=9), "end marker"),
    "stop": (frame(block(b"a"), stop=b"\xe4"), "end marker"),
    "index-missing": (frame(block(b"a"), block(b"b"), entries=b""), "end marker"),
    "index-wrong": (frame(block(b"a"), block(b"b"), entries=b"\1\x0f\1\x11"), "end marker"),
    "index-not-needed": (frame(block(b"a"), entries=b"\1\x10"), "end marker"),
    "empty-segment": (frame(block(b"a", segment(0, [], b"") + segment(1, [], b"a"))), "empty"),
    "segment-too-large": (frame(block(b"a", segment(2, [], b"aa"))), "larger than its block"),
    "segment-missing": (frame(block(b"ab", segment(1, [], b"a"))), "past the end"),
    "segment-cut": (frame(block(b"ab", segment(2, [], b"ab")[:-1])), "past the end"),
    "segment-varint": (frame(block(b"a", b"\x81\0\0\0\1a", BYTE_CODES)), "varint"),
    "bytes-after-segments": (frame(block(b"a", segment(1, [], b"a") + b"\0")), "follow"),
    "too-few-codes": (coded(b"abab", [b"Zab"], b"Z"), "do not add up"),
    "too-many-codes": (coded(b"abab", [b"Zab"], b"Z" * 500), "do not add up"),
    "too-few-escaped": (coded(b"x" * 99, [], b"!" * 99, b"!", b"x"), "escapes"),
    "too-many-escaped": (coded(b"x", [], b"!", b"!", b"xy"), "escapes"),
    "too-many-rules": (coded(b"ab" * 99, [b"Zab"] * 513, b"Z" * 99), "512 rules"),
    "symbol-too-long": (coded(b"a" * 4096 + b"b", [DOUBLE] * 12 + [GROW], b"a"), "too long"),
    "doubling-bomb": (coded(b"a" * 9000, [DOUBLE] * 200, b"a"), "too long"),
    "too-deep": (coded((b"a" + b"b" * 256) * 9, [GROW] * 256, b"a" * 9), "deep"),
    "table-too-large": (coded(b"z", [b"Zab"] * 9, b"z"), "spell out too much"),
    "wide-first-code-past-table": (abc([(0, 3)] + [(0, 0)] * MANY), "past the end of its class"),
    "wide-last-code-past-table": (abc([(0, 0)] * MANY + [(0, 3)]), "past the end of its class"),
    "wide-empty-class": (abc([(2, 0)] + [(0, 0)] * MANY), "past the end of its class"),
    "wide-no-symbols": (wide(b"a", b"", [], [], [(0, 0)]), "past the end of its class"),
    "wide-doubling-bomb": (last_symbol(b"a" * 9000, b"a", doublings(200)), "too long"),
    "wide-too-deep": (last_symbol((b"a" + b"b" * 256) * 9, b"ab", chain(256), 9), "deep"),
    "wide-largest-table-in-smallest-block": (largest_table(b"a")[0], "spell out too much"),
    "wide-table-too-large": (last_symbol(b"a" * 9, b"a", doublings(8)), "spell out too much"),
    "wide-rule-names-itself": (last_symbol(b"aa", b"a", [(1, 0)]), "come before"),
    "wide-literal-256": (last_symbol(b"a", [97, 256], []), "not a byte"),
    "wide-too-many-literals": (abc([(0, 0)], counts=b"\x81\2\0"), "256 literals"),
    "wide-too-many-rules": (abc([(0, 0)], counts=b"\3\x81\xfe\3"), "65,280 rules"),
    "wide-too-many-tokens": (abc([(0, 0)], step_code=b"\x2e" + b"\x77" * 46), "many tokens"),
    "wide-long-pattern": (abc([(0, 0)], step_code=b"\1\x0b"), "10 bits"),
    "wide-too-many-patterns": (abc([(0, 0)], step_code=b"\2\x11\x11"), "than patterns"),
    "wide-pattern-without-token": (abc([(0, 0)], step_code=b"\0"), "not a byte"),
    "wide-stream-left-over": (abc([(0, 0)], olders=b"\0"), "streams do not end"),
    "wide-offsets-left-over": (abc([(0, 0)], more=b"\0"), "offsets do not end"),
    "wide-class-padding": (
        frame(block(b"ababab", WIDE_EXAMPLE[:-3] + b"\3\x40\7", WIDE_CODES)),
        "padding",
    ),
    "wide-too-few-codes": (last_symbol(b"aaa", b"a", [], 2), "do not add up"),
    "wide-too-many-codes": (last_symbol(b"a" * 999, b"a", doublings(6), 600), "do not add up"),
    "wide-more-codes-than-bytes": (last_symbol(b"a", b"a", [], 2), "more codes"),
    **cases_v2.BAD,
    **cases_v3.BAD,
    **cases_far.BAD,
    **cases_columns.BAD,
}

UNSUPPORTED = {
    "version": (frame(block(b"a"), version=4), "version 4"),
    "version-of-second-frame": (TEXTBOOK + frame(version=0), "version 0"),
    "kind": (frame(block(b"a", kind=3)), "kind 3"),
    "reserved-bit": (frame(block(b"a", kind=0x81)), "kind 129"),
    **cases_v2.UNSUPPORTED,
    **cases_v3.UNSUPPORTED,
    **cases_far.UNSUPPORTED,
}
