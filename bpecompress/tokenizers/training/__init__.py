"""`train`."""

import json
import operator
import os
from collections.abc import Callable, Iterable
from contextlib import closing
from functools import partial

from bpecompress._progress import ProgressBar
from bpecompress.tokenizers.base import unicode
from bpecompress.tokenizers.base._words import Words
from bpecompress.tokenizers.files import layouts
from bpecompress.tokenizers.files.schema import Json
from bpecompress.tokenizers.text import added, stages
from bpecompress.tokenizers.text.inputs import in_groups, utf8
from bpecompress.tokenizers.tokenizer import Tokenizer
from bpecompress.tokenizers.training import merging, recipes, templating
from bpecompress.tokenizers.training._counting import WordCounts
from bpecompress.tokenizers.training._pairs import SCORES
from bpecompress.tokenizers.training.corpus import Text, texts_of
from bpecompress.tokenizers.training.merging import Goal, Merge
from bpecompress.tokenizers.training.unigram import unigram

__all__ = ["MODELS", "Merge", "train"]

MODELS = "bpe", "wordpiece", "unigram"
_CHARACTERS_AT_A_TIME = 1 << 18
_LARGEST_VOCAB = 1 << 30


def train(
    texts: Iterable[Text] | os.PathLike[str],
    model: str = "bpe",
    vocab_size: int = 16000,
    *,
    special_tokens: Iterable[str] = (),
    pattern: str = "gpt2",
    template: templating.Template | None = None,
    field: str = "text",
    end_of_word: bool = False,
    score: str | None = None,
    lowercase: bool = False,
    on_merge: Callable[[Merge], object] | None = None,
    progress: bool = True,
) -> Tokenizer:
    """Train on `texts`, read once. A `str` in it is text, and a `pathlib.Path` is a file of
    text or of JSON Lines, which may be compressed. `field` holds the text in JSON Lines.

    `vocab_size` counts every token; there are fewer if the corpus runs out of pairs or pieces.
    `end_of_word` picks classic BPE over the byte-level kind. `score` ("likelihood", "ratio" or
    "frequency") and `lowercase` are WordPiece's. `on_merge` is told of each merge.

    `pattern` cuts text into words for byte-level BPE: "gpt2", "gpt4", "llama3", "o200k", or a
    regular expression, which is many times slower. `template`, such as "<s> $A </s>", puts tokens
    around each text; a tuple also has the form for a pair. Its tokens join `special_tokens`.
    """
    for is_wrong, message in [
        (model not in MODELS, f"model must be one of {MODELS}, not {model!r}"),
        (score not in (None, *SCORES), f"score must be one of {(*SCORES,)}, not {score!r}"),
        (end_of_word and model != "bpe", "end_of_word goes with the model 'bpe'"),
        ((score or lowercase) and model != "wordpiece", "score and lowercase go with 'wordpiece'"),
        (
            pattern != "gpt2" and (model != "bpe" or end_of_word),
            "pattern goes with byte-level BPE: the model 'bpe' without end_of_word",
        ),
        (on_merge and model == "unigram", "a Unigram model has no merges to trace"),
        (not 0 < operator.index(vocab_size) <= _LARGEST_VOCAB, "vocab_size is out of range"),
    ]:
        if is_wrong:
            raise ValueError(message)
    specials = added.in_order(special_tokens)
    forms = None if template is None else templating.parse(template)
    if forms:
        specials += [token for token in forms.tokens() if token not in specials]
    learn: Callable[[WordCounts, Goal], Json]
    if model == "wordpiece":
        components = recipes.bert(lowercase)
        learn = partial(merging.wordpiece, score=score or "likelihood")
        if merging.UNKNOWN not in specials:
            specials.append(merging.UNKNOWN)
    elif end_of_word:
        components, learn = recipes.END_OF_WORD, merging.end_of_word_bpe
    elif model == "bpe":
        components, learn = recipes.byte_level_bpe(pattern), merging.byte_level_bpe
    else:
        components, learn = recipes.UNIGRAM, unigram
    is_byte_level = model != "wordpiece" and not end_of_word
    _check_special(specials, is_byte_level)
    if forms:
        components = components | {"post_processor": forms.post_processor(specials)}

    with closing(ProgressBar("counting words", None, wanted=progress)) as bar:
        goal = Goal(vocab_size, specials, bar.update, on_merge)
        # A goal that cannot be met is refused here, before any text is read.
        goal.first_tokens(list(unicode.BYTE_SPELLING) if is_byte_level else [])
        counts = _count_words(texts_of(texts, field), components, bar)
        bar.update(0, "learning tokens", vocab_size)
        document = recipes.document(components, specials, learn(counts, goal))
    return Tokenizer(json.dumps(document, ensure_ascii=False) + "\n")


def _check_special(tokens: list[str], is_byte_level: bool) -> None:
    for token in tokens:
        if not utf8(token) or tokens.count(token) > 1:
            raise ValueError(f"the special token {token!r} is empty or given twice")
        if is_byte_level and unicode.unspell_bytes(token) != token.encode():
            raise ValueError(f"the special token {token!r} would be read as other bytes; use ASCII")


def _count_words(texts: Iterable[str], components: Json, bar: ProgressBar) -> WordCounts:
    around = layouts.read(json.dumps(components))
    pipeline = stages.normalizer(around.part("normalizer"))
    pipeline += stages.pre_tokenizer(around.part("pre_tokenizer"))[0]
    counts = WordCounts()
    for done, group in enumerate(in_groups(texts, _CHARACTERS_AT_A_TIME)):
        counts.add(stages.apply(pipeline, Words(map(utf8, group))))
        bar.update(done)
    return counts
