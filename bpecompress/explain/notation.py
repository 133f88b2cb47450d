r"""How symbols are written for people, and read back.

Printable ASCII stands for itself, and other bytes are `\n`, `\r`, `\t`, `\\` or `\xNN`. A code is
a capital letter that the text does not use or, once those run out, `{1}`, `{2}` and so on. A brace
of the text's own that would look like that is written `\x7b`. When the symbols are characters,
a visible one stands for itself, and one that is neither visible nor ASCII is `\uXXXX`.

That spelling is exact, and can be typed. `readable` puts whole characters in place of their bytes.
"""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from itertools import count, groupby
from string import ascii_uppercase

import regex

VISIBLE_SPACE = "␣"
_MARK_CARRIER = "◌"

_NAMED = {ord("\n"): r"\n", ord("\r"): r"\r", ord("\t"): r"\t", ord("\\"): "\\\\"}
_BY_NAME = {name: value for value, name in _NAMED.items()} | {VISIBLE_SPACE: ord(" ")}
_SYMBOL = re.compile(
    r"\{\d+\}|\\x[0-9a-fA-F]{2}|\\u[0-9a-fA-F]{4}|\\U[0-9a-fA-F]{8}|\\[nrt\\]|.",
    re.DOTALL | re.ASCII,
)
# Python calls these printable, but they leave no ink or would pass for signs of the notation.
_MISLEADING = regex.compile(
    r"[\p{Default_Ignorable_Code_Point}\N{BRAILLE PATTERN BLANK}"
    f"{VISIBLE_SPACE}{_MARK_CARRIER}]"
)
# A combining mark with nothing of the text to sit on would join whatever is printed before it.
_LONE_MARK = regex.compile(r"^(?=\p{M})")


def to_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def to_text(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError as error:
        raise ValueError(
            f"characters need UTF-8, and the byte at offset {error.start:,} is not;"
            " convert the text, or work on its bytes"
        ) from None


def amount(number: int, unit: str) -> str:
    return f"{number:,} {unit}{'s' * (number != 1)}"


def literal(value: int) -> str:
    return _NAMED.get(value) or (chr(value) if 0x20 <= value < 0x7F else f"\\x{value:02x}")


def character_literal(character: str) -> str:
    value = ord(character)
    if value < 0x80:
        return literal(value)
    if _is_visible(character):
        return character
    return f"\\u{value:04x}" if value <= 0xFFFF else f"\\U{value:08x}"


def _is_visible(character: str) -> bool:
    return character.isprintable() and not _MISLEADING.match(character)


def literals(data: bytes, characters: bool = False) -> list[str]:
    """The symbols that a trace of `data` starts from."""
    return list(map(character_literal, to_text(data)) if characters else map(literal, data))


def labels_for(data: bytes) -> Iterator[str]:
    yield from (letter for letter in reversed(ascii_uppercase) if ord(letter) not in data)
    yield from (f"{{{number}}}" for number in count(1))


def disambiguate(symbols: Iterable[str]) -> list[str]:
    listed = list(symbols)
    shape = "".join(symbol if len(symbol) == 1 else "?" for symbol in listed)
    for lookalike in re.finditer(r"\{\d+\}", shape):
        listed[lookalike.start()] = r"\x7b"
    return listed


def spell(symbols: Iterable[str]) -> str:
    return "".join(disambiguate(symbols))


def spell_bytes(data: bytes) -> str:
    return spell(map(literal, data))


def visible(spelled: str) -> str:
    return spelled.replace(" ", VISIBLE_SPACE)


def whole_characters(symbols: Sequence[str]) -> list[tuple[str, int]]:
    """The text to show for `symbols`, in pieces, each with the number of symbols that it covers.

    The bytes of a visible character make one piece. Any other symbol is a piece by itself.
    """
    pieces = []
    for are_bytes, run in groupby(symbols, lambda symbol: symbol.startswith(r"\x")):
        if not are_bytes:
            pieces += [(symbol, 1) for symbol in run]
            continue
        for character in b"".join(map(bytes_of, run)).decode("utf-8", "surrogateescape"):
            encoded = to_bytes(character)
            if len(encoded) > 1 and _is_visible(character):
                pieces.append((character, len(encoded)))
            else:
                pieces += [(f"\\x{value:02x}", 1) for value in encoded]
    return pieces


def readable(spelled: str | bytes) -> str:
    """Spelled symbols, or bytes, with whole characters and visible spaces."""
    symbols = split(spell_bytes(spelled) if isinstance(spelled, bytes) else spelled)
    text = "".join(piece for piece, _ in whole_characters(symbols))
    return _LONE_MARK.sub(_MARK_CARRIER, visible(text))


def legend(data: bytes) -> dict[str, str]:
    """The bytes of each character that `readable` shows in their place."""
    characters = dict.fromkeys(data.decode("utf-8", "surrogateescape"))
    shown = [c for c in characters if not c.isascii() and _is_visible(c)]
    return {character: spell_bytes(character.encode()) for character in shown}


def split(spelled: str) -> list[str]:
    """The symbols of a text that `spell` wrote."""
    return _SYMBOL.findall(spelled)


def read_symbols(text: str, characters: bool = False) -> list[str]:
    """Split typed text into symbols, each in its usual spelling."""
    symbols = []
    for is_code, group in groupby(split(text), _is_numbered_code):
        run = list(group)
        symbols += run if is_code else literals(b"".join(map(bytes_of, run)), characters)
    return symbols


def _is_numbered_code(symbol: str) -> bool:
    return len(symbol) > 1 and symbol.startswith("{")


def bytes_of(symbol: str) -> bytes:
    """The bytes that a literal stands for."""
    if _is_numbered_code(symbol):
        raise ValueError(f"no rule defines the code {symbol}")
    if symbol in _BY_NAME:
        return bytes([_BY_NAME[symbol]])
    if len(symbol) == 1:
        return to_bytes(symbol)
    value = int(symbol[2:], 16)
    if symbol.startswith(r"\x"):
        return bytes([value])
    if value > sys.maxunicode or 0xD800 <= value <= 0xDFFF:
        raise ValueError(f"{symbol} is not a character")
    return chr(value).encode()


def read_list(
    items: str | Iterable[str | bytes], size: int, shape: str, characters: bool = False
) -> list[list[str]]:
    """Items of `size` symbols each. In one string, commas part them and may also be symbols."""
    if isinstance(items, str):
        symbols = read_symbols(items, characters)
        groups = [symbols[at : at + size + 1] for at in range(0, len(symbols), size + 1)]
        groups = [group[:size] if group[size:] == [","] else group for group in groups]
    else:
        groups = [
            read_symbols(item, characters) if isinstance(item, str) else literals(item, characters)
            for item in items
        ]
    for number, group in enumerate(groups, 1):
        if len(group) != size:
            advice = "; a space is a symbol, so leave out any that is not" * (" " in group)
            if not characters and any(covered > 1 for _, covered in whole_characters(group)):
                advice += (
                    f"; it has {len(group)} bytes, so work on characters or type each as \\xNN"
                )
            shown = readable(spell(group))
            raise ValueError(f"item {number}, at '{shown}', is not like {shape}{advice}")
    return groups
