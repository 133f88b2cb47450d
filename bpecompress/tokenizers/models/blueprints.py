"""Builds the model: its vocabulary first, and its kernel once the special tokens are known."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from bpecompress.tokenizers.files.schema import Component
from bpecompress.tokenizers.models._bpe import Bpe
from bpecompress.tokenizers.models._model import Model
from bpecompress.tokenizers.models._unigram import Unigram
from bpecompress.tokenizers.models._wordpiece import WordPiece

BYTE_TOKENS = [f"<0x{value:02X}>" for value in range(256)]
_MOST_UNUSED_IDS = 1 << 16


class Blueprint(NamedTuple):
    kind: str
    vocab: dict[str, int]
    tokens: dict[int, str]
    merges: list[tuple[str, str]]
    build: Callable[[bytes], Model]  # Takes a byte for each id, 1 if it is special.


def read_model(part: Component) -> Blueprint:
    if not part.type:  # Older files leave it to the keys.
        is_wordpiece = "max_input_chars_per_word" in part
        part.type = "BPE" if "merges" in part else "WordPiece" if is_wordpiece else "Unigram"
    readers = {"BPE": _bpe, "WordPiece": _wordpiece, "Unigram": _unigram}
    if part.type not in readers:
        part.unsupported()
    blueprint = readers[part.type](part)
    if part.type != "WordPiece" and part.take("byte_fallback", bool, False):
        blueprint = blueprint._replace(build=partial(_with_byte_fallback, blueprint))
    part.finish()
    return blueprint


def _with_byte_fallback(blueprint: Blueprint, special: bytes) -> Model:
    byte_ids = list(map(blueprint.vocab.get, BYTE_TOKENS))
    reserved = bytearray(special)
    # Unigram would find the piece "<0x41>" in a user's text, which would then decode to "A".
    for number in byte_ids if blueprint.kind == "unigram" else ():
        if number is not None:
            reserved[number] = 1
    model = blueprint.build(bytes(reserved))
    model.fall_back_on(byte_ids)
    return model


def _vocab(part: Component) -> tuple[dict[str, int], dict[int, str]]:
    vocab = part.take("vocab", dict)
    for token, number in vocab.items():
        if type(number) is not int or not 0 <= number < len(vocab) + _MOST_UNUSED_IDS:
            part.invalid(f"gives {token!r} the impossible id {number!r}")
    return vocab, {number: token for token, number in vocab.items()}


def _id_of(part: Component, vocab: dict[str, int], token: str) -> int:
    if token not in vocab:
        part.invalid(f"names the token {token!r}, which is not in its vocab")
    return vocab[token]


def _bpe(part: Component) -> Blueprint:
    vocab, tokens = _vocab(part)
    part.require("dropout", 0)
    part.require("continuing_subword_prefix", "")
    part.require("end_of_word_suffix", "")
    merges = []
    for merge in part.take("merges", list):
        match merge.split(" ") if isinstance(merge, str) else merge:
            case [str(left), str(right)]:
                merges.append((left, right))
            case _:
                part.invalid(f"has the merge {merge!r:.80}, which is not two tokens")
    triples = [tuple(_id_of(part, vocab, t) for t in (a, b, a + b)) for a, b in merges]
    unknown = part.maybe("unk_token", str)
    arguments: tuple[Any, ...] = (
        None if unknown is None else _id_of(part, vocab, unknown),
        triples,
        part.take("fuse_unk", bool, False),
        part.take("ignore_merges", bool, False),
    )
    return Blueprint("bpe", vocab, tokens, merges, lambda special: Bpe(vocab, special, *arguments))


def _wordpiece(part: Component) -> Blueprint:
    vocab, tokens = _vocab(part)
    unknown = _id_of(part, vocab, part.take("unk_token", str))
    prefix = part.take("continuing_subword_prefix", str).encode()
    most_characters = min(max(part.take("max_input_chars_per_word", int), 0), 1 << 32)
    return Blueprint(
        "wordpiece",
        vocab,
        tokens,
        [],
        lambda special: WordPiece(vocab, special, unknown, prefix, most_characters),
    )


def _unigram(part: Component) -> Blueprint:
    tokens, scores = {}, []
    for number, entry in enumerate(part.take("vocab", list)):
        match entry:
            case [str(token), float(score) | int(score)] if abs(score) < 1e300:
                tokens[number] = token
                scores.append(float(score))
            case _:
                part.invalid(f"has the entry {entry!r:.80}, which is not a token and a score")
    vocab = {token: number for number, token in tokens.items()}
    unknown = part.maybe("unk_id", int)
    return Blueprint(
        "unigram", vocab, tokens, [], lambda special: Unigram(vocab, special, unknown, scores)
    )
