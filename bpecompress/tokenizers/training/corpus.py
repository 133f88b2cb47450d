"""Reads training text."""

import codecs
import io
import os
from collections.abc import Iterable, Iterator
from typing import IO

from bpecompress.tokenizers import unicode
from bpecompress.tokenizers.errors import TokenizerError

Text = str | os.PathLike[str]

_CHUNK = 1 << 20


def texts_of(corpus: Iterable[Text] | os.PathLike[str]) -> Iterator[str]:
    if isinstance(corpus, str | bytes):
        raise TypeError(
            "the corpus is an iterable: pass [text], or [pathlib.Path(name)] for a file"
        )
    for item in [corpus] if isinstance(corpus, os.PathLike) else corpus:
        if isinstance(item, os.PathLike):
            with open(item, "rb") as file:
                yield from read_text(file, os.fspath(item))
        else:
            yield item


def read_text(file: IO[bytes], name: str, exact: bool = False) -> Iterator[str]:
    """Yield a UTF-8 file, cut where words end. Unless `exact`, without a BOM and with LF ends."""
    utf8 = codecs.getincrementaldecoder("utf-8" if exact else "utf-8-sig")()
    decoder = io.IncrementalNewlineDecoder(utf8, translate=not exact)
    held, position = "", 0
    while True:
        data = file.read(_CHUNK)
        position += len(data)
        try:
            text = held + decoder.decode(data, final=len(data) < _CHUNK)
        except UnicodeDecodeError as error:
            offset = position - len(error.object) + error.start
            raise TokenizerError(f"{name}: not UTF-8: {error.reason} at byte {offset}") from None
        if len(data) < _CHUNK:
            yield text
            return
        last_space = max(text.rfind(" "), text.rfind("\n"), 0)
        cut = len(text[:last_space].rstrip(unicode.whitespace())) or len(text)
        yield text[:cut]
        held = text[cut:]
