"""Trains Unigram: estimate the pieces' probabilities, drop those missed least, and repeat."""

import math

from bpecompress.tokenizers.base import unicode
from bpecompress.tokenizers.files.schema import Json
from bpecompress.tokenizers.training._counting import WordCounts
from bpecompress.tokenizers.training._lattice import Lattice
from bpecompress.tokenizers.training.merging import Goal

_SEEDS_PER_TOKEN = 20
_SHARE_KEPT = 0.75  # Each round keeps this share. Nearer to 1 is slower, and hardly better.
_ESTIMATES_PER_ROUND = 2
_DECIMALS = 6  # With this few, every JSON parser reads the same number.


def unigram(counts: WordCounts, goal: Goal) -> Json:
    goal.first_tokens(list(unicode.BYTE_SPELLING))
    size = goal.vocab_size - len(goal.special_tokens)
    lattice = Lattice(counts)
    lattice.keep(_SEEDS_PER_TOKEN * size, {token.encode() for token in goal.special_tokens})
    seeds = lattice.size
    while True:
        for _ in range(_ESTIMATES_PER_ROUND):
            lattice.estimate()
        if lattice.size <= size:
            break
        lattice.appraise()
        lattice.keep(max(int(lattice.size * _SHARE_KEPT), size), set())
        goal.on_progress(int(size * math.log(seeds / lattice.size, seeds / size)))
    pieces = [
        (unicode.spell_bytes(text), round(score, _DECIMALS)) for text, score in lattice.scores()
    ]
    pieces.sort(key=lambda piece: (-piece[1], piece[0]))
    vocab = [(token, 0.0) for token in goal.special_tokens] + pieces
    return {"type": "Unigram", "unk_id": None, "byte_fallback": False, "vocab": vocab}
