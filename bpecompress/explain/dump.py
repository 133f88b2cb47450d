"""Annotates a `.bpe` file field by field, with the names of docs/format.md."""

from collections.abc import Callable

from bpecompress.explain import columns, notation, tokens
from bpecompress.reference.ans import split_head
from bpecompress.reference.constants import ANNOUNCEMENTS, NAME_SIZE, SKIPPABLE, Coder, Kind
from bpecompress.reference.cursor import Cursor
from bpecompress.reference.decoder import read_file, split_short_word
from bpecompress.reference.far_copies import FarCopies, announced_window
from bpecompress.reference.open_block import split_sizes
from bpecompress.reference.streams import JoinedColumns, split_part_header
from bpecompress.reference.table_codes import Tokens

MAX_FILE_SIZE = 1 << 20
_MOST_CONTENT = 16 << 20
_BYTES_SHOWN = 8
_TEXT_SHOWN = 32
_COPIES_SHOWN = 20
_TRANSFORMS = [
    "none",
    "numbers",
    "numbers in byte planes",
    "x86 code",
    "64-bit Arm code",
    "columns",
]
_CODERS: dict[int, str] = {
    Coder.STORED: "stored",
    Coder.MIXED_CODES: "mixed codes",
    Coder.ANS: "ANS",
    Coder.NEW_TABLES: "mixed codes with new tables",
}
_HEADINGS = {
    "magic": "frame",
    "sync": "block",
    "segment raw_size": "segment",
    "literal_count": "table",
    "part_header": "part",
    "part_size": "part",
    "shape_count": "repeat table",
    "section kind": "section",
    "source_count": "sources",
    "list_count": "headers of the list",
    "rest_count": "headers of the rest",
    "head_check": "end of the head",
    "sizes": "piece",
    "piece_size": "piece",
    "end_sync": "end marker",
    "short_end": "end marker",
}


def dump(data: bytes, emit: Callable[[str], object]) -> None:
    """Emit a line for each field. If the file is damaged, raises after the last good one."""
    if len(data) > MAX_FILE_SIZE:
        raise ValueError("a dump takes a file of at most 1 MiB; compress an excerpt, or use bpe -l")

    def observe(name: str, offset: int, field: bytes, value: int | None) -> None:
        if name in _HEADINGS:
            emit(f"-- {_HEADINGS[name]}")
        name = name.removeprefix("segment ").removeprefix("section ")
        shown = field[:_BYTES_SHOWN].hex(" ") + (" .." if field[_BYTES_SHOWN:] else "")
        emit(f"{offset:7}  {shown:26}  {name:18}  {_meaning(name, field, value)}".rstrip())

    class Describing(Cursor):
        def reveal(self, structure: object) -> None:
            if isinstance(structure, JoinedColumns):
                for line in columns.describe(structure):
                    emit(line)
            elif isinstance(structure, Tokens):
                for line in tokens.describe(structure):
                    emit(line)
            elif isinstance(structure, FarCopies):
                emit(f"-- far copies: {len(structure.copies):,}")
                for gap, length, distance in structure.copies[:_COPIES_SHOWN]:
                    emit(f"{'':9}after {gap:,} bytes, {length:,} bytes from {distance:,} back")
                if left := len(structure.copies[_COPIES_SHOWN:]):
                    emit(f"{'':9}and {left:,} more")

    emit(f"{'offset':>7}  {'bytes':26}  {'field':18}  value")
    read_file(Describing(data, observe), _MOST_CONTENT)


def _meaning(name: str, field: bytes, value: int | None) -> str:
    text = notation.visible(notation.spell_bytes(field[:_TEXT_SHOWN]))
    if name == "short_word":
        kind, raw_size, payload_size = split_short_word(int.from_bytes(field, "big"))
        named = _meaning("kind", bytes([kind]), kind)
        return f"kind {named}, raw_size {raw_size}, payload_size {payload_size}"
    if name == "kind" and value == Kind.FIRST_STREAMS:
        return f"{value}: streams, in their first form"
    if name == "kind" and value in list(Kind):
        return f"{value}: {Kind(field[0]).name.lower().replace('_', ' ')}"
    if name == "kind" and value in ANNOUNCEMENTS:
        return f"{value}: skippable, announces a window of {announced_window(field[0]):,} bytes"
    if name == "kind" and value in SKIPPABLE:
        return f"{value}: skippable"
    if name == "transform" and field[0] < len(_TRANSFORMS):
        return f"{value}: {_TRANSFORMS[field[0]]}"
    if name == "part_header" and value is not None:
        coded_size, coder = split_part_header(value)
        return f"coder {coder}: {_CODERS.get(coder, 'unknown')}, coded_size {coded_size}"
    if name == "label":
        return f"trained table {field[:NAME_SIZE].hex()}" if field[1:] else f"shipped table {value}"
    if name == "ans_head":
        return "precision {1}, state_bits {0}".format(*split_head(field[0]))
    if name == "field":
        flags = {8: "big-endian", 16: "left", 32: "above"}
        return ", ".join(
            [f"width {field[0] % 8 + 1}", *(flags[bit] for bit in flags if field[0] & bit)]
        )
    if name == "sizes":
        return "raw_size {1}, payload_size {0}".format(*split_sizes(field))
    if name == "token":
        return "count {1}, length {0}".format(*divmod(field[0], 8))
    if name == "rule":
        code, pair = (notation.visible(notation.spell_bytes(p)) for p in (field[:1], field[1:]))
        return f"{code} = {pair}"
    if name in ("codes", "escape", "escaped", "payload", "stored", "literals"):
        return text + (f"... ({len(field):,} bytes)" if field[_TEXT_SHOWN:] else "")
    if value is not None:
        return str(value)
    return f"{len(field):,} bytes" if field[_BYTES_SHOWN:] else ""
