"""Writes bpecompress/tokenizers/base/characters.json, the character data that ids depend on.

The reference mixes Unicode versions: 16 for ByteLevel, 17 for Digits and for graphemes, and older
ones for BERT and the normal forms. So this asks it about every code point. Needs tokenizers 0.23.3
and, for graphemes, regex 2025.11.3.
"""

import json
import sys
import unicodedata
from importlib.metadata import version
from pathlib import Path

import regex
from tokenizers import Regex, normalizers, pre_tokenizers

if (version("tokenizers"), version("regex")) != ("0.23.3", "2025.11.3"):
    sys.exit(__doc__)
EVERYTHING = "".join(map(chr, range(0x110000))).translate(
    dict.fromkeys(range(0xD800, 0xE000), "\ud7ff")
)
HANGUL = range(0xAC00, 0xD7A4)  # These decompose by arithmetic.


def ranges(test):
    marks = "".join("x" if test(character) else "-" for character in EVERYTHING)
    return [found.span() for found in regex.finditer("x+", marks)]


def cuts_into(count, splitter, pattern):
    return ranges(lambda c: len(splitter.pre_tokenize_str(pattern.format(c))) == count)


def matching(pattern):
    splitter = pre_tokenizers.Split(Regex(pattern), "removed")
    return ranges(lambda c: not splitter.pre_tokenize_str(c))


def having(name):
    return [found.span() for found in regex.finditer(rf"\p{{{name}}}+", EVERYTHING)]


def bert(clean_text=False, strip_accents=False, lowercase=False):
    return normalizers.BertNormalizer(clean_text, False, strip_accents, lowercase).normalize_str


def changes(normalize):
    return {c: new for c in EVERYTHING if ord(c) not in HANGUL and (new := normalize(c)) != c}


def combining_classes():
    """A character's class never changes, so Python's is right if the reference knows the mark."""
    classes = {}
    for c in filter(unicodedata.combining, EVERYTHING):
        probe = f"\u0345{c}\u0334"  # These two have the highest class and the lowest.
        if c not in canonical and nfd(probe) != probe:
            spans = classes.setdefault(unicodedata.combining(c), [])
            start = spans.pop()[0] if spans and spans[-1][1] == ord(c) else ord(c)
            spans.append((start, ord(c) + 1))
    return classes


def compositions():
    return {
        "".join(chr(int(part, 16)) for part in unicodedata.decomposition(c).split()): c
        for c in canonical
        if normalizers.NFC().normalize_str(c) == c
    }


nfd, strip_accents = normalizers.NFD().normalize_str, normalizers.StripAccents().normalize_str
canonical, compatible = changes(nfd), changes(normalizers.NFKD().normalize_str)
byte_level, clean = pre_tokenizers.ByteLevel(add_prefix_space=False), bert(clean_text=True)
breaks = ["CR", "LF", "Control", "Extend", "ZWJ", "RI", "Prepend", "SpacingMark"]
tables = {
    "source": "Properties from the Unicode Character Database, (c) Unicode, Inc., Unicode License",
    "letter": cuts_into(1, byte_level, "a{}"),
    "number": cuts_into(1, byte_level, "1{}"),
    "upper_or_caseless": matching(r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]"),
    "lower_or_caseless": matching(r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"),
    "space": having("White_Space"),
    "punctuation": cuts_into(3, pre_tokenizers.BertPreTokenizer(), "a{}a"),
    "deleted": ranges(lambda c: not clean(c)),
    "digit": cuts_into(2, pre_tokenizers.Digits(), "a{}"),
    "breaks": [
        *(having(f"GCB={name}") for name in [*breaks, "L", "V", "T", "LV", "LVT"]),
        *map(having, ["Extended_Pictographic", "InCB=Consonant", "InCB=Extend"]),
    ],
    "linker": having("InCB=Linker"),
    "lower": changes(bert(lowercase=True)),
    "unaccented": changes(bert(strip_accents=True)),
    "mark": ranges(lambda c: not strip_accents(c)),
    "combining": combining_classes(),
    "canonical": canonical,
    "compatible": {c: new for c, new in compatible.items() if new != canonical.get(c)},
    "composed": compositions(),
}
lines = (f'"{name}":{json.dumps(table, separators=(",", ":"))}' for name, table in tables.items())
target = Path(__file__).parent.parent / "bpecompress/tokenizers/base/characters.json"
target.write_text("{\n" + ",\n".join(lines) + "\n}\n")
