"""Character data, fixed in a file so that ids do not depend on the version of Python."""

import json
import unicodedata
from functools import cache
from importlib.resources import files
from typing import Any

_CODE_POINTS = 0x110000
_CONJUNCT_LINKER = 32  # It has the same value in _graphemes.pxd.
_HANGUL = range(0xAC00, 0xD7A4)
# These are the ranges that BERT lists, which leave out U+2B820 to U+2B91F.
_CHINESE = [
    (0x3400, 0x4DC0),
    (0x4E00, 0xA000),
    (0xF900, 0xFB00),
    (0x20000, 0x2A6E0),
    (0x2A700, 0x2B820),
    (0x2B920, 0x2CEB0),
    (0x2F800, 0x2FA20),
]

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
    return dict(json.loads(files(__package__).joinpath("characters.json").read_bytes()))


@cache
def whitespace() -> str:
    """Unlike `str.isspace`, this leaves out U+001C to U+001F."""
    return "".join(chr(value) for start, end in _data()["space"] for value in range(start, end))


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
    names = "letter", "number", "space", "punctuation", "deleted", "digit"
    sets = [*(_data()[name] for name in names), _CHINESE]
    return _table(*((1 << bit, ranges) for bit, ranges in enumerate(sets)))


@cache
def cases() -> bytes:
    """See _splitting.pyx."""
    names = "letter", "number", "space", "upper_or_caseless", "lower_or_caseless"
    return _table(*((1 << bit, _data()[name]) for bit, name in enumerate(names)))


@cache
def breaks() -> bytes:
    """See _graphemes.pxd."""
    return _table(*enumerate(_data()["breaks"], 1), (_CONJUNCT_LINKER, _data()["linker"]))


@cache
def folds(strip_accents: bool, lowercase: bool) -> dict[int, str]:
    """What BERT makes of each character that changes."""
    lower = {ord(c): low for c, low in _data()["lower"].items()} if lowercase else {}
    if not strip_accents:
        return lower
    bare = _data()["unaccented"] | _hangul()
    return lower | {ord(c): left.translate(lower) for c, left in bare.items()}


def _hangul() -> dict[str, str]:
    """Syllables decompose by arithmetic, which is the same in every version of Unicode."""
    return {c: unicodedata.normalize("NFD", c) for c in map(chr, _HANGUL)}


def without_marks() -> dict[int, str]:
    return {value: "" for start, end in _data()["mark"] for value in range(start, end)}


@cache
def combining_classes() -> bytes:
    return _table(*((int(number), ranges) for number, ranges in _data()["combining"].items()))


def decompositions(compatible: bool) -> dict[str, str]:
    """What each character that changes becomes in NFD, or if `compatible`, in NFKD."""
    return dict(_data()["canonical"] | _hangul() | (_data()["compatible"] if compatible else {}))


def compositions() -> dict[str, str]:
    """The character that each pair becomes in NFC and NFKC."""
    syllables = {
        unicodedata.normalize("NFC", letters[:-1]) + letters[-1]: syllable
        for syllable, letters in _hangul().items()
    }
    return dict(_data()["composed"] | syllables)
