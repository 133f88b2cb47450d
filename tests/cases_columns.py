"""The cases of tests/cases.py for the column transform.

Where it can, a bad case has the checks of what it would hold if its one fault were let through.
"""

from tests.handmade import (
    FIRST_STREAMS,
    STREAMS,
    block,
    copied,
    frame3,
    section,
    varint,
)
from tests.handmade_columns import (
    BASE,
    NARROW,
    NUMBER_KEY,
    TOKENS,
    WORD_KEY,
    column,
    columns_block,
    description,
    folded,
    narrow,
    pattern,
    template,
    varints,
    wide,
    wide_tokens,
    words,
)

# The example of docs/format.md.
EXAMPLE = bytes.fromhex(
    "0A05 041C01060A 11 00 0303 0100 020102000300 010003020200010001 03 0001 012C02 010A00"
    "000C 00 010102 896432 00 610A620A 32002E00000A"
)
EXAMPLE_CONTENT = b"a,1.5\nb,2\na,2.25\n"
ENTRIES = 4096  # Of a block of under four bytes.
DIGIT = pattern(b"1#")
ONE_STEP = description(1) + b"\1" + template(b"a")
ONE_WORD = description(2, column()) + b"\1" + template(b"", 1, b"")
ONE_NUMBER = description(2, column(numbers=narrow())) + b"\1" + template(b"", 1, b"")


def of_pieces(*pieces, **named):
    return frame3(columns_block(*pieces, **named)), b"".join(piece[0] for piece in pieces)


def one(raw, first, low_bits=b"", tokens=b"", text=b"", **named):
    """One piece of four streams."""
    return of_pieces((raw, first, low_bits, tokens, text), **named)


def lines(raw, columns, tokens=(), text=(), order=None, **named):
    """One batch, whose rows are the lines of `raw`, with commas between their values."""
    order = order or range(1, len(columns) + 1)
    steps = [field for number in order for field in (b",", number)]
    first = description(len(order) + 1, *columns) + varint(raw.count(b"\n"))
    first += template(b"", *steps[1:], b"\n")
    return one(raw, first, *wide_tokens(tokens), words(*text), **named)


def printed(value, text, number, **named):
    return lines(value + b"\n", [column(1, (0,), wide(), **named)], [folded(number)], [text])


def unused(*columns, step_count=1, raw=b"a", **named):
    """Columns that are described, and have no values."""
    return one(raw, description(step_count, *columns, **named) + b"\1" + template(raw), **BIG)


def rows(*counts, literal=b"a", columns=0):
    """Batches of rows that are only a literal."""
    first = description(1, *[column(0)] * columns) + varint(counts[0]) + template(literal)
    return one(literal * sum(counts), first + varints(*counts[1:]), **BIG)


def empty_values(count):
    """A row of one byte."""
    first = description(count + 1, column()) + b"\1" + template(*[b"", 1] * count, b"a")
    return one(b"a", first, text=b"\n")


def pieces_of_a_byte(count):
    return of_pieces((b"a", ONE_STEP, b""), *[(b"a", b"\1", b"")] * (count - 1))


def plain_word(size):
    """`size` counts its kind."""
    return one(b"0" * (size - 1), ONE_NUMBER, text=b"0" * size + b"\n", **BIG)


def filled(total):
    """Streams of this size in all, for a byte of content. Most of it describes unused columns."""
    count, longer = divmod(total - len(ONE_STEP) - 1, 4)
    return unused(*[column(0)] * (count - longer), *[column(128)] * longer)


def many_columns(count):
    first = description(1, *[column(0)] * (count - 1)) + varint(8000) + template(b"a")
    return one(b"a" * 8000, first, **BIG)


def many_patterns(count):
    columns = column(count - 1, numbers=narrow()), column(numbers=narrow())
    first = description(1, *columns) + varint(1024) + template(b"a" * 256)
    return one(b"a" * 2**18, first, **BIG)


def in_two_pieces(second_text=b"", first_text=b""):
    """The second has the words, the memories and the latest values of the first."""
    columns = column(2, narrow(WORD_KEY, 1, 4)), column(numbers=wide(), adds_memory=1)
    first = description(3, *columns) + b"\3" + template(b"", 1, b"", 2, b"\n")
    return (
        (
            b"a64\nb65\na66\n",
            first,
            b"\0",
            b"\1\1\2\x80\2\2",
            words(b"a", b"b", DIGIT) + first_text,
        ),
        (b"b130\na130\n", b"\2", b"\0", b"\0\0\x80\0", second_text),
    )


