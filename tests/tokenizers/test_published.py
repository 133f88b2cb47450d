"""The published models, against Hugging Face's `tokenizers`."""

import functools
import random
import re
from pathlib import Path

import pytest
import tokenizers
from huggingface_hub import hf_hub_download

from bpecompress.tokenizers import Tokenizer, TokenizerError
from tests import texts

pytestmark = pytest.mark.hub
GPT2, T5 = "openai-community/gpt2", "google-t5/t5-small"
SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
MODELS = [
    GPT2,
    "FacebookAI/roberta-base",
    SMOL,
    "google-bert/bert-base-uncased",
    "google-bert/bert-base-cased",
    "google-bert/bert-base-multilingual-cased",
    T5,
    "FacebookAI/xlm-roberta-base",
    ALBERT := "albert/albert-base-v2",
    "answerdotai/ModernBERT-base",
    "facebook/bart-large-cnn",
    "sentence-transformers/all-MiniLM-L6-v2",
    "cross-encoder/ms-marco-MiniLM-L6-v2",
    XLNET := "the layout of XLNet",
]
WITH_CHARACTER_MAP = T5, "FacebookAI/xlm-roberta-base", ALBERT, XLNET
# The reference loses count if the map deletes a character at the start or after an expansion.
MISPLACED = re.compile(r"(^|[>\]]|[^\0-\x7f])[\x01-\x08\x0b\x0e-\x1f\x7f\x8f\x9f]")


@functools.cache
def json_of(name):
    if name != XLNET:
        return Path(hf_hub_download(name, "tokenizer.json")).read_text("utf-8")
    # This is what the converter in `transformers` builds for XLNet, around ALBERT's vocabulary.
    built = tokenizers.Tokenizer.from_str(json_of(ALBERT))
    spaces = tokenizers.normalizers.Replace(tokenizers.Regex(" {2,}"), " ")
    steps = [built.normalizer[number] for number in (0, 1, 2, 3, 5)]  # All but Lowercase.
    built.normalizer = tokenizers.normalizers.Sequence([*steps, spaces])
    built.pre_tokenizer = tokenizers.pre_tokenizers.Metaspace()
    built.post_processor = tokenizers.processors.TemplateProcessing(
        "$A:0 [SEP]:0 [CLS]:2", "$A:0 [SEP]:0 $B:1 [SEP]:1 [CLS]:2", [("[SEP]", 3), ("[CLS]", 2)]
    )
    built.enable_padding(direction="left", pad_type_id=3, pad_token="<pad>")
    return built.to_str()


@functools.cache
def load(name):
    return Tokenizer(json_of(name)) if name == XLNET else Tokenizer.from_pretrained(name)


def compare(name, inputs):
    ours, theirs = load(name), tokenizers.Tokenizer.from_str(json_of(name))
    theirs.no_padding()
    theirs.no_truncation()
    assert ours.vocab == theirs.get_vocab()
    for text, expected in zip(inputs, theirs.encode_batch(inputs), strict=True):
        try:
            ids, offsets = ours.encode_with_offsets(text, allow_special=True)
        except TokenizerError:
            assert name == SMOL and theirs.decode(expected.ids, False) != text  # It dropped a byte.
            continue
        assert ids == expected.ids, ascii(text)
        if not (name in WITH_CHARACTER_MAP and MISPLACED.search(text)):
            assert offsets == expected.offsets, ascii(text)
        for skip in True, False:
            assert ours.decode(ids, skip_special_tokens=skip) == theirs.decode(ids, skip)
    rng = random.Random(0)
    for _ in range(300):
        ids = rng.choices(range(rng.choice([300, len(ours.vocab)])), k=5)
        assert ours.decode(ids) == theirs.decode(ids)


@pytest.mark.parametrize("name", MODELS)
def test_generated_text(name):
    compare(name, [*texts.SCRIPTS, *texts.awkward(6000), "a" * 9999, " " * 9999 + "x"])


@pytest.mark.parametrize("name", MODELS[2:4] + MODELS[7:9])
def test_every_character_that_is_not_an_ideograph(name):
    values = [*range(0x20, 0x3400), *range(0xA000, 0xAC99), *range(0xF900, 0x20000)]
    texts = [f"a{c}1{c} ª{c}" for c in map(chr, values)]
    compare(name, [" ".join(texts[start : start + 16]) for start in range(0, len(texts), 16)])


@pytest.mark.parametrize("name", MODELS)
def test_real_text(name, corpora):
    paths = ["canterbury/alice29.txt", "canterbury/fields.c", "records/chinese", "records/wiki"]
    compare(name, [(corpora / path).read_text("utf-8", "ignore")[:60_000] for path in paths])


@pytest.mark.parametrize("name", MODELS)
def test_special_tokens_in_text_stay_text(name):
    tokenizer = load(name)
    spelled = [token for token in tokenizer.special_tokens if "unk" not in token.lower()]
    text = " ".join([*spelled, "＜/s＞"])  # noqa: RUF001
    for _ in range(2):  # The cache must not carry an answer from one setting to the other.
        assert set(spelled) <= set(tokenizer.tokenize(text, allow_special=True))
        assert not set(spelled) & set(tokenizer.tokenize(text))


@pytest.mark.parametrize("name", MODELS[:2] + MODELS[6:])
def test_input_for_the_model(name):
    ours, theirs = load(name), tokenizers.Tokenizer.from_str(json_of(name))
    firsts = [text * count for text in texts.SCRIPTS for count in (0, 1, 5)]
    seconds = random.Random(0).sample(firsts, len(firsts))
    if not theirs.padding:
        pad = min({"[PAD]", "<pad>"} & ours.special_tokens.keys() or ["<|endoftext|>"])
        theirs.enable_padding(pad_id=ours.vocab[pad])
    for pairs, inputs in (None, firsts), (seconds, list(zip(firsts, seconds, strict=True))):
        rows = theirs.encode_batch(inputs)
        assert ours.prepare(firsts, pairs) == {
            "input_ids": [row.ids for row in rows],
            "attention_mask": [row.attention_mask for row in rows],
            "token_type_ids": [row.type_ids for row in rows],
        }


def test_offsets_stay_right_after_a_deleted_character():
    assert load(T5).encode_with_offsets("\x7fhello world")[1] == [(1, 6), (7, 12), (0, 0)]


def test_a_byte_with_no_token_is_an_error():
    with pytest.raises(TokenizerError, match=r"no token for b'\\x04'"):
        load(SMOL).encode("a\4")
