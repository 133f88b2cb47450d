"""Checks the caller's texts, and gathers them into jobs."""

from collections.abc import Iterable, Iterator

from bpecompress.tokenizers.base.errors import TokenizerError


def utf8(text: str) -> bytes:
    if not isinstance(text, str):
        raise TypeError(f"text must be a str, not {type(text).__name__}")
    try:
        return text.encode()
    except UnicodeEncodeError as error:
        name = f"U+{ord(text[error.start]):04X}"
        raise TokenizerError(f"the text has a lone surrogate, {name}, at {error.start}") from None


def in_groups(texts: Iterable[str], characters: int) -> Iterator[list[str]]:
    group, size = [], 0
    for text in texts:
        group.append(text)
        size += len(text) + 1
        if size >= characters:
            yield group
            group, size = [], 0
    if group:
        yield group
