"""`train(template=...)`, against both releases of `tokenizers`."""

import json

import pytest
import tokenizers

from bpecompress.tokenizers import train
from tests import release_1

CORPUS = ["low low lowest newer new"]
TEXTS = ["low newer", "", " new "]
KINDS = [
    {},
    {"pattern": "o200k"},
    {"end_of_word": True},
    {"model": "unigram"},
    {"model": "wordpiece"},
]


def saved(tokenizer, tmp_path):
    tokenizer.save(path := tmp_path / "tokenizer.json")
    return path.read_text("utf-8")


@pytest.mark.parametrize("options", KINDS, ids=str)
@pytest.mark.parametrize(
    "template", ["<s> $A </s>", ("<s>:2 $1", "$A <a:b> <a:b>:3 $B:1")], ids=len
)
def test_both_references_give_the_same_ids(options, template, tmp_path):
    ours = train(CORPUS, template=template, **options)
    document = saved(ours, tmp_path)
    theirs = tokenizers.Tokenizer.from_str(document)
    for pairs in None, TEXTS[::-1]:
        batch = ours.prepare(TEXTS, pairs, padding=False)
        rows = theirs.encode_batch(list(zip(TEXTS, pairs, strict=True)) if pairs else TEXTS)
        assert batch["input_ids"].tolist() == [row.ids for row in rows]
        assert batch["token_type_ids"].tolist() == [row.type_ids for row in rows]
    assert release_1.save_and_encode(document, TEXTS)[1] == list(map(ours.encode, TEXTS))


@pytest.mark.parametrize(
    ("single", "pair"),
    [
        ("<s> $A </s>", "<s> $A </s> $B:1 </s>:1"),
        ("<s> $0", "<s> $A <s>:1 $B:1"),
        ("$a </s>", "$A </s> $B:1 </s>:1"),
        ("$", "$A $B:1"),
    ],
)
def test_the_form_for_a_pair_follows_from_that_for_one_text(single, pair, tmp_path):
    ours = train(CORPUS, special_tokens=["<pad>"], template=single)
    named = [item for item in ours.special_tokens.items() if item[0] != "<pad>"]
    theirs = tokenizers.processors.TemplateProcessing(single, pair, named)
    assert json.loads(saved(ours, tmp_path))["post_processor"] == json.loads(theirs.__getstate__())


def test_new_tokens_follow_the_special_ones_and_count_in_the_size():
    tokenizer = train(CORPUS, "bpe", 262, special_tokens=["<pad>", "</s>"], template="<s> $A </s>")
    assert tokenizer.special_tokens == {"<pad>": 0, "</s>": 1, "<s>": 2}
    assert len(tokenizer.vocab) == 262
    assert tokenizer.encode("low") == [2, tokenizer.vocab["low"], 1]
    assert tokenizer.decode(tokenizer.encode("low")) == "low"


@pytest.mark.parametrize(
    ("templates", "message"),
    [
        (["", "<s>", "$A $A", "$A $B", ("$A", "$A"), ("$A", "$B $A")], "must have"),
        (["<s>$A</s>", "$A $C", "$A:x"], "with spaces around"),
        (["$A:4294967296"], "too large"),
        (["$A ."], "base token"),
        (["$A" + " <s>" * 257], "over the limit"),
    ],
)
def test_a_bad_template_is_refused_before_any_text_is_read(templates, message):
    for template in templates:
        with pytest.raises(ValueError, match=message):
            train(map(pytest.fail, ["the corpus was read"]), template=template)


@pytest.mark.parametrize("template", [b"$A", ("$A",), ["<s>", "$A", "</s>"], ("$A", None)])
def test_a_template_is_one_string_or_two(template):
    with pytest.raises(TypeError, match="template must be"):
        train(CORPUS, template=template)
