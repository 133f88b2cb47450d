"""What the methods write and read. Bits are a string of 0 and 1, so that they can be looked at."""

from dataclasses import dataclass

BYTE_WIDTH = 8


@dataclass(frozen=True)
class Token:
    data: bytes  # The stretch of the input that it stands for.
    label: str  # What the bits say, for people.
    bits: str


@dataclass(frozen=True)
class Encoding:
    tokens: list[Token]
    table: str = ""  # The bits that come before the tokens.


def to_bits(number: int, width: int = BYTE_WIDTH) -> str:
    return f"{number:0{width}b}"


class BitReader:
    def __init__(self, bits: str) -> None:
        self._bits = bits
        self._position = 0

    @property
    def has_more(self) -> bool:
        return self._position < len(self._bits)

    def read(self, width: int = BYTE_WIDTH) -> int:
        start, self._position = self._position, self._position + width
        if self._position > len(self._bits):
            raise ValueError("the bits are cut short")
        return int(self._bits[start : self._position], 2)
