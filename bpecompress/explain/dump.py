"""Annotates a `.bpe` file field by field, with the names of docs/format.md."""

from collections.abc import Callable

from bpecompress.explain import notation
from bpecompress.reference.constants import Kind
from bpecompress.reference.cursor import Cursor
from bpecompress.reference.decoder import read_file

MAX_FILE_SIZE = 1 << 20
_MOST_CONTENT = 16 << 20
_BYTES_SHOWN = 8
_TEXT_SHOWN = 32
_HEADINGS = {
    "magic": "frame",
    "sync": "block",
    "segment raw_size": "segment",
    "literal_count": "table",
    "end_sync": "end marker",
}


def dump(data: bytes, emit: Callable[[str], object]) -> None:
    """Emit a line for each field. If the file is damaged, raises after the last good one."""
    if len(data) > MAX_FILE_SIZE:
        raise ValueError("a dump takes a file of at most 1 MiB; compress an excerpt, or use bpe -l")

    def observe(name: str, offset: int, field: bytes, value: int | None) -> None:
        if name in _HEADINGS:
            emit(f"-- {_HEADINGS[name]}")
        name = name.removeprefix("segment ")
        shown = field[:_BYTES_SHOWN].hex(" ") + (" .." if field[_BYTES_SHOWN:] else "")
        emit(f"{offset:7}  {shown:26}  {name:18}  {_meaning(name, field, value)}".rstrip())

    emit(f"{'offset':>7}  {'bytes':26}  {'field':18}  value")
    read_file(Cursor(data, observe), _MOST_CONTENT)


def _meaning(name: str, field: bytes, value: int | None) -> str:
    text = notation.visible(notation.spell_bytes(field[:_TEXT_SHOWN]))
    if name == "kind" and value in list(Kind):
        return f"{value}: {Kind(field[0]).name.lower().replace('_', ' ')}"
    if name == "rule":
        code, pair = (notation.visible(notation.spell_bytes(p)) for p in (field[:1], field[1:]))
        return f"{code} = {pair}"
    if name in ("codes", "escape", "escaped", "payload"):
        return text + (f"... ({len(field):,} bytes)" if field[_TEXT_SHOWN:] else "")
    if value is not None:
        return str(value)
    return f"{len(field):,} bytes" if field[_BYTES_SHOWN:] else ""
