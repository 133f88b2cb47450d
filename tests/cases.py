"""Frames that every decoder must accept, or refuse in the stated way."""

from tests.handmade import BYTE_CODES, block, coded, frame, segment

TEXTBOOK = coded(b"aaabdaaabac", [b"Zaa", b"Yab", b"XZY"], b"XdXac")
DOUBLE, GROW = b"aaa", b"aab"  # a = aa, and a = ab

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
    "three-blocks": (frame(block(b"a"), block(b"bc"), block(b"def")), b"abcdef"),
    "two-frames": (TEXTBOOK * 2, b"aaabdaaabac" * 2),
    "padding": (TEXTBOOK + bytes(3) + frame() + bytes(512), b"aaabdaaabac"),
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
}

UNSUPPORTED = {
    "version": (frame(block(b"a"), version=2), "version 2"),
    "version-of-second-frame": (TEXTBOOK + frame(version=0), "version 0"),
    "kind": (frame(block(b"a", kind=3)), "kind 3"),
    "reserved-bit": (frame(block(b"a", kind=0x81)), "kind 129"),
}
