"""Builds frames field by field, valid or not, from docs/format.md and with none of the package."""

import re
from collections import Counter
from itertools import accumulate, pairwise

import xxhash

STORED, BYTE_CODES, WIDE_CODES, FIRST_STREAMS, OPEN, COPIES, STREAMS, TABLE_CODES = range(8)
FAR_COPIES = 8
MIXED_PART, ANS_PART, RENEWED_PART = 1, 2, 3
COLUMNS = 5  # A transform.


def varint(value):
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + varint(value >> 7)


def hash32(data, seed=b""):
    return xxhash.xxh3_64_digest(data, int.from_bytes(seed, "little"))[:3:-1]


def block(raw, payload=None, kind=BYTE_CODES, **overrides):
    """A block's fields. With no payload, it is stored."""
    if payload is None:
        payload, kind = raw, STORED if kind == BYTE_CODES else kind
    fields = {"raw_size": len(raw), "payload_size": len(payload), "checksum": hash32(raw)}
    return {"kind": kind, "payload": payload, **fields, **overrides}


def short_header(kind, raw_size, payload_size, checksum, **_):
    word = (
        1 << 31 | [STORED, BYTE_CODES, STREAMS, TABLE_CODES].index(kind) << 29 | raw_size - 1 << 13
    )
    word |= (payload_size - 1 ^ word >> 13 ^ word >> 26) & 0x1FFF
    check = int.from_bytes(checksum, "little") ^ word
    return b"\x89BPE" + word.to_bytes(4, "big") + check.to_bytes(4, "little")


def short_frame(first, *blocks, **overrides):
    if blocks:
        return frame(first | {"is_short": True}, *blocks, version=3, **overrides)
    end = (0x8000 + first["payload_size"] - 1).to_bytes(2, "little")
    return short_header(**first) + first["payload"] + overrides.get("end", end)


def frame(*blocks, version=1, **overrides):
    out = bytearray(b"\x89BPE" + bytes([version]))
    raw_offset, entries, checksums = 0, bytearray(), bytearray()
    for given in blocks:
        fields = {"frame_offset": len(out), "raw_offset": raw_offset, **given}
        stated = fields | fields.get("in_header", {})
        header = b"\xb7\x1c" + bytes([fields["kind"]])
        for name in ("frame_offset", "raw_offset", "raw_size", "payload_size"):
            header += fields.get(f"{name}_bytes") or varint(stated[name])
        header += stated["checksum"]
        whole = header + fields.get("header_check", hash32(header)) + fields["payload"]
        if fields.get("is_short"):
            out[:], whole = (
                short_header(**fields)[:5],
                short_header(**fields)[5:] + fields["payload"],
            )
        out += whole
        raw_offset += fields["raw_size"]
        entries += varint(fields["raw_size"]) + varint(len(whole))
        checksums += fields["checksum"]
    has_index = len(blocks) > 1 or any(given["kind"] == OPEN for given in blocks)
    entries = overrides.get("entries", entries if has_index else b"")
    index = entries + hash32(entries) if entries else b""
    out += b"\xb7\x1e" + index + overrides.get("content_checksum", hash32(checksums))
    out += varint(len(index))[::-1]
    out += varint(overrides.get("frame_size", len(out)))[::-1]
    return bytes(out + overrides.get("stop", b"\xe5"))


def frame2(*blocks, **overrides):
    return frame(*blocks, version=2, **overrides)


def frame3(*blocks, **overrides):
    return frame(*blocks, version=3, **overrides)


def skippable(payload, kind=128, **overrides):
    return block(b"", payload, kind, **{"checksum": hash32(payload), **overrides})


def checks(pieces):
    return list(accumulate(pieces, lambda check, raw: hash32(raw, check), initial=bytes(4)))


def sequence(literals, length=None, distance=None):
    """With no `length`, it ends its piece."""
    count, rest = len(literals), length - 4 if length else 0
    start = bytes([min(count, 7) | min(rest, 31) << 3]) + (varint(count - 7) if count >= 7 else b"")
    repeat = (varint(rest - 31) if rest >= 31 else b"") + varint(distance) if length else b""
    return start + literals + repeat


