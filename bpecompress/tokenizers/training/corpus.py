"""Reads training text."""

import codecs
import io
import os
from collections.abc import Iterable, Iterator
from typing import IO

from bpecompress._errors import BPEError
from bpecompress._files.file import BPEFile
from bpecompress.tokenizers.base import unicode
from bpecompress.tokenizers.base.errors import TokenizerError

Text = str | os.PathLike[str]

_CHUNK = 1 << 20
_LONGEST_PATH = 4096
_FIRST_BYTE_OF_BPE = b"\x89"  # No UTF-8 text starts with it.


class _FileText(str):
    """It was read from a file, so it is text even if it spells the name of another."""


def texts_of(corpus: Iterable[Text] | os.PathLike[str]) -> Iterator[str]:
    """The corpus in pieces that each take a moment to count, so that Ctrl-C is soon answered."""
    if isinstance(corpus, str | bytes):
        raise TypeError(
            "the corpus is an iterable: pass [text], or [pathlib.Path(name)] for a file"
        )
    file_name, has_text = None, False
    for item in [corpus] if isinstance(corpus, os.PathLike) else corpus:
        if isinstance(item, os.PathLike):
            with open(item, "rb") as file:
                yield from read_text(file, os.fspath(item))
            continue
        if not isinstance(item, str):
            raise TypeError(f"a corpus holds str and pathlib.Path, not {type(item).__name__}")
        if not has_text:
            has_text = not _names_a_file(item)
            file_name = file_name or item
        if len(item) <= _CHUNK:
            yield item
        else:
            yield from _cut_at_words(item[at : at + _CHUNK] for at in range(0, len(item), _CHUNK))
    if file_name and not has_text:
        raise TokenizerError(
            "every string in the corpus names a file, but a str is taken as the text itself: "
            f"pass pathlib.Path({file_name!r}) to read the file"
        )


def _names_a_file(text: str) -> bool:
    return not isinstance(text, _FileText) and len(text) < _LONGEST_PATH and os.path.isfile(text)


def read_text(file: io.BufferedReader, name: str, exact: bool = False) -> Iterator[str]:
    """Yield a UTF-8 file, or one compressed as `.bpe`, cut where words end.

    Unless `exact`, it comes without a BOM and with LF line ends.
    """
    try:
        if file.peek(1).startswith(_FIRST_BYTE_OF_BPE):
            with BPEFile(file) as unpacked:
                yield from map(_FileText, _cut_at_words(_decoded(unpacked, exact)))
        else:
            yield from map(_FileText, _cut_at_words(_decoded(file, exact)))
    except BPEError as error:
        raise TokenizerError(f"{name}: {error}") from None


def _decoded(file: IO[bytes] | BPEFile, exact: bool) -> Iterator[str]:
    utf8 = codecs.getincrementaldecoder("utf-8" if exact else "utf-8-sig")()
    decoder = io.IncrementalNewlineDecoder(utf8, translate=not exact)
    position, is_last = 0, False
    while not is_last:
        data = file.read(_CHUNK)
        position, is_last = position + len(data), len(data) < _CHUNK
        try:
            yield decoder.decode(data, final=is_last)
        except UnicodeDecodeError as error:
            offset = position - len(error.object) + error.start
            raise TokenizerError(f"not UTF-8: {error.reason} at byte {offset}") from None


def _cut_at_words(chunks: Iterable[str]) -> Iterator[str]:
    """Move each cut back to the end of a word, unless a whole chunk has no such place."""
    held = ""
    for chunk in chunks:
        if held:
            last_space = max(held.rfind(" "), held.rfind("\n"), 0)
            cut = len(held[:last_space].rstrip(unicode.whitespace())) or len(held)
            yield held[:cut]
            held = held[cut:]
        held += chunk
    yield held
