"""Adds tokens to a `tokenizer.json`, without moving any id."""

import json

from bpecompress.tokenizers.base import unicode
from bpecompress.tokenizers.base.errors import TokenizerError
from bpecompress.tokenizers.files.layouts import added_token


def with_added(
    text: str, ids: dict[str, int], tokens: list[str], special: bool, is_byte_level: bool
) -> str:
    """`ids` has every token of the file. Those of `tokens` that it lacks get the next ids."""
    document = json.loads(text)
    listed = {entry["content"]: entry for entry in document.get("added_tokens") or ()}
    vocab = document["model"]["vocab"]
    next_id = max(ids.values(), default=-1) + 1
    # `tokenizers` numbers added tokens from the size of the vocab on, unless they are in it.
    lists_in_vocab = isinstance(vocab, dict) and next_id != len(ids)
    for token in tokens:
        if token in listed:
            listed[token]["special"] |= special
            continue
        spells_other_bytes = is_byte_level and unicode.unspell_bytes(token) != token.encode()
        if spells_other_bytes and (token in ids or (lists_in_vocab and not special)):
            raise TokenizerError(f"in this byte-level vocab, {token!r} would stand for other bytes")
        listed[token] = added_token(ids.get(token, next_id), token, special)
        next_id += token not in ids
    if lists_in_vocab:
        vocab.update((token, entry["id"]) for token, entry in listed.items())
    return json.dumps(document | {"added_tokens": list(listed.values())}, ensure_ascii=False)
