"""Turns ids back into text. In all supported decoders each token but the first has fixed bytes."""

import codecs
from collections.abc import Callable, Iterable
from typing import NamedTuple

from bpecompress.tokenizers import stages, unicode
from bpecompress.tokenizers.errors import TokenizerError
from bpecompress.tokenizers.models import BYTE_TOKENS
from bpecompress.tokenizers.schema import Component

LAST_SPACE = {"Regex": r" \z"}

_BYTE_OF = {token: bytes([value]) for value, token in enumerate(BYTE_TOKENS)}
# WordPiece's "cleanup", in the reference's order.
_TIDYING = [(f" {mark}", mark) for mark in ".?!,"]
_TIDYING += [(" ' ", "'"), (" n't", "n't"), (" 'm", "'m"), (" do not", " don't")]
_TIDYING += [(f" {ending}", ending) for ending in ("'s", "'ve", "'re")]


class Spelling(NamedTuple):
    of: Callable[[str, bool], bytes]  # Takes a token, and whether it is the first.
    drops_last_space: bool = False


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
            mark, prepend, _ = stages.metaspace(parts[0])
            spelling = Spelling(
                lambda token, is_first: token.replace(
                    mark, "" if is_first and prepend else " "
                ).encode()
            )
        case ["ByteFallback", "Fuse", "Replace"]:
            parts[2].require("pattern", LAST_SPACE)
            parts[2].require("content", "")
            spelling = Spelling(lambda token, _: _BYTE_OF.get(token) or token.encode(), True)
        case types:
            component.unsupported(f" of {types}" if component.type == "Sequence" else "")
    for part in parts:
        part.finish()
    return spelling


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
        self._utf8 = codecs.getincrementaldecoder("utf-8")("replace")
        self._has_started = False
        self._held = ""

    def decode(self, ids: Iterable[int]) -> str:
        """Return the text that is certain. The start of an incomplete character is held back."""
        pieces, ids = self._pieces, ids.tolist() if hasattr(ids, "tolist") else list(ids)
        parts = list(map(pieces.__getitem__, ids))
        for at, number in enumerate(() if self._has_started else ids):
            if number not in pieces.skipped:
                parts[at], self._has_started = pieces.spelling.of(pieces.tokens[number], True), True
                break
        text = self._held + self._utf8.decode(b"".join(parts))
        self._held = " " if pieces.spelling.drops_last_space and text.endswith(" ") else ""
        return text.removesuffix(self._held)

    def flush(self) -> str:
        """End the text. An incomplete character becomes U+FFFD."""
        rest = self._utf8.decode(b"", final=True)
        rest, self._held, self._has_started = rest and self._held + rest, "", False
        return rest
