"""Reads tiktoken's rank files, and writes the `tokenizer.json` that gives the same ids."""

import base64
import json
import re
from collections.abc import Mapping
from typing import Any

from bpecompress.tokenizers.base import unicode
from bpecompress.tokenizers.base.errors import TokenizerError
from bpecompress.tokenizers.files.layouts import added_token, byte_level, sequence, split
from bpecompress.tokenizers.text import scanners

# Finding a token's merge takes time that grows as its size squared. GPT-4's longest has 128 bytes.
_LONGEST_TOKEN = 1024
_NO_RANK = 1 << 32
_LINE = re.compile(r"([A-Za-z0-9+/]*=*)\s+([0-9]{1,9})")
# An escape, a class of characters or an anchor.
_SYNTAX = re.compile(r"\\[pP]\{[^}]*\}|\\.|\[(?:\\.|[^\]\\])*\]|[$^]")


def to_json(text: str, pattern: str, special_tokens: Mapping[str, int]) -> str:
    ranks = _read_ranks(text)
    vocab = {unicode.spell_bytes(token): rank for token, rank in ranks.items()}
    taken = set(ranks.values())
    for token, number in special_tokens.items():
        if token in vocab or number in taken:
            raise TokenizerError(f"the special token {token!r} or its id {number} is in use")
        vocab[token] = number  # Only there can an added token have an id that follows a gap.
    pairs = (_last_merge(token, ranks) for token in sorted(ranks, key=ranks.__getitem__))
    merges = [list(map(unicode.spell_bytes, pair)) for pair in pairs if pair]
    # tiktoken first looks a word up whole, which matters only if merging misses some token.
    looks_up_whole = len(merges) < sum(len(token) > 1 for token in ranks)
    # Of tokens that share an id, the last in the file is the one that `tokenizers` knows.
    first_of = {number: token for token, number in reversed([*special_tokens.items()])}
    listed = sorted(special_tokens, key=lambda token: first_of[vocab[token]] == token)
    document = {
        "version": "1.0",
        "added_tokens": [added_token(vocab[token], token) for token in listed],
        "pre_tokenizer": sequence("pretokenizers", _split(pattern), byte_level(use_regex=False)),
        "decoder": byte_level(use_regex=False),
        "model": {"type": "BPE", "ignore_merges": looks_up_whole, "vocab": vocab, "merges": merges},
    }
    return json.dumps(document, ensure_ascii=False)


def _read_ranks(text: str) -> dict[bytes, int]:
    ranks: dict[bytes, int] = {}
    for number, line in enumerate(map(str.strip, text.split("\n")), 1):
        if not line:
            continue
        found = _LINE.fullmatch(line)
        try:
            if not found:
                raise ValueError(line)
            token = base64.b64decode(found[1])
        except ValueError:
            raise TokenizerError(
                f"line {number} is not a token in base64 and its rank: {line!r:.80}"
            ) from None
        if token in ranks:
            raise TokenizerError(f"line {number} repeats the token {token!r:.80}")
        if len(token) > _LONGEST_TOKEN:
            raise TokenizerError(f"line {number} has a token of over {_LONGEST_TOKEN:,} bytes")
        ranks[token] = int(found[2])
    if not ranks:
        raise TokenizerError("the rank file has no tokens")
    return ranks


def _last_merge(token: bytes, ranks: dict[bytes, int]) -> list[bytes] | None:
    """The two parts that make `token`, or None if merging never reaches it.

    tiktoken joins whichever neighbours make the token of lowest rank. Wherever `token` arises, its
    bytes have merged just as they do alone, so this one pair is the only one that ever makes it.
    """
    parts = [token[at : at + 1] for at in range(len(token))]
    joined = [ranks.get(token[at : at + 2], _NO_RANK) for at in range(len(token) - 1)]
    while len(parts) > 2 and (best := min(joined)) != _NO_RANK:
        at = joined.index(best)
        parts[at] += parts.pop(at + 1)
        del joined[at]
        for left in range(max(at - 1, 0), min(at + 1, len(joined))):
            joined[left] = ranks.get(parts[left] + parts[left + 1], _NO_RANK)
    return parts if len(parts) == 2 and parts[0] in ranks and parts[1] in ranks else None


def _split(pattern: str) -> dict[str, Any]:
    """Like tiktoken, it keeps the matches alone, and has `^` and `$` mean the ends of the text."""
    anchors = {"^": r"\A", "$": r"\z"}
    source = scanners.FROM_TIKTOKEN.get(pattern)
    source = source or _SYNTAX.sub(lambda found: anchors.get(found[0], found[0]), pattern)
    return split({"Regex": source}, "Removed") | {"invert": True}
