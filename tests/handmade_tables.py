"""Builds shared tables and their tokens, valid or not, from docs/format.md alone."""

from tests.handmade import TABLE_CODES, bits, block, frame3, hash32, stream, varint, wide_table

REPEAT_HEADS = 304
SIZE_WIDTHS = [0, 0, 0, 0, 1, 1, 2, 2, 2, 3, 3, 4, 5, 6, 8, 15]
SIZE_STARTS = [2 + sum(2**width for width in SIZE_WIDTHS[:s]) for s in range(16)]


def stored_table(fields, version=3):
    start = b"\x89BPT" + bytes([version]) + fields
    return start + hash32(start)


def with_ones(text):
    return stream(text + "1" * (-len(text) % 8))


def label_for(name):
    return name + hash32(name)[:2]


def literals(data):
    """Their tokens, in a table whose group 1 has just the 256 literals."""
    return [(REPEAT_HEADS, bits(value, 8)) for value in data]


def symbol(group, offset=0, width=0):
    return REPEAT_HEADS - 1 + group, bits(offset, width)


def repeat(distance, size):
    """The `distance` 0 stands for that of the last repeat."""
    s, d = sum(start <= size for start in SIZE_STARTS) - 1, distance.bit_length()
    return 19 * s + d, bits(distance, max(d - 1, 0)) + bits(size - SIZE_STARTS[s], SIZE_WIDTHS[s])


class Shared:
    """Unless told otherwise, it has the literals in group 1 and the rules in group 2.

    `length` takes a set, a context and a head. `context` takes a head.
    """

    def __init__(
        self,
        rules=(),
        *,
        values=range(256),
        groups=None,
        counts=(1, 1, 2),
        length=lambda *_: 11,
        context=lambda _: 0,
        is_checked=0,
        more="",
    ):
        self.set_count, context_count, group_count = counts
        heads, self.context = range(REPEAT_HEADS + group_count), context
        self.lengths = {
            (set_, number): [length(set_, number, head) for head in heads]
            for set_ in range(self.set_count)
            for number in range(context_count)
        }
        groups = groups or [1] * len(values) + [2] * len(rules)
        spelled = [bits(n, 4) for n in range(16)]
        self.stored = stored_table(
            bytes([is_checked])
            + wide_table(values, rules, [4] * (len(values) + len(rules)))
            + b"".join(map(varint, counts))
            + stream("".join(spelled[n] for each in self.lengths.values() for n in each))
            + stream(
                "".join(bits(group, group_count.bit_length()) for group in groups)
                + "".join(bits(context(head), (context_count - 1).bit_length()) for head in heads)
                + more
            )
        )
        self.label = label_for(bytes([self.stored[-4] | 128]) + self.stored[-3:-1])

    def text(self, tokens, set_=0):
        """The bits of the codes. Each token is a head and its extra bits."""
        parts, context = [bits(set_, self.set_count.bit_length() * (self.set_count > 1))], 0
        for head, extra in tokens:
            lengths = self.lengths[set_, context]
            own = lengths[head]
            shorter = sum(2 ** (own - length) for length in lengths if length < own)
            parts.append(f"{shorter + lengths[:head].count(own):0{own}b}{extra}")
            context = self.context(head)
        return "".join(parts)

    def codes(self, tokens, set_=0):
        return with_ones(self.text(tokens, set_))

    def frame(self, raw, codes, **overrides):
        return frame3(block(raw, self.label + codes, TABLE_CODES, **overrides))