def open_block(*pieces, end=bytes(3), **in_header):
    """Each piece is its content and its payload, or else just content, to be held as literals."""
    pieces = [(piece, sequence(piece)) if isinstance(piece, bytes) else piece for piece in pieces]
    contents = [raw for raw, _ in pieces]
    chain = checks(contents)
    stored = b"".join(
        (len(raw) | len(payload) << 12).to_bytes(3, "little") + payload + check
        for (raw, payload), check in zip(pieces, chain[1:], strict=True)
    )
    in_header = {"raw_size": 0, "payload_size": 0, "checksum": bytes(4), **in_header}
    return block(b"".join(contents), stored + end, OPEN, checksum=chain[-1], in_header=in_header)


def segment(raw_size, rules, codes, escape=b"", escaped=b""):
    table = varint(raw_size) + varint(len(rules)) + b"".join(rules)
    return table + varint(len(escaped)) + escape + escaped + varint(len(codes)) + codes


def coded(raw, *fields, **named):
    """A frame of one block of one segment."""
    return frame(block(raw, segment(len(raw), *fields, **named)))


def bits(value, count):
    return f"{value:040b}"[::-1][:count]


def stream(text):
    return int("0" + text[::-1], 2).to_bytes((len(text) + 7) // 8, "little")


def wide_table(literals, rules, classes, **overrides):
    """`rules` are pairs of symbol numbers, in a valid order. All patterns have the same length."""

    def number(value, tag, tags, length):
        token = value.bit_length() * tags + tag
        return f"{token:0{length}b}" + bits(value, max(value.bit_length() - 1, 0))

    steps = [after - before for before, after in zip([0, *literals], literals, strict=False)]
    olders, place, older = [], 0, 0
    for left, right in rules:
        steps.append(2 * max(left, right) + (right > left) - place)
        olders.append(number(min(left, right) - (0 if steps[-1] else older), 0, 1, 5))
        place, older = place + steps[-1], min(left, right)
    fields = {
        "counts": varint(len(literals)) + varint(len(rules)),
        "step_code": b"\x2d" + b"\x77" * 45,
        "older_codes": (b"\x09" + b"\x55" * 9) * 2,
        "steps": stream("".join(number(*both, 5, 7) for both in zip(steps, classes, strict=True))),
        "olders": stream("".join(olders)),
        **overrides,
    }
    streams = b"".join(varint(len(fields[name])) + fields[name] for name in ("steps", "olders"))
    return fields["counts"] + fields["step_code"] + fields["older_codes"] + streams


def wide(raw, literals, rules, classes, codes, more=b"", **overrides):
    """A frame of one wide block. Each code is a class and an offset."""
    widths = [max(classes.count(class_) - 1, 0).bit_length() for class_ in range(4)]
    payload = (
        wide_table(literals, rules, classes, **overrides)
        + varint(len(codes))
        + stream("".join(bits(class_, 2) for class_, _ in codes))
        + stream("".join(bits(offset, widths[class_]) for class_, offset in codes))
    )
    return frame(block(raw, payload + more, WIDE_CODES))


def sized(part):
    return varint(len(part)) + part


def stored_part(data):
    return b"\0" + data


def literal_table(literals):
    """A table of no rules, with all its literals in class 0."""
    return wide_table(literals, [], [0] * len(literals))


# The ranges of `gap` and `length` are cut in half, and that of `reach` is left whole. Shape 0 has
# the lower half of both, and shape 3 the upper.
TREES = "100" + "100" + "0"
ONE_SHAPE = b"\1" + stream(TREES + "1" + "000")


def mixed_codes(literals, codes, repeats, tables=None, more=b""):
    """`codes` are literals, and each repeat is a `gap`, a `length` and a `reach`, in shape 0."""
    tables = literal_table(literals) + ONE_SHAPE if tables is None else tables
    width = max(len(literals) - 1, 0).bit_length()
    offsets = "".join(bits(literals.index(code), width) for code in codes)
    extra = "".join(bits(g, 16) + bits(length, 16) + bits(r, 24) for g, length, r in repeats)
    counts = varint(len(codes)) + varint(len(repeats))
    classes = stream("00" * len(codes)) + stream("00" * len(repeats))
    return tables + counts + classes + stream(offsets + extra) + more


def coded_part(*fields, **named):
    """A part of kind 3, in mixed codes."""
    return sized(mixed_codes(*fields, **named))


def part(coder, coded):
    """A part of kind 6."""
    return varint(coder + 8 * len(coded)) + coded


def ans_number(number, order=0):
    width = (number + 2**order).bit_length() - 1
    return "0" * (width - order) + "1" + bits(number + 2**order, width)


def ans_table(frequencies):
    """The bits for a dict from values to frequencies."""
    text, expected, order = "", 0, 0
    for value, frequency in sorted(frequencies.items()):
        text += ans_number(value - expected) + ans_number(frequency - 1, order)
        expected, order = value + 1, (frequency // 4).bit_length()
    return text


def ans_fields(frequencies=None, states=(), words=(), head=None, table=None):
    """The coded bytes of a part in ANS. `head` and `table` replace what the others imply."""
    precision = sum(frequencies.values()).bit_length() - 1 if frequencies else 0
    return (
        bytes([precision | len(states).bit_length() << 4 if head is None else head])
        + stream(ans_table(frequencies or {}) if table is None else table)
        + b"".join(state.to_bytes(4, "little") for state in states)
        + b"".join(word.to_bytes(2, "little") for word in words)
    )


def ans_words(data, frequencies, states):
    """Put `data` into the `states` that its part ends with. Returns its first states, and words."""
    total, states, words = sum(frequencies.values()), list(states), []
    slots = sorted(Counter(frequencies).elements())
    first_slots = {value: slots.index(value) for value in frequencies}
    for i in reversed(range(len(data))):
        x, frequency = states[i % len(states)], frequencies[data[i]]
        if x >= 2**32 // total * frequency:
            x, word = divmod(x, 2**16)
            words.append(word)
        states[i % len(states)] = x // frequency * total + x % frequency + first_slots[data[i]]
    return states, words[::-1]


def ans_codes(data, frequencies, state_count=1):
    """The coded bytes of a part that has frequencies and states of its own."""
    return ans_fields(frequencies, *ans_words(data, frequencies, [2**16] * state_count))


def streams_block(
    raw, *pieces, kind=STREAMS, piece_bits=10, filter_=b"\0", piece_size=1024, **overrides
):
    """Each piece is its parts, joined."""
    _, *chain = checks(raw[at : at + piece_size] for at in range(0, len(raw), piece_size))
    stated = overrides.pop("checks", chain[:-1])
    payload = bytes([piece_bits]) + filter_
    payload += b"".join(map(bytes.__add__, pieces, [*stated, b""]))
    return block(raw, payload, kind, **{"checksum": chain[-1], **overrides})


def mixed(*fields, **named):
    """A frame of version 2, with one block of kind 3."""
    return frame2(streams_block(*fields, kind=FIRST_STREAMS, **named))


def streams(*fields, **named):
    """A frame of version 3, with one block of kind 6."""
    return frame3(streams_block(*fields, **named))


def section(raw, payload=None, kind=STORED):
    payload = raw if payload is None else payload
    return bytes([kind]) + varint(len(raw)) + varint(len(payload)) + hash32(raw) + payload


def copied(raw, copies, *sections, check=None, version=2):
    """A frame of one block with copies. Each is a `gap`, a `length` and a `distance`."""
    fields = varint(len(copies)) + b"".join(varint(number) for copy in copies for number in copy)
    payload = fields + (check or hash32(fields)) + b"".join(sections)
    return frame(block(raw, payload, COPIES), version=version)


def window(bits):
    return skippable(b"\0", 160 + bits)


def far_list(copies):
    """Each is a `gap`, a `length` and a distance."""
    gaps, lengths, distances = ([copy[field] for copy in copies] for field in range(3))
    moves = [after - before for before, after in pairwise([0, *distances])]
    folded = [2 * move if move >= 0 else -2 * move - 1 for move in moves]
    return b"".join(map(varint, gaps + lengths + folded))


def far_block(raw, sources, copies, rest=b"", listed=None, check=None):
    """Each source is a `distance` and a `size`. `rest` and `listed` are content, or sections."""
    head = varint(len(sources)) + b"".join(varint(n) for source in sources for n in source)
    head, payloads = head + varint(len(copies)), b""
    for sections in far_list(copies) if listed is None else listed, rest:
        if isinstance(sections, bytes):
            sections = [section(sections)] if sections else []
        head += varint(len(sections))
        for whole in sections:
            size = re.match(rb"(?s).([\x80-\xff]*.){2}....", whole).end()
            head, payloads = head + whole[:size], payloads + whole[size:]
    return block(raw, head + (check or hash32(head)) + payloads, FAR_COPIES)
