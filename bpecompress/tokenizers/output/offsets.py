"""Where in the caller's string each token came from.

The text goes through the same stages as in `encode`, with the origin of every byte beside it.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from bpecompress.tokenizers.base import unicode
from bpecompress.tokenizers.base._words import Words
from bpecompress.tokenizers.models.blueprints import BYTE_TOKENS
from bpecompress.tokenizers.text._cutting import Cutter
from bpecompress.tokenizers.text._splitting import MarkSpaces
from bpecompress.tokenizers.text.patterns import Stage

Span = tuple[int, int]
_BYTE_VALUES = {token: bytes([value]) for value, token in enumerate(BYTE_TOKENS)}
_STARTS_CHARACTER = bytes(value & 0xC0 != 0x80 for value in range(256))


class Piece(NamedTuple):
    text: bytes
    origins: list[int]  # Each byte came from the character at this position.
    token: int | None = None  # An added token has its id here, and no later stage changes it.

    def part(self, start: int, end: int, token: int | None = None) -> "Piece":
        return Piece(self.text[start:end], self.origins[start:end], token)


class Spelling(NamedTuple):
    """How a model's tokens spell the words that it is given."""

    tokens: dict[int, str]
    is_byte_level: bool
    unknown: int | None
    continuation: str  # WordPiece puts this before every token of a word but the first.

    def sizes(self, word: bytes, ids: list[int]) -> list[int]:
        """How many bytes of `word` each of its tokens stands for."""
        if len(ids) == 1:
            return [len(word)]
        known: list[list[bytes]] = [[]]  # An unknown token stands between each run and the next.
        size = 0
        for number in ids:
            if number == self.unknown:
                known.append([])
                continue
            token = self.tokens[number].removeprefix(self.continuation if size else "")
            spelled = unicode.unspell_bytes(token) if self.is_byte_level else token.encode()
            if token in _BYTE_VALUES and not word.startswith(spelled, size):
                spelled = _BYTE_VALUES[token]
            known[-1].append(spelled)
            size += len(spelled)
        sizes = list(map(len, known[0]))
        at = sum(sizes)
        for run in known[1:]:  # An unknown token covers at least a character, and lasts until this.
            following = b"".join(run)
            least = at + 1
            while not (self.is_byte_level or least >= len(word) or _STARTS_CHARACTER[word[least]]):
                least += 1
            end = len(word) - len(following) if run is known[-1] else word.find(following, least)
            end = max(end, least)
            sizes += (end - at, *map(len, run))
            at = end + len(following)
        return sizes


def locate(
    text: str,
    stages: list[Stage],
    encode_words: Callable[[list[bytes]], list[list[int]]],
    spelling: Spelling,
    trims: list[bool],
) -> list[Span]:
    data = text.encode()
    pieces = [Piece(data, _character_numbers(data))] if data else []
    for stage in stages:
        pieces = [
            new
            for piece in pieces
            for new in (_follow(stage, piece) if piece.token is None else [piece])
            if new.text
        ]
    words = list({piece.text for piece in pieces if piece.token is None})
    tokens_of = {
        word: [
            (min(start, len(word) - 1), min(end, len(word)) - 1, spelling.tokens[number])
            for number, (start, end) in zip(
                ids, pairwise(accumulate(spelling.sizes(word, ids), initial=0)), strict=True
            )
        ]
        for word, ids in zip(words, encode_words(words), strict=True)
    }
    spans: list[Span] = []
    tokens: list[str] = []
    for word, origins, added in pieces:
        found = tokens_of[word] if added is None else [(0, -1, word.decode("utf-8", "replace"))]
        for first, last, token in found:
            spans.append((origins[first], origins[last] + 1))
            tokens.append(token)
    for adds_space in trims:
        spans = list(_trimmed(spans, tokens, adds_space))
    return spans


def _character_numbers(data: bytes) -> list[int]:
    """For each byte, the number of the character that it belongs to."""
    return list(accumulate(data.translate(_STARTS_CHARACTER), initial=-1))[1:]


def _follow(stage: Stage, piece: Piece) -> Iterator[Piece]:
    """What the stage makes of the piece."""
    if isinstance(stage, Cutter):
        yield from (piece.part(start, end, token) for token, start, end in stage.places(piece.text))
        return
    if isinstance(stage, MarkSpaces) and piece.origins[0]:
        stage = stage.past_the_start()
    words = [word for word in stage(Words([piece.text])).items() if isinstance(word, bytes)]
    if hasattr(stage, "sources"):
        piece = Piece(b"".join(words), [piece.origins[at] for at in stage.sources(piece.text)])
    elif isinstance(stage, MarkSpaces):
        piece = _marked(piece, b"".join(words))
    end = 0
    for word in words:  # They are now parts of the piece, in order.
        start = piece.text.index(word, end)
        end = start + len(word)
        yield piece.part(start, end)


def _marked(piece: Piece, text: bytes) -> Piece:
    """`text` has a character for each of the piece's, and perhaps one more in front."""
    pairs = zip(piece.text, piece.origins, strict=True)
    origins = [origin for byte, origin in pairs if _STARTS_CHARACTER[byte]] or piece.origins
    numbers = _character_numbers(text)
    added = numbers[-1] + 1 - len(origins)
    return Piece(text, [origins[max(number - added, 0)] for number in numbers])


def _trimmed(spans: Iterable[Span], tokens: Iterable[str], adds_space: bool) -> Iterator[Span]:
    """Leave out the spaces at each end of a token, but not one that was put before the text."""
    spaces = unicode.whitespace() + unicode.spell_bytes(b" ")
    for number, ((start, end), token) in enumerate(zip(spans, tokens, strict=True)):
        leading = len(token) - len(token.lstrip(spaces))
        trailing = len(token) - len(token.rstrip(spaces))
        if not (adds_space and leading == 1 and 0 in (number, start)):
            start = min(start + leading, end)
        yield start, max(end - trailing, start) if end >= trailing else end
