"""The published models, against Hugging Face's `tokenizers`."""

import functools
import random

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
]
load = functools.cache(Tokenizer.from_pretrained)


def compare(name, inputs):
    ours, theirs = (
        load(name),
        tokenizers.Tokenizer.from_file(hf_hub_download(name, "tokenizer.json")),
    )
    assert ours.vocab == theirs.get_vocab()
    for text, expected in zip(inputs, theirs.encode_batch(inputs), strict=True):
        try:
            ids = ours.encode(text, allow_special=True)
        except TokenizerError:
            assert name == SMOL and theirs.decode(expected.ids, False) != text  # It dropped a byte.
            continue
        assert ids == expected.ids, ascii(text)
        for skip in True, False:
            assert ours.decode(ids, skip_special_tokens=skip) == theirs.decode(ids, skip)
    rng = random.Random(0)
    for _ in range(300):
        ids = rng.choices(range(rng.choice([300, len(ours.vocab)])), k=5)
        assert ours.decode(ids) == theirs.decode(ids)


@pytest.mark.parametrize("name", MODELS)
def test_generated_text(name):
    compare(name, [*texts.SCRIPTS, *texts.awkward(6000), "a" * 9999, " " * 9999 + "x"])


@pytest.mark.parametrize("name", MODELS[2:4] + MODELS[-1:])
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


def test_a_byte_with_no_token_is_an_error():
    with pytest.raises(TokenizerError, match=r"no token for b'\\x04'"):
        load(SMOL).encode("a\4")