def with_payload(payload, raw=EXAMPLE_CONTENT):
    return frame3(block(raw, payload, STREAMS)), raw


BIG = {"piece_bits": 20}
NUMBERS = column(numbers=narrow())
EDGES = sorted(
    {2**n + d for n in range(7, 54) for d in (-1, 0, 2 ** (n - 1))} | {*range(0, 4096, 16)}
)
EDGE_NUMBERS = [-(n + 1) // 2 if n % 2 else n // 2 for n in EDGES]

VALID = {
    "example": with_payload(EXAMPLE),
    "smallest": of_pieces((b"a", ONE_STEP, b"")),
    "in-a-section": (
        copied(EXAMPLE_CONTENT, [], section(EXAMPLE_CONTENT, EXAMPLE, STREAMS), version=3),
        EXAMPLE_CONTENT,
    ),
    "most-streams": of_pieces((b"a", ONE_STEP, *[b""] * 16383)),
    "most-stream-bytes": filled(4098),
    "most-pieces": pieces_of_a_byte(64),
    "most-columns": many_columns(4096),
    "most-entries": unused(column(ENTRIES - 9), step_count=8),
    "most-patterns": many_patterns(65536),
    "most-slots": unused(column(1, narrow(WORD_KEY, 0, 12)), column()),
    "most-memory-bits": unused(column(1, narrow(WORD_KEY, 0, 16)), raw=b"a" * 245_760),
    "most-steps-in-a-batch": rows(32768),
    "most-steps-in-a-piece": empty_values(16),
    "largest-piece": one(b"a" * 1024, description(1) + varint(1024) + template(b"a")),
    "largest-word": plain_word(2**20),
    "least-batches": rows(3, 3, 1, columns=2),
    "carried-over": of_pieces(*in_two_pieces()),
    "words-empty-and-equal": lines(
        b"\na\na\n\n", [column(3, narrow())], [1, 1, 1, 2], [b"", b"a", b"a"]
    ),
    "words-of-any-bytes": lines(b"\0\r\xff\n", [column()], [], [b"\0\r\xff"]),
    "word-before-its-integer": lines(b"b\na\nb\n", [column(2, narrow())], [3, 1, 1], [b"a", b"b"]),
    "word-of-an-unused-slot": lines(b"a\na\n", [column(1, narrow())], [0, 1], [b"a"]),
    "narrow-token-255": one(b"-128", ONE_NUMBER, b"", b"\xff", words(DIGIT)),
    "wide-tokens": lines(
        b"".join(b"%d\n" % n for n in EDGE_NUMBERS), [column(numbers=wide())], EDGES, [DIGIT], **BIG
    ),
    "wide-tokens-of-words": lines(
        b"".join(b"%d\n" % n for n in [*range(200), 199]),
        [column(200, wide())],
        [1] * 200 + [201],
        [b"%d" % n for n in range(200)],
    ),
    "column-twice-in-a-row": lines(
        b"1,2\n3,4\n", [column(numbers=narrow(), adds_memory=1, bias=1)], [0] * 4, [DIGIT], [1, 1]
    ),
    "tokens-and-words-in-one-stream": of_pieces(
        (
            b"a7a8",
            description(3, column(1, narrow(), text=TOKENS), column(numbers=narrow(), text=TOKENS))
            + b"\2"
            + template(b"", 1, b"", 2, b""),
            b"",
            b"\1\0" + words(b"a", DIGIT) + b"\x0e\x10",
        )
    ),
    "templates-follow-their-own-kind": one(
        b"ababab",
        description(2, templates=(2, *narrow(WORD_KEY, 0, 4)))
        + b"\6"
        + template(b"a")
        + template(b"b"),
        tokens=b"\1\1\2\0\0\0",
    ),
    "wide-tokens-of-templates": one(
        b"abab",
        description(2, templates=(2, *wide())) + b"\4" + template(b"a") + template(b"b"),
        tokens=b"\1\1\2\3",
    ),
    "key-is-this-row's-template": one(
        b"a1b5a2b6",
        description(4, column(1, (0,), narrow(WORD_KEY, 0, 4), 1), templates=(2, *narrow()))
        + b"\4"
        + template(b"a", 1, b"")
        + template(b"b", 1, b""),
        tokens=b"\1\1\2\3" + b"\2\x0a\2\2",
        text=words(DIGIT),
    ),
    "key-is-a-word": lines(
        b"a,x\nb,y\na,x\nb,y\n",
        [column(2, narrow()), column(2, narrow(WORD_KEY, 1, 1))],
        [1, 1, 2, 3, 1, 1, 0, 0],
        [b"a", b"b", b"x", b"y"],
    ),
    "key-is-a-negative-number": lines(
        b"-1,x\n1,y\n-1,x\n1,y\n",
        [NUMBERS, column(2, narrow(NUMBER_KEY, 1, 1))],
        [1, 2, 1, 2, 1, 1, 0, 0],
        [DIGIT, b"x", b"y"],
    ),
    "key-is-its-own-previous-word": lines(
        b"a1\nb5\na2\nb7\n",
        [column(2, narrow(), narrow(WORD_KEY, 1, 4), 1)],
        [1, 1, 2, 3, 2, 8, 4, 4],
        [pattern(b"1a#"), pattern(b"1b#")],
    ),
    "key-is-its-own-previous-number": lines(
        b"1\n2\n1\n2\n1\n", [column(1, (0,), narrow(NUMBER_KEY, 1, 4), 1)], [2, 4, 2, 0, 0], [DIGIT]
    ),
    "key-of-numbers-is-a-number": lines(
        b"1,5\n2,9\n1,6\n2,10\n",
        [NUMBERS, column(1, (0,), narrow(NUMBER_KEY, 1, 4), 1)],
        [2, 4, 2, 4, 10, 18, 2, 2],
        [DIGIT] * 2,
    ),
    "key-without-memory-bits": lines(
        b"a\nb\nb\n", [column(2, narrow(WORD_KEY, 1, 0))], [1, 1, 0], [b"a", b"b"]
    ),
    "base": lines(
        b"10,11\n20,22\n",
        [NUMBERS, column(1, (0,), narrow(BASE, 1), 1)],
        [20, 40, 2, 2],
        [DIGIT] * 2,
    ),
    "base-is-not-scaled": lines(
        b"500,5\n",
        [column(numbers=narrow(), scale=100), column(numbers=narrow(BASE, 1))],
        [10, 0],
        [DIGIT] * 2,
    ),
    "base-is-its-own": lines(b"3\n6\n", [column(numbers=narrow(BASE, 1))], [6, 6], [DIGIT]),
    "base-later-in-the-row": lines(
        b"0,7\n7,9\n",
        [NUMBERS, column(numbers=narrow(BASE, 1))],
        [14, 18, 0, 0],
        [DIGIT] * 2,
        [2, 1],
    ),
    "base-is-plain": lines(
        b"-,0\n7,7\n-,7\n8,8\n",
        [column(2, narrow(), narrow(), 1), column(numbers=narrow(BASE, 1))],
        [1, 1, 2, 3, 14, 2, 0, 0, 0, 0],
        [b"0-", DIGIT, DIGIT],
    ),
    "base-in-an-earlier-batch": one(
        b"6;7;7\n7\n",
        description(4, NUMBERS, column(numbers=narrow(BASE, 1)), templates=(2, *narrow()))
        + b"\2"
        + template(b"", 1, b";")
        + b"\2"
        + template(b"", 2, b"\n"),
        tokens=b"\1\0\x0c\x0e" + b"\1\0\0\0",
        text=words(DIGIT, DIGIT),
    ),
    "numbers-wrap": printed(b"1", DIGIT, -(2**55) + 1, bias=-(2**55)),
    "largest-number": printed(b"-" + b"9" * 16, DIGIT, 1 - 10**16),
    "largest-scale": printed(b"9" * 16, DIGIT, 1, scale=10**16 - 1),
    "pattern-of-most-places": printed(b"0" * 15 + b"7", pattern(b"1" + b"#" * 16), 7),
    "pattern-of-most-runs": printed(b"0." * 15 + b"7.", pattern(b"1" + b"#." * 16), 7),
    "pattern-of-most-bytes": printed(
        b"x" * 253 + b"-1234567", pattern(b"1" + b"x" * 253 + b"#"), -1234567
    ),
    "pattern-plain-with-zero-bytes": lines(b"\0\0\n", [NUMBERS], [], [b"0\0\0"]),
    "pattern-plain-and-empty": lines(b"\n", [NUMBERS], [], [b"0"]),
    **{
        f"prints-{value.decode()}": printed(value, pattern(text), number)
        for text, number, value in [
            (b"1##:##:##", 90507, b"09:05:07"),
            (b"1$#.##", -12050, b"$-120.50"),
            (b"1###", -7, b"-007"),
            (b"2#.##kg", 150, b"1.5kg"),
            (b"2#.##kg", 1000, b"10kg"),
            (b"3#.##kg", 1000, b"10.0kg"),
            (b"2#.##", 0, b"0"),
            (b"2#.##", -1, b"-0.01"),
            (b"2#ab##", 100, b"1a"),
            (b"2#0##", 100, b"1"),
            (b"3#:##.###", 100_000, b"1:00.0"),
            (b"3#.###############", 10**15 + 10, b"1.00000000000001"),
        ]
    },
}

# By the reason that the compiled decoder gives.
FAULTS = {
    "a block's pieces are too small or too large": {
        "pieces-too-small": of_pieces((b"a", ONE_STEP, b""), piece_bits=9),
        "pieces-too-large": of_pieces((b"a", ONE_STEP, b""), piece_bits=21),
    },
    "a block's filter is unknown": {
        "in-kind-3": of_pieces((b"a", ONE_STEP, b""), kind=FIRST_STREAMS),
    },
    "a field runs past the end of the data": {
        "no-parameters": with_payload(EXAMPLE[:2]),
        "payload-cut": with_payload(EXAMPLE[:-1]),
        "no-description": one(b"a", b""),
        "description-cut": one(b"a", description(1, NUMBERS)[:-1]),
        "template-cut": one(b"a", ONE_STEP[:-1]),
    },
    "bytes follow a block's last piece": {
        "payload-left-over": with_payload(EXAMPLE + b"\0"),
    },
    "a block's content does not match its checksum": {
        "checksum": with_payload(EXAMPLE, EXAMPLE_CONTENT.upper()),
        "check": of_pieces((b"b", ONE_STEP, b""), (b"a", b"\1", b"")),
    },
    "a block of columns has fewer than two streams": {
        "one-stream": of_pieces((b"a", ONE_STEP)),
    },
    "a block has too many streams": {
        "too-many-streams": of_pieces((b"a", ONE_STEP, *[b""] * 16384)),
    },
    "a block's streams are too large": {
        "too-many-stream-bytes": filled(4099),
        "streams-over-16-MiB": of_pieces(
            (b"a", ONE_STEP, b""), stream_sizes=[2**23, 2**23 + 1], raw_size=2**24
        ),
        "stream-sizes-wrap": of_pieces((b"a", ONE_STEP, b""), stream_sizes=[8, 2**63, 2**63]),
    },
    "a share is larger than its stream": {
        "share-past-its-stream": of_pieces(
            (b"a", ONE_STEP, b""), (b"a", b"\1", b""), stream_sizes=[7, 0]
        ),
    },
    "a piece is empty, or a block has over 64": {
        "too-many-pieces": pieces_of_a_byte(65),
        "piece-empty": of_pieces((b"a", ONE_STEP, b""), piece_sizes=[0]),
    },
    "a piece is too large": {
        "piece-past-the-block": one(b"aa", description(1) + b"\2" + template(b"a"), raw_size=1),
        "piece-past-its-bits": one(b"a" * 1025, description(1) + varint(1025) + template(b"a")),
    },
    "a piece's rows do not use up its streams exactly": {
        "word-left-in-the-first-share": of_pieces(*in_two_pieces(first_text=b"c\n")),
        "word-left-in-the-last-share": of_pieces(*in_two_pieces(b"c\n")),
        "rows-left-over": one(b"a", ONE_STEP + b"\1"),
        "tokens-left-over": one(b"a", ONE_STEP, tokens=b"\0"),
        "low-bits-left-over": one(b"a", ONE_STEP, b"\0"),
        "low-bits-missing": one(
            b"64",
            description(2, column(numbers=wide())) + b"\1" + template(b"", 1, b""),
            b"",
            b"\x80",
            words(DIGIT),
        ),
    },
    "a column has more words than it says, or than its stream holds": {
        "word-in-the-next-share": of_pieces(
            (b"a", ONE_WORD, b"", b"", b""), (b"a", b"\1", b"", b"", b"a\n")
        ),
        "word-without-an-end": one(b"a", ONE_WORD, text=b"a"),
        "more-words-than-stated": lines(b"a\nb\n", [column(1, narrow())], [1, 1], [b"a", b"b"]),
        "only-word-not-stated": lines(b"a\n", [column(0)], [], [b"a"]),
    },
    "the padding after a piece's low bits is not zero": {
        "low-bits-padding": with_payload(EXAMPLE.replace(b"\0\x0c", b"\0\x2c")),
    },
    "a column has too few tokens": {
        "tokens-missing": lines(b"0\n0\n", [NUMBERS], [0], [DIGIT]),
    },
    "a varint is malformed": {
        "description-padded": one(b"a", b"\x81\0" + ONE_STEP[1:]),
    },
    "a block has no columns": {
        "no-columns": one(b"a", b"\1\0\1" + template(b"a")),
    },
    "a block has too many columns": {
        "too-many-columns": many_columns(4097),
    },
    "a block has too many words": {
        "too-many-entries": unused(column(ENTRIES - 9), step_count=9),
        "entries-wrap": unused(column(2**63), column(2**63)),
    },
    "a block has too many patterns": {
        "too-many-patterns": many_patterns(65537),
    },
    "a block's memories are too large": {
        "too-many-slots": unused(column(1, narrow(WORD_KEY, 0, 12)), column(1, narrow())),
    },
    "a memory is too large": {
        "too-many-memory-bits": unused(column(1, narrow(WORD_KEY, 0, 17)), raw=b"a" * 2**19),
    },
    "a column's tokens have an unknown form": {
        "form": unused(column(1, (3, TOKENS, 0))),
    },
    "a column names a stream that has another job": {
        "tokens-in-stream-0": unused(column(1, (NARROW, 0, 0))),
        "tokens-in-stream-1": unused(column(1, (NARROW, 1, 0))),
        "text-in-stream-0": unused(column(text=0)),
        "text-in-stream-1": unused(column(text=1)),
    },
    "a column's stream is missing": {
        "tokens-in-stream-4": unused(column(1, (NARROW, 4, 0))),
        "text-in-stream-4": unused(column(text=4)),
    },
    "a partner's role is unknown": {
        "role": unused(NUMBERS, column(numbers=narrow(4, 1))),
        "base-of-words": unused(NUMBERS, column(1, narrow(BASE, 1))),
    },
    "a partner comes too late": {
        "partner-is-later": unused(column(1, narrow(WORD_KEY, 2, 0)), column()),
    },
    "a partner has no numbers": {
        "key-without-numbers": unused(column(), column(1, narrow(NUMBER_KEY, 1, 0))),
        "base-without-numbers": unused(column(), column(numbers=narrow(BASE, 1))),
        "base-is-the-template": unused(column(numbers=narrow(BASE, 0))),
        "words-keyed-by-their-own-number": unused(column(1, narrow(NUMBER_KEY, 1, 0), narrow())),
        "templates-keyed-by-a-number": unused(templates=(1, *narrow(NUMBER_KEY, 0, 0))),
    },
    "a column's use of memory is unknown": {
        "adds-memory": unused(column(numbers=narrow(), adds_memory=2)),
    },
    "a column's bias is too large": {
        "bias": unused(column(numbers=narrow(), bias=2**55)),
    },
    "a column's scale is zero": {
        "scale-0": unused(column(numbers=narrow(), scale=0)),
    },
    "a column's scale is too large": {
        "scale-too-large": unused(column(numbers=narrow(), scale=10**16)),
    },
    "a batch has no rows, or too many": {
        "no-rows": one(b"a", description(1) + b"\0\1" + template(b"a")),
        "batch-missing": one(b"aa", ONE_STEP),
        "too-many-rows-in-a-batch": rows(32769),
        "endless-empty-rows": one(
            b"a" * 999, description(1) + b"\1" + template(b"") + b"\x7f" * 999
        ),
    },
    "a piece's rows do not add up to its size": {
        "batch-past-the-piece": one(b"a", description(1) + b"\2" + template(b"a")),
        "value-past-the-piece": one(b"a", ONE_WORD, text=words(b"a" * 999)),
    },
    "a batch has fewer steps than its block has columns": {
        "batch-too-small": rows(3, 2, 1, columns=2),
    },
    "a batch or its piece has too many steps": {
        "too-many-steps-in-a-batch": lines(b"a\n" * 16385, [column()], [], [b"a"], **BIG),
        "too-many-steps-in-a-piece": empty_values(17),
    },
    "a block has more templates or steps than it says": {
        "more-steps-than-stated": unused(step_count=0),
        "more-templates-than-stated": unused(templates=(0, 0)),
    },
    "a step's column is missing": {
        "step-of-no-column": one(b"a", description(2) + b"\1" + template(b"a", 1, b"")),
    },
    "a column names a word that it does not have": {
        "no-such-word": lines(b"a\n\n", [column(2, narrow())], [1, 3], [b"a"]),
        "no-such-template": one(
            b"a", description(1, templates=(1, *narrow())) + b"\1", tokens=b"\2"
        ),
        "guess-before-any-word": lines(b"\n", [column(1, narrow())], [0]),
        "index-wraps": lines(b"a\na\n", [column(1, wide())], [1, 2**32 + 2], [b"a"]),
        "new-word-wraps": lines(b"a\n", [column(1, wide())], [2**32 + 1], [b"a"]),
    },
    "a word is longer than any piece": {
        "word-too-large": plain_word(2**20 + 1),
    },
    "a column's pattern is malformed": {
        "pattern-empty": lines(b"\n", [NUMBERS], [], [b""]),
        "pattern-kind-2F": printed(b"7", pattern(b"/#"), 7),
        "pattern-kind-34": printed(b"0.7", pattern(b"4#.#"), 7),
        "pattern-without-places": printed(b"a", b"1a", 0),
        "pattern-of-too-many-places": printed(b"0" * 17, pattern(b"1" + b"#" * 17), 0),
        "pattern-of-too-many-bytes": printed(
            b"x" * 254 + b"7", pattern(b"1" + b"x" * 254 + b"#"), 7
        ),
        "pattern-trimmed-with-one-run": printed(b".77", pattern(b"2.##"), 77),
        "pattern-trimmed-to-one-with-one-run": printed(b".77", pattern(b"3.##"), 77),
    },
    "a column's number has over 16 digits": {
        "number-too-large": printed(b"1" + b"0" * 16, DIGIT, 10**16),
        "number-too-small": printed(b"-1" + b"0" * 16, DIGIT, -(10**16)),
        "number-least": printed(b"%d" % -(2**55), DIGIT, -(2**55)),
        "number-scaled-too-large": printed(b"1" + b"0" * 16, DIGIT, 10, scale=10**15),
        "number-scaled-wraps": printed(b"0", DIGIT, 2**32, scale=2**32),
    },
}


def claims(n):
    """Each count or size in turn is `n`, which must be refused before anything is done with it."""
    return {
        "stream-count": (
            with_payload(EXAMPLE[:2] + varint(n) + EXAMPLE[3:]),
            "a block has too many streams",
        ),
        "stream-size": (
            of_pieces((b"a", ONE_STEP, b""), stream_sizes=[8, n]),
            "a block's streams are too large",
        ),
        "piece-size": (of_pieces((b"a", ONE_STEP, b""), piece_sizes=[n]), "a piece is too large"),
        "step-count": (unused(step_count=n), "a block has too many steps"),
        "column-count": (
            one(b"a", b"\1" + varint(n) + ONE_STEP[2:]),
            "a block has too many columns",
        ),
        "word-count": (unused(column(n)), "a block has too many words"),
        "partner": (unused(column(1, narrow(WORD_KEY, n, 0))), "a partner comes too late"),
        "memory-bits": (unused(column(1, narrow(WORD_KEY, 0, n))), "a memory is too large"),
        "row-count": (
            one(b"a", description(1) + varint(n) + template(b"a")),
            "a batch has no rows, or too many",
        ),
        "literal-size": (
            one(b"a", description(1) + b"\1" + varint(n) + b"a\0"),
            "a literal is longer than any piece",
        ),
        "step-column": (
            one(b"a", description(2, column()) + b"\1" + template(b"a", n, b""), text=b"\n"),
            "a step's column is missing",
        ),
    }


GOOD = {f"columns-{name}": case for name, case in VALID.items()}
BAD = {
    f"columns-{name}": (packed, reason)
    for reason, cases in FAULTS.items()
    for name, (packed, _) in cases.items()
} | {
    f"columns-{name}-{n:X}": (packed, reason)
    for n in (2**32 + 1, 2**64 - 1)
    for name, ((packed, _), reason) in claims(n).items()
}
