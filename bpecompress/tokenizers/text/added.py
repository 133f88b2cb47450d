"""Added tokens, which are cut out of the text before the model sees it."""

from collections import Counter
from collections.abc import Callable, Iterable
from typing import NamedTuple

from bpecompress.tokenizers.base import limits, unicode
from bpecompress.tokenizers.base.errors import TokenizerError
from bpecompress.tokenizers.files.schema import Component
from bpecompress.tokenizers.text._cutting import Cutter
from bpecompress.tokenizers.text.patterns import Stage


class AddedToken(NamedTuple):
    id: int
    content: str
    special: bool
    normalized: bool  # Whether it is looked for after the normalizer has run.
    lstrip: bool
    rstrip: bool


def read_added(parts: list[Component], vocab: dict[str, int], size: int) -> list[AddedToken]:
    """`size` is that of the model's vocabulary. Tokens that it lacks get the ids after it."""
    added: dict[str, AddedToken] = {}
    has_shared_ids, size = len(vocab) > size, max(len(vocab), size)
    for part in parts:
        part.require("single_word", False)
        flags = (part.take(name, bool) for name in AddedToken._fields[2:])
        token = AddedToken(part.take("id", int), part.take("content", str), *flags)
        part.finish()
        if not token.content or token.content in added:
            part.invalid(f"{token.content!r} is empty or listed twice")
        if token.id != vocab.get(token.content, size):
            part.invalid(f"{token.content!r} has the id {token.id}, out of step with the vocab")
        size += token.content not in vocab
        added[token.content] = token
    if has_shared_ids:
        _check_shared_ids(vocab, {token.content for token in added.values() if token.special})
    return list(added.values())


def _check_shared_ids(vocab: dict[str, int], specials: set[str]) -> None:
    """Only special tokens may share an id, as two of tiktoken's `o200k_harmony` do."""
    uses = Counter(vocab.values())
    if any(uses[number] > 1 and token not in specials for token, number in vocab.items()):
        raise TokenizerError("the model gives two tokens the same id")


def in_order(tokens: Iterable[str]) -> list[str]:
    """The tokens that a caller wants added, in an order that is the same on each run."""
    if isinstance(tokens, set | frozenset):
        return sorted(tokens)
    return [tokens] if isinstance(tokens, str) else list(tokens)


def cutters(tokens: Iterable[tuple[bytes, AddedToken]]) -> list[Stage]:
    """The stage that cuts tokens out by the spelling given for each, unless there are none."""
    tokens = list(tokens)
    rules = []
    for spelling, token in tokens:
        if not token.special:  # A normalizer may have made it longer than it is in the file.
            length = len(spelling.decode("utf-8", "replace"))
            limits.at_most(limits.LONGEST_PIECE, length, "the length of a token")
        rules.append((spelling, token.id, token.lstrip, token.rstrip))
    return [Cutter(unicode.kinds(), rules)] if rules else []


def for_decoder(
    added: list[AddedToken], vocab: dict[str, int], decode: Callable[[str, bool], bytes]
) -> dict[int, str]:
    """New spellings for the added tokens that a byte-level decoder would read as other bytes.

    A token that the model can also produce does stand for those bytes, and is left alone.
    """
    return {
        token.id: unicode.spell_bytes(token.content.encode())
        for token in added
        if token.special or token.content not in vocab
        if decode(token.content, False) == unicode.unspell_bytes(token.content)
        if unicode.unspell_bytes(token.content) != token.content.encode()
    }
