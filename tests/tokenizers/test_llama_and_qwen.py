"""Files laid out as those of Llama, Gemma and Qwen are, against Hugging Face's `tokenizers`."""

import json
import random

import pytest
import tokenizers
from tokenizers import Regex, decoders, models, normalizers, pre_tokenizers, processors

from bpecompress.tokenizers import Tokenizer, TokenizerError, train
from bpecompress.tokenizers.models.blueprints import BYTE_TOKENS
from bpecompress.tokenizers.text import scanners
from tests import samples, texts

PROSE = samples.prose(20_000).decode()
INPUTS = [*texts.SCRIPTS, *texts.awkward(1000), PROSE, "  two  spaces ", "\t<unk>"]
UNMARK = [decoders.Replace("▁", " "), decoders.ByteFallback(), decoders.Fuse()]


def with_fallback(kind, decoder, lacks=()):
    """Trained on English alone, so that other scripts fall back on bytes."""
    learner = tokenizers.Tokenizer(getattr(models, kind)())
    learner.pre_tokenizer = pre_tokenizers.Metaspace()
    trainer = getattr(tokenizers.trainers, f"{kind.title()}Trainer")
    learner.train_from_iterator([PROSE], trainer(vocab_size=300, show_progress=False))
    learned = json.loads(learner.to_str())["model"]
    first = ["<unk>", "<s>", *(token for token in BYTE_TOKENS if token not in lacks)]
    if kind == "BPE":
        vocab = {token: number for number, token in enumerate([*first, *learned["vocab"]])}
        merges = list(map(tuple, learned["merges"]))
        model = models.BPE(vocab, merges, unk_token="<unk>", fuse_unk=True, byte_fallback=True)
    else:
        pieces = [(token, 0.0) for token in first] + list(map(tuple, learned["vocab"]))
        model = models.Unigram(pieces, 0, byte_fallback=True)
    made = tokenizers.Tokenizer(model)
    made.normalizer = normalizers.Replace(" ", "▁")
    made.decoder = decoders.Sequence(decoder)
    made.add_special_tokens(["<unk>", "<s>"])
    return made


def compare(theirs):
    ours = Tokenizer(theirs.to_str())
    for text, expected in zip(INPUTS, theirs.encode_batch(INPUTS), strict=True):
        ids = ours.encode(text, allow_special=True)
        assert ids == expected.ids, ascii(text)
        for skip in True, False:
            assert ours.decode(ids, skip_special_tokens=skip) == theirs.decode(ids, skip)
    return ours


@pytest.mark.parametrize("kind", ["BPE", "Unigram"])
@pytest.mark.parametrize(
    "decoder",
    [
        UNMARK,
        [*UNMARK, decoders.Strip(" ", 1, 0)],
        [*UNMARK, decoders.Strip(" ", 3, 0)],
        [decoders.Strip("▁", 1, 0), decoders.ByteFallback()],
    ],
    ids=["gemma", "llama", "three", "each"],
)
def test_byte_fallback(kind, decoder):
    ours, rng = compare(with_fallback(kind, decoder)), random.Random(0)
    stream, space = ours.stream_decoder(), ours.vocab["▁"]
    for _ in range(300):
        ids = [rng.choice([space, rng.randrange(len(ours.vocab))]) for _ in range(6)]
        assert "".join(stream.decode([n]) for n in ids) + stream.flush() == ours.decode(ids)


@pytest.mark.parametrize("is_legacy", [True, False])
def test_both_ways_in_which_llama_2_marks_spaces(is_legacy):
    theirs = with_fallback("BPE", [*UNMARK, decoders.Strip(" ", 1, 0)])
    theirs.post_processor = processors.TemplateProcessing("<s> $A", special_tokens=[("<s>", 1)])
    if is_legacy:
        theirs.normalizer = normalizers.Sequence([normalizers.Prepend("▁"), theirs.normalizer])
    else:
        theirs.normalizer = None
        theirs.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="first", split=False)
    ours, inputs = compare(theirs), ["the<s>the", "<s>the é", "", "the<s>", "the", " the"]
    expected = theirs.encode_batch(inputs)
    assert ours.encode_batch(inputs, allow_special=True) == [row.ids for row in expected]
    for text, row in zip(inputs, expected, strict=True):
        assert ours.encode_with_offsets(text, allow_special=True) == (row.ids, row.offsets)


def test_a_vocabulary_may_lack_a_byte():
    theirs = with_fallback("BPE", UNMARK, lacks=["<0x09>"])
    assert Tokenizer(theirs.to_str()).encode("é a\t\ta") == theirs.encode("é a\t\ta").ids


@pytest.mark.parametrize("kind", ["BPE", "Unigram"])
def test_streaming_bytes_and_stripping_both_ends(kind):
    ours = Tokenizer(with_fallback(kind, [*UNMARK, decoders.Strip(" ", 1, 2)]).to_str())
    stream, crab = ours.stream_decoder(), ours.encode("🦀")
    assert [stream.decode([number]) for number in crab] == ["", "", "", "🦀"]
    assert ours.decode(crab + crab[:2]) == "🦀\ufffd\ufffd"
    assert ours.decode(ours.encode("  <0x41>   ")) == " <0x41> "


@pytest.mark.parametrize(
    "decoder",
    [[decoders.Fuse(), decoders.ByteFallback()], UNMARK[::-1], [decoders.Replace(Regex("a"), "")]],
)
def test_other_decoders_are_refused(decoder):
    with pytest.raises(TokenizerError, match="is not supported"):
        Tokenizer(with_fallback("BPE", decoder).to_str())


@pytest.mark.parametrize("pattern", [scanners.LLAMA3_WORDS, scanners.QWEN_WORDS], ids=["3", "qwen"])
@pytest.mark.parametrize("vocabulary", ["trained", pytest.param("gpt2", marks=pytest.mark.hub)])
def test_byte_level_with_a_split(pattern, vocabulary):
    if vocabulary == "gpt2":
        source = Tokenizer.from_pretrained("openai-community/gpt2")
    else:
        source = train(INPUTS, vocab_size=2000)
    is_llama = pattern == scanners.LLAMA3_WORDS
    theirs = tokenizers.Tokenizer(models.BPE(source.vocab, source.merges, ignore_merges=is_llama))
    theirs.pre_tokenizer = pre_tokenizers.Sequence(
        [
            pre_tokenizers.Split(Regex(pattern), "isolated"),
            pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False),
        ]
    )
    theirs.normalizer = None if is_llama else normalizers.NFC()
    theirs.decoder = decoders.ByteLevel()
    compare(theirs)
