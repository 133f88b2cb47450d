"""The types and the two failures under "Conventions" in docs/format.md."""

import xxhash


class Corrupt(Exception):
    """The input breaches the specification."""


class Unsupported(Exception):
    """A later version may have written the input."""


def need(condition, message, error=Corrupt):
    if not condition:
        raise error(message)


def hash32(data, previous_check=b""):
    seed = int.from_bytes(previous_check, "little")
    return (xxhash.xxh3_64_intdigest(data, seed) & 0xFFFFFFFF).to_bytes(4, "little")


def varint(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + varint(value >> 7)


class Bytes:
    def __init__(self, data):
        self.data, self.at = bytes(data), 0

    def left(self):
        return len(self.data) - self.at

    def take(self, size):
        need(0 <= size <= self.left(), "cut short")
        self.at += size
        return self.data[self.at - size : self.at]

    def u8(self):
        return self.take(1)[0]

    def varint(self, low=0, high=2**64 - 1):
        value = 0
        for shift in range(0, 70, 7):
            byte = self.u8()
            value |= (byte & 127) << shift
            if byte < 128:
                need(byte or not shift, "varint is not in its shortest spelling")
                need(low <= value <= high, f"{value} is not in {low}..{high}")
                return value
        raise Corrupt("varint is too long")

    def signature(self, magic, versions=(1,)):
        need(self.take(4) == magic, "wrong magic")
        need(self.u8() in versions, "unknown version", Unsupported)


class Bits:
    def __init__(self, data):
        self.data, self.at = data, 0

    def left(self):
        return 8 * len(self.data) - self.at

    def peek(self, count):
        need(count <= self.left(), "bit stream is cut short")
        window = self.data[self.at // 8 : (self.at + count + 7) // 8]
        return int.from_bytes(window, "little") >> self.at % 8 & (1 << count) - 1

    def take(self, count):
        value = self.peek(count)
        self.at += count
        return value

    def at_end(self, fill=0):
        left = self.left()
        return left < 8 and self.peek(left) == fill * (2**left - 1)


def checked_body(data, magic, versions=(1,)):
    """Return a reader of what lies between the version and the final checksum."""
    source = Bytes(data)
    source.signature(magic, versions)
    body = source.take(source.left() - 4)
    need(source.take(4) == hash32(source.data[:-4]), "wrong checksum")
    return Bytes(body)
