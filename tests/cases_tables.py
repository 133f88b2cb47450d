"""Shared tables, and codes under them, that every decoder must accept or refuse."""

from tests import samples
from tests.handmade import stream
from tests.handmade_tables import (
    REPEAT_HEADS,
    SIZE_STARTS,
    SIZE_WIDTHS,
    Shared,
    literals,
    repeat,
    symbol,
    with_ones,
)


def doublings(count):
    """Rules for 2, 4, 8 and more bytes of `a`."""
    return [(97, 97), *((n, n) for n in range(256, 255 + count))]


def growing(size):
    """Rules for each size from 2 to `size`, of an `a` and then `b`s."""
    return [(97, 98), *((n, 98) for n in range(256, 254 + size))]


def spelling(total):
    """Rules whose symbols have `total` bytes together."""
    rest, longest = total - sum(range(2, 254)), 256 + 251
    of_254 = -rest % 255
    of_255 = (rest - 254 * of_254) // 255
    return growing(253) + [(longest, 98)] * of_254 + [(longest, 256)] * of_255


def copied(start, *repeats):
    content, distance = bytearray(start), None
    for given, size in repeats:
        distance = given or distance
        content += (content[-distance:] * (size // distance + 1))[:size]
    return bytes(content)


def with_repeats(start, *repeats, table=None):
    table, tokens = table or PLAIN, literals(start) + [repeat(*each) for each in repeats]
    return table, table.codes(tokens), copied(start, *repeats)


def with_lengths(*lengths):
    """Heads 0, 1 and so on have these lengths, and all others 15."""
    return Shared(length=lambda _, __, head: lengths[head] if head < len(lengths) else 15)


def leaving(spare):
    """A table that leaves this many patterns of 15 bits unassigned."""
    room, lengths = 2**15 - spare - (REPEAT_HEADS + 2), []
    for length in range(1, 15):
        count, room = divmod(room, 2 ** (15 - length) - 1)
        lengths += [length] * count
    return with_lengths(*lengths)


NOISE = samples.noise(300)
# Group 2 has `ab`, `abb` and `abbb`. Group 3 is empty, group 4 has `abbbb`, and `abbbbb` has none.
PLAIN = Shared(growing(6), groups=[1] * 256 + [2, 2, 2, 4, 0], counts=(1, 1, 4))
# Its only rule, `ab`, takes one bit.
TERSE = Shared(growing(2), length=lambda _, __, head: 1 if head == REPEAT_HEADS + 1 else 10)
LONG = Shared(growing(255))
FULL = leaving(1)
THREE_SETS = Shared(counts=(3, 1, 2))
# The most of each count. Each literal has a group, and each state has other patterns.
LARGEST = Shared(
    groups=range(465, 721),
    counts=(15, 32, 720),
    length=lambda set_, context, head: 9 + (head + set_ + 3 * context) % 7,
    context=lambda head: head % 32,
)
# Reaches 2^18 bytes, with a period that no distance in the tests is a multiple of.
FAR = [(299, 33_173)] * 8

# Each is a table, codes and their content.
GOOD = {
    "nothing": (PLAIN, b"", b""),
    "only-a-set": (THREE_SETS, THREE_SETS.codes([], 2), b""),
    "every-literal": (PLAIN, PLAIN.codes(literals(range(256))), bytes(range(256))),
    "groups": (PLAIN, PLAIN.codes([symbol(2, 2, 2), symbol(4), symbol(2, 0, 2)]), b"abbbabbbbab"),
    "symbols-of-every-size": (
        LONG,
        LONG.codes(symbol(2, n, 8) for n in range(254)),
        b"".join(b"a" + b"b" * n for n in range(1, 255)),
    ),
    "one-pattern-over": (FULL, FULL.codes([*literals(b"a"), repeat(1, 2)]), b"aaa"),
    "last-distance": with_repeats(NOISE[:9], (7, 2), (0, 3), (2, 4), (0, 50)),
    "last-distance-after-a-symbol": (
        PLAIN,
        PLAIN.codes([*literals(b"abc"), repeat(3, 2), *literals(b"d"), repeat(0, 2)]),
        b"abcabdab",
    ),
    "both-ends-of-each-distance-bucket": with_repeats(
        NOISE, *FAR, *((distance, 3) for d in range(18) for distance in (2**d, 2 ** (d + 1) - 1))
    ),
    "both-ends-of-each-size-bucket": with_repeats(
        NOISE[:41],
        *(
            (37 + s % 3, size)
            for s, (start, width) in enumerate(zip(SIZE_STARTS, SIZE_WIDTHS, strict=True))
            for size in (start, start + 2**width - 1)
        ),
    ),
    **{
        f"{size}-bytes-from-{distance}-back": with_repeats(NOISE[:distance], (distance, size))
        for distance in (1, 2, 31, 32, 33)
        for size in (2, 31, 32, 33, 65)
    },
    **{
        f"patterns-of-{length}-bits": with_repeats(
            NOISE[:40], (9, 9), (0, 999), table=Shared(length=lambda *_, length=length: length)
        )
        for length in range(10, 16)
    },
    "longest-tokens": with_repeats(NOISE, *FAR, *[(2**18 - 1, 999)] * 9, table=with_lengths()),
    # These have from 1 to 13 bytes, and every amount of padding.
    **{
        f"{count}-tokens-of-a-bit": (TERSE, TERSE.codes([symbol(2)] * count), b"ab" * count)
        for count in (*range(1, 10), 31, 32, 33, *range(55, 66), 72, 73, 95, 96, 97)
    },
    **{
        f"{count}-tokens": with_repeats(NOISE[: count - 1], (count - 1, 40))
        for count in (31, 32, 33, 63, 64, 65, 96)
    },
    **{
        f"set-{set_}-of-the-largest-table": (
            LARGEST,
            LARGEST.codes([*(symbol(465 + n) for n in NOISE), repeat(9, 9), symbol(720)], set_),
            copied(NOISE, (9, 9)) + b"\xff",
        )
        for set_ in (0, 7, 14)
    },
}
for count in 2, 3, 4, 7, 8:
    table = Shared(
        counts=(count, count, 2),
        length=lambda set_, context, head: 9 + (set_ + context + head) % 7,
        context=lambda head, count=count: head % count,
    )
    codes = table.codes([*literals(b"ab"), repeat(2, 5), repeat(0, 2), *literals(b"c")], count - 1)
    GOOD[f"{count}-sets-and-contexts"] = table, codes, b"ababababac"

ABC = PLAIN.text(literals(b"abc"))
# Each is a table, codes, and the content that a decoder might give if it missed the fault.
BAD = {
    "set-past-the-last": (THREE_SETS, with_ones("11" + THREE_SETS.text(literals(b"a"))[2:]), b"a"),
    "offset-past-the-group": (PLAIN, PLAIN.codes([*literals(b"a"), symbol(2, 3, 2)]), b"a"),
    "empty-group": (PLAIN, PLAIN.codes([*literals(b"a"), symbol(3)]), b"a"),
    "empty-group-after-a-repeat": (
        PLAIN,
        PLAIN.codes([*literals(b"a"), repeat(1, 2), symbol(3)]),
        b"aaa",
    ),
    "repeat-first": (PLAIN, PLAIN.codes([repeat(1, 2)]), bytes(2)),
    "no-last-distance": (PLAIN, PLAIN.codes([*literals(b"a"), repeat(0, 2)]), b"aaa"),
    "first-unassigned-pattern": (PLAIN, with_ones(ABC + f"{REPEAT_HEADS + 4:011b}"), b"abc"),
    "only-unassigned-pattern": (FULL, with_ones(FULL.text(literals(b"a")) + "1" * 15), b"a"),
    "padding-of-zeros": (PLAIN, stream(ABC), b"abc"),
    **{
        f"zero-in-padding-bit-{at}": (PLAIN, with_ones(ABC + "1" * at + "0"), b"abc")
        for at in range(7)
    },
    "a-byte-of-padding": (TERSE, TERSE.codes([symbol(2)] * 8) + b"\xff", b"ab" * 8),
    "nothing-but-padding": (PLAIN, b"\xff", b"a"),
    "cut-in-a-pattern": (PLAIN, with_ones(ABC)[:3], b"a"),
    "cut-in-extra-bits": (PLAIN, PLAIN.codes(literals(b"\0"))[:2], b"\0"),
    **{
        f"before-the-start-after-{count}": (
            PLAIN,
            PLAIN.codes([*literals(NOISE[:count]), repeat(count + 1, 2), *literals(NOISE[:40])]),
            NOISE[:count] + b"\0" + NOISE[:1] + NOISE[:40],
        )
        for count in (1, 31, 32, 33, 64)
    },
    **{
        f"cut-after-{count}": (
            PLAIN,
            PLAIN.codes(literals(NOISE[:count] + b"\0"))[:-1],
            NOISE[:count] + b"\0",
        )
        for count in (2, 3, 30, 31, 32, 63, 64)
    },
}

GOOD_TABLES = {
    "checked": Shared(is_checked=1),
    "largest-together": Shared(spelling(2**22)),
    "rules-with-no-code": Shared(doublings(7), groups=[1] * 256 + [0] * 7),
    "rules-that-repeat": Shared([(97, 98)] * 3),
}
BAD_TABLES = {
    "is-checked-2": Shared(is_checked=2),
    "no-literals": Shared(values=[]),
    "three-literals": Shared(values=range(3)),
    "255-literals": Shared(values=range(255)),
    "255-literals-and-a-rule": Shared([(254, 254)], values=range(255)),
    "no-literal-0-but-a-group-for-it": Shared(values=range(1, 256), groups=[1] * 256),
    "a-literal-twice": Shared(values=[0, *range(255)]),
    "a-literal-with-no-code": Shared(groups=[1] * 255 + [0]),
    "symbol-of-256-bytes": Shared(doublings(8)),
    "too-large-together": Shared(spelling(2**22 + 1)),
    "no-set": Shared(counts=(0, 1, 2)),
    "16-sets": Shared(counts=(16, 1, 2)),
    "no-context": Shared(counts=(1, 0, 2)),
    "33-contexts": Shared(counts=(1, 33, 2)),
    "no-group": Shared(counts=(1, 1, 0)),
    "odd-groups": Shared(counts=(1, 1, 3)),
    "722-groups": Shared(counts=(1, 1, 722)),
    "group-past-the-last": Shared(growing(2), groups=[1] * 256 + [3]),
    "context-past-the-last": Shared(counts=(1, 3, 2), context=lambda head: 3 * (head == 305)),
    "length-0": with_lengths(0),
    "no-pattern-over": leaving(0),
    "too-many-patterns": leaving(-1),
    "too-many-patterns-in-the-last-state": Shared(
        counts=(2, 2, 2), length=lambda set_, context, _: 9 - set_ * context
    ),
    "padding-of-ones": Shared(growing(2), more="1"),
    "a-byte-over": Shared(more="0" * 8),
}
