"""Writes bpecompress/tokenizers/characters.json, the character data that ids depend on.

The reference mixes Unicode versions: 16 for ByteLevel, 17 for Digits and for graphemes, and older
ones for BERT. So this asks it about every code point. Needs tokenizers 0.23.3 and, for graphemes,
regex 2025.11.3.
"""

import json
import sys
from importlib.metadata import version
from pathlib import Path

import regex
from tokenizers import normalizers, pre_tokenizers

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


def having(name):
    return [found.span() for found in regex.finditer(rf"\p{{{name}}}+", EVERYTHING)]


def bert(clean_text=False, strip_accents=False, lowercase=False):
    return normalizers.BertNormalizer(clean_text, False, strip_accents, lowercase).normalize_str


def changes(normalize):
    return {c: new for c in EVERYTHING if ord(c) not in HANGUL and (new := normalize(c)) != c}


byte_level, clean = pre_tokenizers.ByteLevel(add_prefix_space=False), bert(clean_text=True)
breaks = ["CR", "LF", "Control", "Extend", "ZWJ", "RI", "Prepend", "SpacingMark"]
tables = {
    "source": "Properties from the Unicode Character Database, (c) Unicode, Inc., Unicode License",
    "letter": cuts_into(1, byte_level, "a{}"),
    "number": cuts_into(1, byte_level, "1{}"),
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
}
lines = (f'"{name}":{json.dumps(table, separators=(",", ":"))}' for name, table in tables.items())
target = Path(__file__).parent.parent / "bpecompress/tokenizers/characters.json"
target.write_text("{\n" + ",\n".join(lines) + "\n}\n")
