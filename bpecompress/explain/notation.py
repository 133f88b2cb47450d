r"""How symbols are written for people, and read back.

Printable ASCII stands for itself, and other bytes are `\n`, `\r`, `\t`, `\\` or `\xNN`. A code is
a capital letter that the text does not use or, once those run out, `{1}`, `{2}` and so on. A brace
of the text's own that would look like that is written `\x7b`.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import count
from string import ascii_uppercase

VISIBLE_SPACE = "␣"

_NAMED = {ord("\n"): r"\n", ord("\r"): r"\r", ord("\t"): r"\t", ord("\\"): "\\\\"}
_BY_NAME = {name: value for value, name in _NAMED.items()} | {VISIBLE_SPACE: ord(" ")}
_SYMBOL = re.compile(r"\{\d+\}|\\x[0-9a-fA-F]{2}|\\[nrt\\]|.", re.DOTALL | re.ASCII)


def to_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def literal(value: int) -> str:
    return _NAMED.get(value) or (chr(value) if 0x20 <= value < 0x7F else f"\\x{value:02x}")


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


def read_symbols(text: str) -> list[str]:
    """Split typed text into symbols, each in its usual spelling."""
    symbols = []
    for typed in _SYMBOL.findall(text):
        if typed in _BY_NAME or typed.startswith("\\x"):
            symbols.append(literal(value_of(typed)))
        else:
            symbols += map(literal, to_bytes(typed)) if len(typed) == 1 else [typed]
    return symbols


def value_of(symbol: str) -> int:
    """The byte that a literal stands for."""
    if symbol in _BY_NAME:
        return _BY_NAME[symbol]
    if symbol.startswith("\\x"):
        return int(symbol[2:], 16)
    if len(symbol) > 1:
        raise ValueError(f"no rule defines the code {symbol}")
    return ord(symbol)


def read_list(items: str | Iterable[str | bytes], size: int, shape: str) -> list[list[str]]:
    """Items of `size` symbols each. In one string, commas part them and may also be symbols."""
    if isinstance(items, str):
        symbols = read_symbols(items)
        groups = [symbols[at : at + size + 1] for at in range(0, len(symbols), size + 1)]
        groups = [group[:size] if group[size:] == [","] else group for group in groups]
    else:
        groups = [
            read_symbols(item) if isinstance(item, str) else list(map(literal, item))
            for item in items
        ]
    for number, group in enumerate(groups, 1):
        if len(group) != size:
            advice = "; a space is a symbol, so leave out any that is not" * (" " in group)
            shown = visible(spell(group))
            raise ValueError(f"item {number}, at '{shown}', is not like {shape}{advice}")
    return groups
