"""Builds frames field by field, valid or not, from docs/format.md and with none of the package."""

import xxhash

STORED, BYTE_CODES = 0, 1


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
