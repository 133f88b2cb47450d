"""Trains BPE and WordPiece, which differ in how pairs are scored and how tokens are spelled."""

from collections.abc import Callable
from typing import NamedTuple

from bpecompress.tokenizers.base import unicode
from bpecompress.tokenizers.files.schema import Json
from bpecompress.tokenizers.models.blueprints import BYTE_TOKENS
from bpecompress.tokenizers.training._counting import WordCounts
from bpecompress.tokenizers.training._pairs import CONTINUING, SCORES, Pairs

UNKNOWN = "[UNK]"
_PREFIX = "##"
# Without this limit, a corpus of one endless word would give a vocabulary of quadratic size.
_LONGEST_TOKEN = 256
_PAIRS_TRACED = 5


class Merge(NamedTuple):
    """One step of training."""

    left: str
    right: str
    token: str
    best_pairs: list[tuple[str, str, int, float]]  # Halves, count and score; the first is merged.


class Goal(NamedTuple):
    vocab_size: int
    special_tokens: list[str]
    on_progress: Callable[[int], None]
    on_merge: Callable[[Merge], object] | None

    def first_tokens(self, base: list[str]) -> list[str]:
        if clash := set(base) & set(self.special_tokens):
            raise ValueError(f"the special token {min(clash)!r} is also a base token; pick another")
        tokens = self.special_tokens + base
        if len(tokens) > self.vocab_size:
            raise ValueError(
                f"vocab_size must be at least {len(tokens):,}, for the base and special tokens"
            )
        return tokens


def byte_level_bpe(counts: WordCounts, goal: Goal) -> Json:
    base = list(unicode.BYTE_SPELLING)
    units = {value + place: base[value] for value in range(256) for place in (0, CONTINUING)}
    vocab, merges = _merge_all(counts, goal, base, units, "frequency", by_byte=True)
    return {"type": "BPE", "vocab": vocab, "merges": merges}


def end_of_word_bpe(counts: WordCounts, goal: Goal) -> Json:
    characters = counts.characters(skip_first=False)
    units = {ord(c) + place: c for c in characters for place in (0, CONTINUING)}
    base = BYTE_TOKENS + sorted({*characters, " "})
    vocab, merges = _merge_all(counts, goal, base, units, "frequency")
    return {"type": "BPE", "byte_fallback": True, "vocab": vocab, "merges": merges}


def wordpiece(counts: WordCounts, goal: Goal, score: str) -> Json:
    units = {ord(c): c for c in counts.characters(skip_first=False)}
    units |= {ord(c) + CONTINUING: _PREFIX + c for c in counts.characters(skip_first=True)}
    vocab, _ = _merge_all(counts, goal, list(units.values()), units, score, prefix=_PREFIX)
    return {
        "type": "WordPiece",
        "unk_token": UNKNOWN,
        "continuing_subword_prefix": _PREFIX,
        "max_input_chars_per_word": 100,
        "vocab": vocab,
    }


def _merge_all(
    counts: WordCounts,
    goal: Goal,
    base: list[str],
    units: dict[int, str],
    score: str,
    *,
    by_byte: bool = False,
    prefix: str = "",
) -> tuple[dict[str, int], list[tuple[str, str]]]:
    tokens = goal.first_tokens(base)
    reserved = len(tokens)  # No merge may make one of these.
    vocab = {token: number for number, token in enumerate(tokens)}
    pairs = Pairs(SCORES[score])
    for token in tokens:
        pairs.define(token.encode())
    pairs.load(counts, {unit: vocab[token] for unit, token in units.items()}, by_byte)
    merges = []
    while len(tokens) < goal.vocab_size and (best := pairs.take_best()):
        pair, left_id, right_id, _, _ = best
        left, right = tokens[left_id], tokens[right_id]
        token = left + right.removeprefix(prefix)
        if vocab.get(token, reserved) < reserved or len(token) > _LONGEST_TOKEN:
            continue
        if goal.on_merge:
            rivals = [rival for _ in range(_PAIRS_TRACED - 1) if (rival := pairs.take_best())]
            for rival_pair, *_ in rivals:
                pairs.restore(rival_pair)
            shown = [(tokens[a], tokens[b], n, value) for _, a, b, n, value in [best, *rivals]]
            goal.on_merge(Merge(left, right, token, shown))
        if token not in vocab:
            vocab[token] = len(tokens)
            tokens.append(token)
            pairs.define(token.encode())
        pairs.merge(pair, vocab[token])
        merges.append((left, right))
        goal.on_progress(len(tokens))
    return vocab, merges
