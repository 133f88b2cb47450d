"""What offsets need to know of a vocabulary."""

from dataclasses import dataclass
from functools import cached_property

from bpecompress.tokenizers.base import unicode
from bpecompress.tokenizers.models.blueprints import BYTE_TOKENS
from bpecompress.tokenizers.output._spans import Speller

_BYTE_VALUES = {token: value for value, token in enumerate(BYTE_TOKENS)}


@dataclass(frozen=True)
class Spelling:
    """How a model's tokens spell the words that it is given."""

    tokens: dict[int, str]
    is_byte_level: bool
    unknown: int | None
    continuation: str  # WordPiece puts this before every token of a word but the first.

    @cached_property
    def speller(self) -> Speller:
        """It is built on first use, since most callers never ask for offsets."""
        spell = unicode.unspell_bytes if self.is_byte_level else str.encode
        texts = [spell(self.tokens.get(n, "")) for n in range(max(self.tokens, default=-1) + 1)]
        byte_of = {n: _BYTE_VALUES[t] for n, t in self.tokens.items() if t in _BYTE_VALUES}
        return Speller(texts, byte_of, spell(self.continuation), self.unknown, self.is_byte_level)
