"""Turns ids back into text. In all supported decoders each token but the first has fixed bytes."""

import codecs
import re
from collections.abc import Callable, Iterable
from operator import methodcaller
from typing import NamedTuple

from bpecompress.tokenizers.base import unicode
from bpecompress.tokenizers.base.errors import TokenizerError
from bpecompress.tokenizers.files.schema import Component
from bpecompress.tokenizers.models.blueprints import BYTE_TOKENS
from bpecompress.tokenizers.text import stages

LAST_SPACE = {"Regex": r" \z"}

_STEPS = {"Replace", "Strip", "ByteFallback", "Fuse"}
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")  # The handler "surrogateescape" writes these.
_BYTE_OF = {token: bytes([value]) for value, token in enumerate(BYTE_TOKENS)}
# WordPiece's "cleanup", in the reference's order.
_TIDYING = [(f" {mark}", mark) for mark in ".?!,"]
_TIDYING += [(" ' ", "'"), (" n't", "n't"), (" 'm", "'m"), (" do not", " don't")]
_TIDYING += [(f" {ending}", ending) for ending in ("'s", "'ve", "'re")]


class Strip(NamedTuple):
    """Removes up to `first` copies of a character from the start, and `last` from the end."""

    character: str = " "
    first: int = 0
    last: int = 0

    def at_start(self, text: str) -> int:
        return min(len(text) - len(text.lstrip(self.character)), self.first)

    def at_end(self, text: str) -> int:
        return self.last and min(len(text) - len(text.rstrip(self.character)), self.last)

    def __call__(self, text: str) -> str:
        return text[self.at_start(text) : len(text) - self.at_end(text)]


class Spelling(NamedTuple):
    of: Callable[[str, bool], bytes]  # Takes a token, and whether it is the first.
    strip: Strip = Strip()  # It applies to the whole text.
    replaces_each_byte: bool = False  # Or else one U+FFFD stands for a whole broken character.


def read_decoder(component: Component | None) -> Spelling:
    if component is None:
        return Spelling(lambda token, is_first: (token if is_first else " " + token).encode())
    parts = stages.flatten(component, "decoders")
    match [part.type for part in parts]:
        case ["ByteLevel"]:
            parts[0].finish("add_prefix_space", "trim_offsets", "use_regex")
            return Spelling(lambda token, _: unicode.unspell_bytes(token))
        case ["WordPiece"]:
            spelling = _wordpiece(parts[0].take("prefix", str), parts[0].take("cleanup", bool))
        case ["Metaspace"]:
            mark, scheme, _ = stages.metaspace(parts[0])
            spelling = Spelling(
                lambda token, is_first: token.replace(
                    mark, "" if is_first and scheme != "never" else " "
                ).encode()
            )
        case types if types and set(types) <= _STEPS:
            spelling = _in_steps(parts)
        case types:
            component.unsupported(f" of {types}" if component.type == "Sequence" else "")
    for part in parts:
        part.finish()
    return spelling


def _in_steps(parts: list[Component]) -> Spelling:
    """Edits to each token, then ByteFallback, Fuse and a Strip of the text. Any may be absent."""
    rest = list(parts)

    def take(*types: str) -> Component | None:
        return rest.pop(0) if rest and rest[0].type in types else None

    edits = []
    while part := take("Replace", "Strip"):
        edits.append(_strip(part) if part.type == "Strip" else _replace(part))
    byte_of = _BYTE_OF if take("ByteFallback") else {}
    last = take("Fuse") and take("Replace", "Strip")
    if rest:
        rest[0].unsupported(" at this place in a sequence")

    def spell(token: str, _: bool) -> bytes:
        for edit in edits:
            token = edit(token)
        return byte_of.get(token) or token.encode()

    return Spelling(spell, _strip(last) if last else Strip(), replaces_each_byte=True)


def _replace(part: Component) -> Callable[[str], str]:
    match part.take("pattern", dict):
        case {"String": str(old)} if old:
            return methodcaller("replace", old, part.take("content", str))
    part.unsupported(" with a pattern that is not a string")


def _strip(part: Component) -> Strip:
    if part.type == "Replace":
        if (part.take("pattern", dict), part.take("content", str)) != (LAST_SPACE, ""):
            part.unsupported(" after Fuse")
        return Strip(last=1)
    strip = Strip(part.take("content", str), part.take("start", int), part.take("stop", int))
    if len(strip.character) != 1 or min(strip.first, strip.last) < 0:
        part.invalid("needs one character, and counts that are not negative")
    return strip


def _wordpiece(prefix: str, cleanup: bool) -> Spelling:
    def spell(token: str, is_first: bool) -> bytes:
        if not is_first:
            token = token.removeprefix(prefix) if token.startswith(prefix) else " " + token
        for old, new in _TIDYING if cleanup else ():
            token = token.replace(old, new)
        return token.encode()

    return Spelling(spell)


class Pieces(dict[int, bytes]):
    """The bytes of each id when it is not the first, worked out when first asked for.

    Threads need no lock to share it: any that race work out the same bytes.
    """

    def __init__(self, tokens: dict[int, str], spelling: Spelling, skipped: frozenset[int]) -> None:
        super().__init__(dict.fromkeys(skipped, b""))
        self.tokens, self.spelling, self.skipped = tokens, spelling, skipped

    def __missing__(self, number: int) -> bytes:
        if number not in self.tokens:
            raise TokenizerError(f"the id {number!r} is not in the vocabulary")
        return self.setdefault(number, self.spelling.of(self.tokens[number], False))


class StreamDecoder:
    """Decodes ids as they come. Joined, its results are what `Tokenizer.decode` gives."""

    __module__ = "bpecompress.tokenizers"

    def __init__(self, pieces: Pieces) -> None:
        self._pieces = pieces
        errors = "surrogateescape" if pieces.spelling.replaces_each_byte else "replace"
        self._utf8 = codecs.getincrementaldecoder("utf-8")(errors)
        self._start()

    def _start(self) -> None:
        self._has_started = False
        self._strip = self._pieces.spelling.strip  # Its `first` counts down.
        self._held = ""  # This is stripped if the text ends here.

    def decode(self, ids: Iterable[int]) -> str:
        """Return the text that is certain. The start of an incomplete character is held back."""
        pieces, ids = self._pieces, ids.tolist() if hasattr(ids, "tolist") else list(ids)
        parts = list(map(pieces.__getitem__, ids))
        for at, number in enumerate(() if self._has_started else ids):
            if number not in pieces.skipped:
                parts[at], self._has_started = pieces.spelling.of(pieces.tokens[number], True), True
                break
        return self._release(self._utf8.decode(b"".join(parts)))

    def flush(self) -> str:
        """End the text. An incomplete character becomes U+FFFD."""
        rest = self._release(self._utf8.decode(b"", final=True))
        self._start()
        return rest

    def _release(self, text: str) -> str:
        if self._pieces.spelling.replaces_each_byte:
            text = _ESCAPED_BYTE.sub("\ufffd", text)
        text = self._held + text
        if self._strip.first:
            stripped = self._strip.at_start(text)
            text = text[stripped:]
            self._strip = self._strip._replace(first=0 if text else self._strip.first - stripped)
        end = len(text) - self._strip.at_end(text)
        self._held = text[end:]
        return text[:end]
