"""`encode_with_offsets`, on small tokenizers built with Hugging Face's library."""

import itertools

import pytest
import tokenizers
from tokenizers import Regex, models, normalizers, pre_tokenizers, processors

from bpecompress.tokenizers import Tokenizer, TokenizerError, train
from tests import texts
from tests.tokenizers.test_model_input import assert_same_offsets, reference


@pytest.mark.parametrize("invert", [False, True])
def test_offsets_skip_what_a_split_removes(invert):
    theirs = reference()
    removal = pre_tokenizers.Split(Regex("ab|(?<=c)a"), "removed", invert)
    theirs.pre_tokenizer = pre_tokenizers.Sequence([removal, theirs.pre_tokenizer])
    assert_same_offsets(theirs, map("".join, itertools.product("abcé", repeat=4)))


def test_offsets_of_added_tokens_include_the_spaces_that_they_swallow():
    theirs = reference(normalizers.Lowercase())
    theirs.add_tokens([tokenizers.AddedToken("<L>", lstrip=True), "<l>x"])
    theirs.add_tokens([tokenizers.AddedToken("<R>", rstrip=True, normalized=False)])
    parts = ["<L>", "<R>", "x", " ", "\u3000"]
    assert_same_offsets(theirs, map("".join, itertools.product(parts, repeat=4)))


@pytest.mark.parametrize(
    "options", [{}, {"end_of_word": True}, {"model": "wordpiece"}, {"model": "unigram"}]
)
def test_offsets_of_trained_models(options, tmp_path):
    train(texts.SCRIPTS[:3], vocab_size=400, **options).save(path := tmp_path / "tokenizer.json")
    assert_same_offsets(tokenizers.Tokenizer.from_file(str(path)), texts.awkward(500))


def trimming(normalizer, splitter, processor):
    """It has a token for a space before each letter, and the special token <x>."""
    merges = [("Ġ", letter) for letter in "ab1"]
    tokens = [*sorted(pre_tokenizers.ByteLevel.alphabet()), *map("".join, merges)]
    built = tokenizers.Tokenizer(models.BPE({t: n for n, t in enumerate(tokens)}, merges))
    built.add_special_tokens(["<x>"])
    built.normalizer, built.pre_tokenizer, built.post_processor = normalizer, splitter, processor
    return built


PREFIX, PLAIN = (pre_tokenizers.ByteLevel(add_prefix_space=adds) for adds in (True, False))
TRIM = processors.ByteLevel(trim_offsets=True)


@pytest.mark.parametrize(
    ("normalizer", "splitter"),
    [
        (None, PREFIX),
        (None, pre_tokenizers.Sequence([pre_tokenizers.Digits(), PREFIX])),
        (None, pre_tokenizers.Sequence([pre_tokenizers.WhitespaceSplit(), PREFIX])),
        (normalizers.Prepend(" "), PLAIN),
        (normalizers.Replace("a", " a "), PLAIN),
        (normalizers.BertNormalizer(lowercase=False), PLAIN),
    ],
)
@pytest.mark.parametrize(
    "processor",
    [
        TRIM,
        processors.RobertaProcessing(("<x>", 259), ("<x>", 259), add_prefix_space=False),
        processors.Sequence([TRIM, TRIM]),
    ],
)
def test_trimming_loses_nothing_but_spaces(normalizer, splitter, processor):
    ours = Tokenizer(trimming(normalizer, splitter, processor).to_str())
    for text in map("".join, itertools.product(["a", "b", "1", "中", " ", "<x>"], repeat=4)):
        _, spans = ours.encode_with_offsets(text, add_special_tokens=False, allow_special=True)
        covered = {at for start, end in spans for at in range(start, end)}
        assert covered >= {at for at, c in enumerate(text) if c != " "}, text
        assert all(0 <= start <= end <= len(text) for start, end in spans), text


def test_the_token_after_a_special_one_keeps_its_first_character():
    ours = Tokenizer(trimming(None, PREFIX, TRIM).to_str())
    spans = ours.encode_with_offsets("a b<x>a<x>c", allow_special=True)[1]
    assert spans == [(0, 1), (2, 3), (3, 6), (6, 7), (7, 10), (10, 10), (10, 11)]


def test_real_spaces_are_trimmed_as_in_the_reference():
    theirs = trimming(None, PLAIN, TRIM)
    theirs.add_tokens([tokenizers.AddedToken("<y>", lstrip=True, rstrip=True)])
    parts = ["a", "é", " ", "\u3000", "\n", "<x>", "<y>"]
    inputs = map("".join, itertools.product(parts, repeat=4))
    assert_same_offsets(theirs, inputs)


@pytest.mark.parametrize("scheme", ["always", "first", "never"])
@pytest.mark.parametrize(
    "model",
    [
        models.Unigram([("<unk>", 0), ("▁", -1), ("a", -1), ("▁a", -1), ("aé", -1)], 0),
        models.BPE({"<unk>": 0, "▁": 1, "a": 2, "▁a": 3}, [("▁", "a")], unk_token="<unk>"),
        models.BPE({"<unk>": 0, "▁": 1, "a": 2}, [], unk_token="<unk>", fuse_unk=True),
    ],
)
def test_unknown_tokens_cover_what_they_stand_for(model, scheme):
    theirs = tokenizers.Tokenizer(model)
    theirs.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme=scheme)
    theirs.add_special_tokens(["<x>"])
    ours = Tokenizer(theirs.to_str())
    for text in map("".join, itertools.product(["a", "é", "🦀", " ", "▁", "<x>"], repeat=4)):
        expected = theirs.encode(text)
        ids, spans = ours.encode_with_offsets(text, allow_special=True)
        assert (ids, spans) == (expected.ids, expected.offsets), text


def test_bad_text_is_refused_as_by_encode():
    ours = Tokenizer(reference().to_str())
    with pytest.raises(TokenizerError, match="lone surrogate"):
        ours.encode_with_offsets("a\ud800")
    with pytest.raises(TypeError, match="must be a str"):
        ours.encode_with_offsets(b"a")
