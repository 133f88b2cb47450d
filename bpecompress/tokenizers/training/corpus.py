"""Reads training text."""

import os
import re
from collections.abc import Iterable, Iterator

from bpecompress.tokenizers.base import unicode
from bpecompress.tokenizers.base.errors import TokenizerError
from bpecompress.tokenizers.documents import (
    CHUNK,
    Document,
    in_chunks,
    names_json_lines,
    read_documents,
)

Text = str | os.PathLike[str]

_LONGEST_PATH = 4096
# Every named pattern ends a word before a space, but some keep a line break with punctuation.
_TO_THE_LAST_SPACE = re.compile(r"(?s).*\S(?= )")


class _FileText(str):
    """It was read from a file, so it is text even if it spells the name of another."""


def texts_of(corpus: Iterable[Text] | os.PathLike[str], field: str = "text") -> Iterator[str]:
    """The corpus in pieces that each take a moment to count, so that Ctrl-C is soon answered.

    `field` holds the text in the files whose names say that they are JSON Lines.
    """
    if isinstance(corpus, str | bytes):
        raise TypeError(
            "the corpus is an iterable: pass [text], or [pathlib.Path(name)] for a file"
        )
    file_name, has_text = None, False
    for item in [corpus] if isinstance(corpus, os.PathLike) else corpus:
        if isinstance(item, os.PathLike):
            name = os.fsdecode(item)
            its_field = field if names_json_lines(name) else None
            with open(item, "rb") as file:
                yield from texts_in(read_documents(file, name, its_field))
            continue
        if not isinstance(item, str):
            raise TypeError(f"a corpus holds str and pathlib.Path, not {type(item).__name__}")
        if not has_text:
            has_text = not _names_a_file(item)
            file_name = file_name or item
        if len(item) <= CHUNK:
            yield item
        else:
            yield from _cut_at_words(in_chunks(item))
    if file_name and not has_text:
        raise TokenizerError(
            "every string in the corpus names a file, but a str is taken as the text itself: "
            f"pass pathlib.Path({file_name!r}) to read the file"
        )


def _names_a_file(text: str) -> bool:
    return not isinstance(text, _FileText) and len(text) < _LONGEST_PATH and os.path.isfile(text)


def texts_in(documents: Iterable[Document]) -> Iterator[str]:
    """Their text, cut where words end, to be given to `train`."""
    for document in documents:
        yield from map(_FileText, _cut_at_words(document.pieces))


def _cut_at_words(chunks: Iterable[str]) -> Iterator[str]:
    """Move each cut back to the end of a word, unless a whole chunk has no such place."""
    held = ""
    for chunk in chunks:
        if held:
            cut = _last_end_of_word(held) or len(held)
            yield held[:cut]
            held = held[cut:]
        held += chunk
    yield held


def _last_end_of_word(text: str) -> int:
    if found := _TO_THE_LAST_SPACE.match(text):
        return found.end()
    return len(text[: max(text.rfind(" "), text.rfind("\n"), 0)].rstrip(unicode.whitespace()))
