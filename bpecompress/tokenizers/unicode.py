"""Character data, fixed at Unicode 16 so that ids do not depend on the version of Python."""

import json
import unicodedata
from functools import cache
from importlib.resources import files
from typing import Any

_CODE_POINTS = 0x110000
_HANGUL = range(0xAC00, 0xD7A4)
# As BERT lists them, which leaves out U+2B820 to U+2B91F.
_CHINESE = [
    (0x3400, 0x4DC0),
    (0x4E00, 0xA000),
    (0xF900, 0xFB00),
    (0x20000, 0x2A6E0),
    (0x2A700, 0x2B820),
    (0x2B920, 0x2CEB0),
    (0x2F800, 0x2FA20),
]
_BREAKS = "cr lf control extend zwj ri prepend spacingmark l v t lv lvt"

# Byte-level models write each byte as a visible character: itself, or else one from U+0100 on.
_HIDDEN = [*range(0x21), *range(0x7F, 0xA1), 0xAD]
BYTE_SPELLING = "".join(chr(0x100 + _HIDDEN.index(b) if b in _HIDDEN else b) for b in range(256))
_BYTE_VALUES = {character: value for value, character in enumerate(BYTE_SPELLING)}


def spell_bytes(data: bytes) -> str:
    return data.decode("latin-1").translate(BYTE_SPELLING)


def unspell_bytes(token: str) -> bytes:
    """A token with other characters stands for its own UTF-8."""
    try:
        return bytes(map(_BYTE_VALUES.__getitem__, token))
    except KeyError:
        return token.encode()


@cache
def _data() -> dict[str, Any]:
    return dict(json.loads(files(__package__).joinpath("unicode16.json").read_bytes()))


def _characters(name: str) -> str:
    return "".join(chr(value) for start, end in _data()[name] for value in range(start, end))


@cache
def whitespace() -> str:
    """Unlike `str.isspace`, this leaves out U+001C to U+001F."""
    return _characters("space")


def _table(*layers: tuple[int, list[tuple[int, int]]]) -> bytes:
    table = bytearray(_CODE_POINTS)
    for bits, ranges in layers:
        with_bits = bytes(value | bits for value in range(256))
        for start, end in ranges:
            table[start:end] = table[start:end].translate(with_bits)
    return bytes(table)


@cache
def kinds() -> bytes:
    """See _characters.pxd."""
    data = _data()
    deleted = [(0, 9), (11, 13), (14, 32), *data["control"][1:], (0xFFFD, 0xFFFE)]
    sets = data["letter"], data["number"], data["space"], data["punctuation"], deleted, _CHINESE
    return _table(*((1 << bit, ranges) for bit, ranges in enumerate(sets)))


@cache
def breaks() -> bytes:
    """See _graphemes.pxd."""
    names = [f"break_{name}" for name in _BREAKS.split()]
    names += ["pictographic", "conjunct_consonant", "conjunct_extend"]
    layers = [(value, _data()[name]) for value, name in enumerate(names, 1)]
    return _table(*layers, (32, _data()["conjunct_linker"]))


@cache
def folds(strip_accents: bool, lowercase: bool) -> dict[int, str]:
    """What BERT makes of each character that changes."""
    lower = {ord(c): low for c, low in _data()["lower"].items()} if lowercase else {}
    if not strip_accents:
        return lower
    last_steps = lower | dict.fromkeys(map(ord, _characters("mark")), "")
    decomposed = _data()["decomposed"]
    decomposed = decomposed | {c: unicodedata.normalize("NFD", c) for c in map(chr, _HANGUL)}
    return last_steps | {ord(c): parts.translate(last_steps) for c, parts in decomposed.items()}
