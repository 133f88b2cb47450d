"""What `tokenizers` 1.x loads and saves, and other ways in which a tokenizer arrives."""

import json
from pathlib import Path

import pytest
from huggingface_hub import hf_hub_download

from bpecompress.tokenizers import Tokenizer, TokenizerError, train
from tests import release_1, samples, texts
from tests.frozen.origin import FOLDER
from tests.tokenizers.test_published import ALBERT, GPT2, SMOL, T5
from tests.tokenizers.test_training import KINDS, trained

INPUTS = [*texts.SCRIPTS, *texts.awkward(1000), samples.prose(9000, 1).decode()]
PUBLISHED = [
    *(GPT2, SMOL, T5, ALBERT),
    *("FacebookAI/roberta-base", "sentence-transformers/all-MiniLM-L6-v2"),
]
MARKED = {
    "type": "Unigram",
    "unk_id": 0,
    "vocab": [["?", 0.0], ["▁", -2.0], ["a", -3.0], ["▁a", -2.5], ["a▁", -1.0], ["▁▁", -1.0]],
}


def frozen(name):
    return json.loads((FOLDER / f"{name}.json").read_bytes())


def compare(document, inputs):
    saved, ids = release_1.save_and_encode(document, inputs)
    assert json.loads(saved)["version"] == "2.0"
    for text in document, saved:
        assert Tokenizer(text).encode_batch(inputs, allow_special=True) == ids
    assert list(map(Tokenizer(saved).decode, ids)) == list(map(Tokenizer(document).decode, ids))


@pytest.mark.parametrize("kind", KINDS)
def test_what_we_train_goes_there_and_back(kind, tmp_path):
    trained(kind).save(path := tmp_path / "tokenizer.json")
    compare(path.read_text("utf-8"), [*INPUTS, "a" * 9999, " " * 9999 + "x"])


@pytest.mark.hub
@pytest.mark.parametrize("name", PUBLISHED)
def test_published_models_come_back(name):
    document = Path(hf_hub_download(name, "tokenizer.json")).read_text("utf-8")
    compare(document, texts.SCRIPTS if name == SMOL else INPUTS)


@pytest.mark.parametrize("use_regex", [False, True])
def test_a_space_before_the_text(use_regex):
    document = frozen("bpe")
    document["pre_tokenizer"] |= {"add_prefix_space": True, "use_regex": use_regex}
    compare(json.dumps(document), INPUTS)


@pytest.mark.parametrize("split", [False, True])
@pytest.mark.parametrize("scheme", ["always", "never"])
def test_marked_spaces(split, scheme):
    stage = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": scheme, "split": split}
    compare(json.dumps(frozen("bpe") | {"pre_tokenizer": stage, "model": MARKED}), INPUTS)


ANCHORED = {"Regex": {"pattern": "^a", "syntax": "fancy_regex"}}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"piece_normalizer": {"type": "Novel"}}, "Novel"),
        ({"pre_tokenizer": {"type": "Split", "pattern": ANCHORED}}, "fancy_regex"),
        ({"novelty": 1}, "novelty"),
    ],
)
def test_what_format_2_may_add_is_refused_by_name(change, message):
    with pytest.raises(TokenizerError, match=message):
        Tokenizer(json.dumps(frozen("format-2-bpe") | change))


def test_a_local_folder(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"tokenizer\.json"):
        Tokenizer.from_pretrained(tmp_path)
    trained("bpe").save(tmp_path / "tokenizer.json")
    for folder in tmp_path, str(tmp_path):
        assert Tokenizer.from_pretrained(folder).vocab == trained("bpe").vocab


@pytest.mark.parametrize("special", [False, True])
@pytest.mark.parametrize("name", ["bpe", "unigram", "unigram-normalized"])
def test_added_tokens_decode_to_themselves(name, special):
    flags = {"special": special, "normalized": not special, "lstrip": False, "rstrip": False}
    contents = "đx", "café", "Ġ中"
    added = [{"id": 320 + at, "content": token, **flags} for at, token in enumerate(contents)]
    tokenizer = Tokenizer(json.dumps(frozen(name) | {"added_tokens": added}))
    ids = tokenizer.encode(text := " é ".join(contents), allow_special=True)
    assert {320, 321, 322} <= set(ids)
    assert tokenizer.decode(ids, skip_special_tokens=False) == text


@pytest.mark.parametrize("model", ["bpe", "unigram", "wordpiece"])
def test_a_special_token_may_have_any_length(model):
    tokenizer = train(["ab"], model, special_tokens=[token := "<" * 5000])
    assert tokenizer.encode(token, allow_special=True) == [0]
