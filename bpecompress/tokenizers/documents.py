"""Reads the documents in a file of text or of JSON Lines, which may be compressed."""

import codecs
import io
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO, NamedTuple

from bpecompress._errors import BPEError
from bpecompress._files.unwrapping import open_content
from bpecompress.tokenizers.base.errors import TokenizerError
from bpecompress.tokenizers.text.inputs import utf8

CHUNK = 1 << 20
_FIRST_BYTE_OF_BPE = b"\x89"  # No UTF-8 text starts with it.
# Published corpora often call their JSON Lines `.json.gz`. A plain `.json` is mostly one value.
_JSON_LINES = re.compile(
    r"(?i)\.(?:(jsonl|jsonlines|ndjson)(\.(bpe|gz|xz|bz2|zst))*|json\.(gz|xz|bz2|zst))\Z"
)
_NOT_JSON_LINES = "not JSON Lines, which has one object on each line"
_FIELDS_SHOWN = 10


class Document(NamedTuple):
    place: str  # Messages name it so.
    pieces: Iterable[str]  # They are cut anywhere, and must be read before the next document is.


def names_json_lines(name: str) -> bool:
    return bool(_JSON_LINES.search(name))


def in_chunks(text: str) -> Iterable[str]:
    """Pieces of the size in which a file is read."""
    if len(text) <= CHUNK:
        return (text,)
    return (text[at : at + CHUNK] for at in range(0, len(text), CHUNK))


def read_documents(file: io.BufferedReader, name: str, field: str | None) -> Iterator[Document]:
    """Each line's `field`, or without one, the whole file as a single document."""
    if field is None:
        yield Document(name, read_text(file, name))
        return
    with _content(file, name) as lines:
        for number, line in enumerate(lines, 1):
            # Files that were joined with `cat` may have a BOM on any line.
            if (line := line.removeprefix(codecs.BOM_UTF8)) and not line.isspace():
                try:
                    text = _text_in(line, field)
                except TokenizerError as error:
                    raise TokenizerError(f"line {number}: {error}") from None
                yield Document(f"{name}: line {number}", in_chunks(text))


def read_text(file: io.BufferedReader, name: str, exact: bool = False) -> Iterator[str]:
    """Yield a UTF-8 file in pieces. Unless `exact`, it has no BOM and gets LF line ends."""
    characters = codecs.getincrementaldecoder("utf-8" if exact else "utf-8-sig")()
    decoder = io.IncrementalNewlineDecoder(characters, translate=not exact)
    position, is_last = 0, False
    with _content(file, name) as content:
        while not is_last:
            data = content.read(CHUNK)
            position, is_last = position + len(data), len(data) < CHUNK
            try:
                yield decoder.decode(data, final=is_last)
            except UnicodeDecodeError as error:
                offset = position - len(error.object) + error.start
                raise TokenizerError(f"not UTF-8: {error.reason} at byte {offset}") from None


@contextmanager
def _content(file: io.BufferedReader, name: str) -> Iterator[IO[bytes]]:
    """The errors of the block get the file's name too."""
    try:
        with open_content(file, name, file.peek(1).startswith(_FIRST_BYTE_OF_BPE)) as content:
            yield content
    except BPEError as error:
        raise TokenizerError(f"{name}: {error}") from None


def _text_in(line: bytes, field: str) -> str:
    try:
        record = json.loads(line.decode())
    except UnicodeDecodeError as error:
        raise TokenizerError(
            f"not UTF-8: {error.reason} at byte {error.start} of the line"
        ) from None
    except json.JSONDecodeError as error:
        raise TokenizerError(f"{_NOT_JSON_LINES}: {error.msg}: column {error.pos + 1}") from None
    except (RecursionError, ValueError) as error:  # Python limits nesting, and a number's digits.
        raise TokenizerError(f"cannot read its JSON: {error}") from None
    if not isinstance(record, dict):
        raise TokenizerError(_NOT_JSON_LINES)
    if field not in record:
        raise TokenizerError(f"no field {field!r} among {list(record)[:_FIELDS_SHOWN]}")
    if not isinstance(text := record[field], str):
        raise TokenizerError(f"the field {field!r} is not a string")
    if not text.isascii():
        utf8(text)  # JSON can spell a lone surrogate, and only here is its line known.
    return text
