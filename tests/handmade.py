"""Builds frames field by field, valid or not, from docs/format.md and with none of the package."""

import xxhash

STORED, BYTE_CODES, WIDE_CODES = 0, 1, 2


def varint(value):
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + varint(value >> 7)


def hash32(data):
    return xxhash.xxh3_64_digest(data)[:3:-1]


def block(raw, payload=None, kind=BYTE_CODES, **overrides):
    """A block's fields. With no payload, it is stored."""
    if payload is None:
        payload, kind = raw, STORED if kind == BYTE_CODES else kind
    fields = {"raw_size": len(raw), "payload_size": len(payload), "checksum": hash32(raw)}
    return {"kind": kind, "payload": payload, **fields, **overrides}


def frame(*blocks, version=1, **overrides):
    out = bytearray(b"\x89BPE" + bytes([version]))
    raw_offset, entries, checksums = 0, bytearray(), bytearray()
    for given in blocks:
        fields = {"frame_offset": len(out), "raw_offset": raw_offset, **given}
        header = b"\xb7\x1c" + bytes([fields["kind"]])
        for name in ("frame_offset", "raw_offset", "raw_size", "payload_size"):
            header += fields.get(f"{name}_bytes") or varint(fields[name])
        header += fields["checksum"]
        whole = header + fields.get("header_check", hash32(header)) + fields["payload"]
        out += whole
        raw_offset += fields["raw_size"]
        entries += varint(fields["raw_size"]) + varint(len(whole))
        checksums += fields["checksum"]
    entries = overrides.get("entries", entries if len(blocks) > 1 else b"")
    index = entries + hash32(entries) if entries else b""
    out += b"\xb7\x1e" + index + overrides.get("content_checksum", hash32(checksums))
    out += varint(len(index))[::-1]
    out += varint(overrides.get("frame_size", len(out)))[::-1]
    return bytes(out + overrides.get("stop", b"\xe5"))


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
