"""`Tokenizer`."""

import os
from array import array
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any, Literal, Self

from bpecompress._frames.threads import OrderedPool, usable_cores
from bpecompress._permissions import Permissions
from bpecompress.tokenizers.base import unicode
from bpecompress.tokenizers.base._words import Words
from bpecompress.tokenizers.base.errors import TokenizerError
from bpecompress.tokenizers.files import additions, config, folders, layouts, ranks, saving, schema
from bpecompress.tokenizers.models import blueprints
from bpecompress.tokenizers.models._encoder import END_OF_TEXT, Encoder, Ids
from bpecompress.tokenizers.output import batches, decoding, filling, offsets, templates
from bpecompress.tokenizers.output._rows import assemble
from bpecompress.tokenizers.output._spans import Located, apart
from bpecompress.tokenizers.output.batches import Batch, MaxLength, Padding
from bpecompress.tokenizers.output.decoding import StreamDecoder
from bpecompress.tokenizers.text import added, heads, stages
from bpecompress.tokenizers.text._tracing import Trace
from bpecompress.tokenizers.text.inputs import in_groups, utf8
from bpecompress.tokenizers.text.patterns import Stage

# False, True for all special tokens, or some of them.
Allowed = bool | Iterable[str]

_CHARACTERS_IN_A_JOB = 1 << 18
_PIPELINES_KEPT = 8  # The stages stay ready for this many values of `allow_special`.


