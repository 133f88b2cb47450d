"""Reads the format's fields and bit streams, by the names that docs/format.md gives them."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from bpecompress._errors import CorruptDataError, UnsupportedFormatError
from bpecompress._format import varint
from bpecompress.reference.constants import MAX_VARINT_SIZE

# Told each field's name, offset, bytes and, if it is a number, value.
Observer = Callable[[str, int, bytes, int | None], None]


class Cursor:
    def __init__(
        self, data: bytes, observer: Observer | None = None, trained_table: bytes | None = None
    ) -> None:
        self.data = data
        self.trained_table = trained_table  # In its stored form, for the blocks that name it.
        self.position = 0
        self.end = len(data)  # Reading stops here; inside a payload, at the payload's end.
        self._observer = observer

    def require(self, holds: bool, otherwise: str) -> None:
        if not holds:
            raise CorruptDataError(otherwise, self.position)

    def reveal(self, structure: object) -> None:
        """Told of what was decoded, and so is in no field. A subclass may show it."""

    def require_known(self, is_known: bool, what: str) -> None:
        """For a field whose other values a later release may give a meaning."""
        if not is_known:
            raise UnsupportedFormatError(f"{what} is unknown", self.position)

    @contextmanager
    def using_up(self, name: str, size: int) -> Iterator[None]:
        """What is read within must be exactly the next `size` bytes."""
        self.require(self.position + size <= self.end, f"the data is cut short in {name}")
        outer_end, self.end = self.end, self.position + size
        yield
        self.require(self.position == self.end, f"the {name} has bytes left over")
        self.end = outer_end

    def peek(self, size: int) -> bytes:
        return self.data[self.position : min(self.position + size, self.end)]

    def take(self, name: str, size: int, value: int | None = None) -> bytes:
        field = self.peek(size)
        self.require(len(field) == size, f"the data is cut short in {name}")
        if self._observer and size:
            self._observer(name, self.position, field, value)
        self.position += size
        return field

    def expect(self, name: str, expected: bytes, value: int | None = None) -> None:
        self.require(expected.startswith(self.peek(len(expected))), f"{name} is wrong")
        self.take(name, len(expected), value)

    def u8(self, name: str) -> int:
        return self.take(name, 1, int.from_bytes(self.peek(1)))[0]

    def varint(self, name: str) -> int:
        value = 0
        for group, byte in enumerate(self.peek(MAX_VARINT_SIZE)):
            value |= (byte & 0x7F) << 7 * group
            if byte < 0x80:
                break
        self.require(value < 1 << 64, f"{name} has more than 64 bits")
        self.expect(name, varint(value), value)  # Only the shortest spelling will do.
        return value

    def varint_in(self, name: str, least: int, most: int) -> int:
        value = self.varint(name)
        self.require(least <= value <= most, f"{name} is out of range")
        return value


class Bits:
    """A bit stream, lowest bit first. With no `size`, it ends wherever it is finished."""

    def __init__(self, cursor: Cursor, name: str, size: int | None = None) -> None:
        self._cursor, self._name, self._size = cursor, name, size
        self._data = cursor.peek(cursor.end) if size is None else cursor.take(name, size)
        self._position = 0

    def require(self, holds: bool, otherwise: str) -> None:
        self._cursor.require(holds, f"{self._name} {otherwise}")

    def take(self, count: int) -> int:
        start, self._position = self._position, self._position + count
        self.require(self._position <= 8 * len(self._data), "runs out")
        window = int.from_bytes(self._data[start // 8 : (self._position + 7) // 8], "little")
        return window >> start % 8 & (1 << count) - 1

    def count_zeros(self, most: int) -> int:
        """Read up to the next one, or else `most` zeros."""
        return next((zeros for zeros in range(most) if self.take(1)), most)

    def has_only_ones_to_fill(self) -> bool:
        """Whether fewer than 8 bits are left, and all of them are ones."""
        left = 8 * len(self._data) - self._position
        return left == 0 or (left < 8 and self._data[-1] >> 8 - left == 2**left - 1)

    def finish(self) -> None:
        if self._size is None:
            self._data = self._cursor.take(self._name, (self._position + 7) // 8)
        left = 8 * len(self._data) - self._position
        self.require(left < 8 and not self.take(left), "has bits left over")


def unfold(integer: int) -> int:
    """0, 1, 2, 3, 4 and so on give 0, -1, 1, -2, 2."""
    return -(integer + 1) // 2 if integer % 2 else integer // 2
