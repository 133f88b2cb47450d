"""Writes bpecompress/tokenizers/unicode16.json, the character data that ids depend on.

Run it with Python 3.14 and regex 2024.11.6, which both follow Unicode 16.
"""

import json
import sys
import unicodedata
from pathlib import Path

import regex

SETS = {
    "letter": r"\p{L}",
    "number": r"\p{N}",
    "space": r"\p{White_Space}",
    "punctuation": r"[\p{P}!-/:-@\[-`{-~]",
    "control": r"[\p{Cc}\p{Cf}\p{Co}]",
    "mark": r"\p{Mn}",
    "pictographic": r"\p{Extended_Pictographic}",
    **{
        name: rf"\p{{InCB={name[9:]}}}"
        for name in ("conjunct_consonant", "conjunct_extend", "conjunct_linker")
    },
    **{
        f"break_{name.lower()}": rf"\p{{GCB={name}}}"
        for name in "CR LF Control Extend ZWJ RI Prepend SpacingMark L V T LV LVT".split()  # noqa: SIM905
    },
}
HANGUL = range(0xAC00, 0xD7A4)  # These decompose by arithmetic.

if (unicodedata.unidata_version, regex.__version__) != ("16.0.0", "2.5.148"):
    sys.exit(__doc__)
everything = "".join(map(chr, range(0x110000)))
tables = {
    "source": "Unicode Character Database 16.0, (c) Unicode, Inc., Unicode License v3",
    **{name: [m.span() for m in regex.finditer(p + "+", everything)] for name, p in SETS.items()},
    "lower": {c: c.lower() for c in everything if c.lower() != c},
    "decomposed": {
        c: parts
        for c in everything
        if ord(c) not in HANGUL and (parts := unicodedata.normalize("NFD", c)) != c
    },
}
lines = (f'"{name}":{json.dumps(table, separators=(",", ":"))}' for name, table in tables.items())
target = Path(__file__).parent.parent / "bpecompress/tokenizers/unicode16.json"
target.write_text("{\n" + ",\n".join(lines) + "\n}\n")