class Tokenizer:
    """A BPE, WordPiece or Unigram tokenizer, made from the text of a `tokenizer.json`.

    It is immutable, can be pickled, and threads may share it.
    """

    __module__ = "bpecompress.tokenizers"

    def __init__(self, json_text: str) -> None:
        self._json = json_text
        self._companions: folders.Companions = {}
        document = layouts.read(json_text)
        document.require("version", "1.0")
        model = document.take("model", dict)
        blueprint = blueprints.read_model(schema.Component("model", model))
        self.model = blueprint.kind
        self._merges = blueprint.merges
        self._added = added.read_added(
            document.parts("added_tokens"), blueprint.vocab, len(blueprint.tokens)
        )
        self._tokens = blueprint.tokens | {token.id: token.content for token in self._added}
        self._special = {token.content: token.id for token in self._added if token.special}
        try:
            normalizer = stages.normalizer(document.part("normalizer"))
            splitter, byte_level = stages.pre_tokenizer(
                document.part("pre_tokenizer"), bool(normalizer)
            )
            self._templates = templates.read_templates(
                document.part("post_processor"), self._tokens
            )
            spelling = decoding.read_decoder(document.part("decoder"))
        except RecursionError:
            raise TokenizerError("the tokenizer's sequences are nested too deeply") from None
        self._around = self._templates.around()
        self._shape = batches.read_shape(document, self._tokens, self._special)
        document.finish()
        self._spelling = offsets.Spelling(
            self._tokens,
            byte_level,
            unknown=model.get("unk_id", blueprint.vocab.get(model.get("unk_token", ""))),
            continuation=model.get("continuing_subword_prefix") or "",
        )

        # Every list of ids shares these int objects.
        self._id_objects = list(range(max(self._tokens, default=-1) + 1))
        special_ids = frozenset(self._special.values())
        self._byte_spelling = unicode.BYTE_SPELLING if byte_level else None
        self._kernel = blueprint.build(bytes(map(special_ids.__contains__, self._id_objects)))
        # A thread takes an encoder out of this list while it works. `pop` and `append` are atomic,
        # with or without the GIL, so no two threads ever hold the same one.
        self._idle_encoders: list[Encoder] = []
        spelled = self._tokens | added.for_decoder(self._added, blueprint.vocab, spelling.of)
        self._pieces = {
            skips: decoding.Pieces(spelled, spelling, special_ids if skips else frozenset())
            for skips in (False, True)
        }
        self._pipeline = lru_cache(_PIPELINES_KEPT)(
            partial(_pipeline, self._added, normalizer, splitter)
        )

    @classmethod
    def from_file(cls, path: str | os.PathLike[str]) -> Self:
        try:
            return cls(Path(path).read_text("utf-8-sig"))
        except (TokenizerError, UnicodeDecodeError) as error:
            raise TokenizerError(f"{path}: {error}") from None

    @classmethod
    def from_tiktoken(
        cls, path: str | os.PathLike[str], pattern: str, special_tokens: Mapping[str, int]
    ) -> Self:
        """Load a rank file. The other arguments are tiktoken's `pat_str` and `special_tokens`."""
        try:
            return cls(ranks.to_json(Path(path).read_text("utf-8-sig"), pattern, special_tokens))
        except (TokenizerError, UnicodeDecodeError) as error:
            raise TokenizerError(f"{path}: {error}") from None

    @classmethod
    def from_pretrained(cls, name: str | os.PathLike[str], *, revision: str | None = None) -> Self:
        """Load from a local folder, or else by name from the Hugging Face Hub or its cache.

        A name needs the extra `hub`.
        """
        folder = folders.fetch(name, revision)
        tokenizer = cls.from_file(folder / folders.FILE_NAME)
        tokenizer._companions = folders.companions_in(folder)
        return tokenizer

    def with_tokens(self, tokens: Iterable[str], *, special: bool = False) -> Self:
        """A new tokenizer that keeps each of `tokens` whole. New ones get the next ids."""
        tokens = added.in_order(tokens)
        already_added = {token.content for token in self._added}
        for token in tokens:
            utf8(token)  # This refuses whatever is not valid text.
            # The model never gives a special token's id, so plain text would get other ids.
            if special and token not in already_added and token in self.tokenize(token):
                raise TokenizerError(f"{token!r} is an ordinary token, and cannot become special")
        is_byte_level = self._byte_spelling is not None
        text = additions.with_added(self._json, self._ids(), tokens, special, is_byte_level)
        tokenizer = type(self)(text)
        tokenizer._companions = self._companions
        return tokenizer

    def save(
        self,
        path: str | os.PathLike[str],
        *,
        eos_token: str | None = None,
        pad_token: str | None = None,
    ) -> None:
        """Write a `tokenizer.json`, atomically.

        If `path` is a folder or ends in a slash, the file goes in there, with a config that names
        the special tokens for `transformers`. `eos_token` and `pad_token` overrule its choice.
        """
        roles = {"eos_token": eos_token, "pad_token": pad_token}
        chosen = {role: token for role, token in roles.items() if token is not None}
        self._checked_allowance(chosen.values())
        self._save(path, None, **chosen)

    def _save(
        self, path: str | os.PathLike[str], barriers: list[Permissions] | None, **chosen: str
    ) -> None:
        ending = self._tokens[after[-1]] if (after := self._around[1]) else None
        tokens = config.Tokens([token._asdict() for token in self._added], ending, chosen)
        saving.save(path, self._json, self._companions, tokens, barriers)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._json,), {"_companions": self._companions}

    def __repr__(self) -> str:
        return f"<Tokenizer: {self.model}, {len(self._tokens):,} tokens>"

    @cached_property
    def vocab(self) -> dict[str, int]:
        """Each token's id. Changing this copy does not change the tokenizer."""
        return self._ids()

    def _ids(self) -> dict[str, int]:
        return {token: number for number, token in sorted(self._tokens.items())} | self._special

    @cached_property
    def merges(self) -> list[tuple[str, str]]:
        """In the order learned. Only BPE has any."""
        return list(self._merges)

    @cached_property
    def special_tokens(self) -> dict[str, int]:
        return dict(self._special)

    def encode(
        self, text: str, *, add_special_tokens: bool = True, allow_special: Allowed = False
    ) -> list[int]:
        """`add_special_tokens` adds the model's template, such as `[CLS]` and `[SEP]`.

        A special token spelled in `text` is plain text unless `allow_special` is True or lists it.
        """
        return self._encode([text], add_special_tokens, allow_special).lists(self._id_objects)[0]

    def encode_to_array(
        self, text: str, *, add_special_tokens: bool = True, allow_special: Allowed = False
    ) -> "array[int]":
        """Like `encode`, as 32-bit ids that `numpy.asarray` takes without a copy."""
        ids = array("I")
        self._encode([text], add_special_tokens, allow_special).extend(ids)
        ids.pop()  # This is END_OF_TEXT.
        return ids

    def encode_with_offsets(
        self, text: str, *, add_special_tokens: bool = True, allow_special: Allowed = False
    ) -> tuple[list[int], list[tuple[int, int]]]:
        """The ids that `encode` gives, and for each a start and an end in `text`.

        Tokens that share a character each cover all of it. The template's tokens have `(0, 0)`.
        """
        allowed = self._checked_allowance(allow_special)
        trace, word_ids = Trace(utf8(text)), array("I")
        stages.apply([partial(trace.follow, s) for s in self._pipeline(allowed)], trace.words)
        self._run_model(apart(trace), allowed is True).extend(word_ids)
        speller, trims = self._spelling.speller, self._templates.trims
        found = Located(trace, word_ids, speller, self._id_objects, trims, unicode.kinds())
        ids, spans = found.ids, found.spans
        if add_special_tokens:
            before, after = self._around
            ids[:0], spans[:0] = before, [(0, 0)] * len(before)
            ids += after
            spans += [(0, 0)] * len(after)
        return ids, spans

    def prepare(
        self,
        texts: Iterable[str],
        pairs: Iterable[str] | None = None,
        *,
        max_length: MaxLength = "file",
        padding: Padding = "file",
        stride: int | None = None,
        allow_special: Allowed = False,
        threads: int = 1,
    ) -> Batch:
        """A model's `input_ids`, `attention_mask` and `token_type_ids`, with a row for each text.

        `pairs` has a second text for each. Rows are cut to `max_length`, unless that is None.
        `padding` is "longest" (or True), "max_length" or False. Both follow the file by default,
        and if the file has no padding, rows are padded to the longest.

        With a `stride`, a long text fills several rows that overlap by so many ids, and
        `overflow_to_sample_mapping` has the index of each row's text.
        """
        if isinstance(texts, str) or isinstance(pairs, str):
            raise TypeError("prepare takes several texts; put a single one in a list")
        shape = self._shape.overridden(max_length, padding, stride)
        template = self._templates.single if pairs is None else self._templates.pair
        if template is None:
            raise TokenizerError("this tokenizer has no template for a pair of texts")
        allowed = self._checked_allowance(allow_special)
        sides = [list(side) for side in (texts, pairs) if side is not None]
        room = shape.room(template)

        def ids_of(side: list[str]) -> "array[int]":
            ids = array("I")
            self._encode_many(side, False, allowed, threads, lambda more: more.extend(ids))
            return ids

        if (
            room is not None
            and stride is None
            and not shape.cuts_left
            and filling.has_a_long_text(sides, room)
            and (filler := self._filler(allowed, threads))
        ):
            encoded = filler.sides(sides, room, shape.strategy == "LongestFirst")
        else:
            encoded = list(map(ids_of, sides))
        ids, mask, types, samples = assemble(encoded, template, shape, room)
        batch = Batch(input_ids=ids, attention_mask=mask, token_type_ids=types)
        if stride is not None:
            batch["overflow_to_sample_mapping"] = samples
        return batch

    def tokenize(
        self, text: str, *, add_special_tokens: bool = False, allow_special: Allowed = False
    ) -> list[str]:
        """The tokens as the vocabulary spells them, by default without the template."""
        ids = self.encode(text, add_special_tokens=add_special_tokens, allow_special=allow_special)
        return list(map(self._tokens.__getitem__, ids))

    def encode_batch(
        self,
        texts: Iterable[str],
        *,
        add_special_tokens: bool = True,
        allow_special: Allowed = False,
        threads: int = 1,
    ) -> list[list[int]]:
        """`encode` for each text, with less overhead. `threads=0` uses every core."""
        if isinstance(texts, str):
            raise TypeError("encode_batch takes several texts; for one, use encode")
        results: list[list[int]] = []

        def collect(ids: Ids) -> None:
            results.extend(ids.lists(self._id_objects))

        self._encode_many(texts, add_special_tokens, allow_special, threads, collect)
        return results

    def decode(self, ids: Iterable[int], *, skip_special_tokens: bool = True) -> str:
        decoder = self.stream_decoder(skip_special_tokens=skip_special_tokens)
        return decoder.decode(ids) + decoder.flush()

    def stream_decoder(self, *, skip_special_tokens: bool = True) -> StreamDecoder:
        return StreamDecoder(self._pieces[bool(skip_special_tokens)])

    def _filler(
        self, allowed: Literal[True] | frozenset[str], threads: int
    ) -> filling.Filler | None:
        """It is None if a text's first ids may depend on all the rest."""
        pipeline = self._pipeline(allowed)
        drop_end = heads.end_dropper(pipeline)
        if drop_end is None:
            return None

        def encode_start(text: str) -> Ids:
            words = drop_end(stages.apply(pipeline, Words([utf8(text)])))
            return self._run_model(words, allowed is True)

        encode = partial(self._encode, templated=False, allowed=allowed)
        return filling.Filler(encode, encode_start, threads)

    def _encode_many(
        self,
        texts: Iterable[str],
        templated: bool,
        allowed: Allowed,
        threads: int,
        collect: Callable[[Ids], None],
    ) -> None:
        allowed = self._checked_allowance(allowed)  # An iterator can be read only once.
        with closing(OrderedPool(threads, collect)) as pool:
            for group in in_groups(texts, _CHARACTERS_IN_A_JOB):
                pool.submit(partial(self._encode, group, templated, allowed))
            pool.drain()

    def _encode(self, texts: list[str], templated: bool, allowed: Allowed) -> Ids:
        before, after = self._around if templated else ([], [])
        frame: list[bytes | int] = [*before, b"", *after, END_OF_TEXT]
        items = frame * len(texts)
        items[len(before) :: len(frame)] = map(utf8, texts)
        allowed = self._checked_allowance(allowed)
        return self._run_model(stages.apply(self._pipeline(allowed), Words(items)), allowed is True)

    def _run_model(self, words: Words, allows_special: bool) -> Ids:
        try:
            encoder = self._idle_encoders.pop()
        except IndexError:
            encoder = Encoder(self._kernel, self._byte_spelling)
        try:
            return encoder.encode(words, allows_special)
        except KeyError as error:
            missing = unicode.unspell_bytes(error.args[0]) if self._byte_spelling else error.args[0]
            raise TokenizerError(f"this tokenizer has no token for {missing!r}") from None
        finally:
            if not self._idle_encoders or len(self._idle_encoders) < usable_cores():
                self._idle_encoders.append(encoder)

    def _checked_allowance(self, allowed: Allowed) -> Literal[True] | frozenset[str]:
        if isinstance(allowed, bool):
            return allowed or frozenset()
        names = frozenset([allowed] if isinstance(allowed, str) else allowed)
        if names and (strangers := names - self._special.keys()):
            raise TokenizerError(f"{min(strangers)!r} is not a special token of this tokenizer")
        return names


def _pipeline(
    tokens: list[added.AddedToken],
    normalizer: list[Stage],
    splitter: list[Stage],
    allowed: Literal[True] | frozenset[str],
) -> list[Stage]:
    """Every stage before the model. Added tokens are cut out before the normalizer or after it."""
    tokens = [t for t in tokens if allowed is True or not t.special or t.content in allowed]
    late = [t for t in tokens if t.normalized]
    # They are normalized in one pass, so that the limit on a pattern's time covers them all.
    words = Words(item for t in late for item in (t.content.encode(), END_OF_TEXT))
    spellings = [b""]
    for item in stages.apply(normalizer, words).items():
        spellings.append(spellings.pop() + item if isinstance(item, bytes) else b"")
    return [
        *added.cutters((t.content.encode(), t) for t in tokens if not t.normalized),
        *normalizer,
        *added.cutters(zip(spellings, late, strict=False)),
        *splitter,
    ]
