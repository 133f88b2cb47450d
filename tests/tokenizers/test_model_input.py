"""Normalizers, offsets and `prepare`, on small tokenizers built with Hugging Face's library."""

import itertools
import pickle
import random

import numpy as np
import pytest
import tokenizers
from tokenizers import Regex, normalizers, pre_tokenizers, processors

from bpecompress.tokenizers import Tokenizer, TokenizerError, train
from tests import texts

SPECIAL = ["[UNK]", "[PAD]", "[CLS]", "[SEP]"]
FORMS = ["NFC", "NFD", "NFKC", "NFKD"]
NORMALIZERS = {
    **{name: getattr(normalizers, name)() for name in [*FORMS, "Lowercase", "StripAccents"]},
    "Prepend": normalizers.Prepend("▁x"),
    "Strip": normalizers.Strip(),
    "Strip left": normalizers.Strip(right=False),
    "Strip right": normalizers.Strip(left=False),
    "Replace": normalizers.Replace("--", "é—"),
    "Replace a pattern": normalizers.Replace(Regex(" +"), "__"),
}


def reference(normalizer=None):
    """A token for each byte, so that the ids spell out what the normalizer wrote."""
    alphabet = [*SPECIAL, *sorted(pre_tokenizers.ByteLevel.alphabet())]
    built = tokenizers.Tokenizer(tokenizers.models.BPE({t: n for n, t in enumerate(alphabet)}, []))
    built.add_special_tokens(SPECIAL)
    built.normalizer = normalizer
    built.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    built.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    return built


def assert_same_offsets(theirs, inputs):
    ours = Tokenizer(theirs.to_str())
    for text in inputs:
        expected = theirs.encode(text)
        found = ours.encode_with_offsets(text, allow_special=True)
        assert found == (expected.ids, expected.offsets), ascii(text)


@pytest.mark.parametrize("name", NORMALIZERS)
def test_normalizers(name):
    rng = random.Random(0)
    parts = (
        "aeoAİ ǖệﬁ㌀Å가각\u1100\u1161\u11a8\u0301\u0308\u0323\u0334\u0344\u0f73\u09c7\u09be\u0958"
    )
    marked = ["".join(rng.choices(parts, k=6)) for _ in range(1000)]
    assert_same_offsets(reference(NORMALIZERS[name]), [*texts.awkward(500), *marked])


@pytest.mark.parametrize("name", [*FORMS, "Lowercase", "StripAccents"])
def test_every_character(name):
    values = [*range(0x3400), *range(0xA000, 0xD800), *range(0xF900, 0x20000)]
    values += [*range(0x2F800, 0x2FA20), *range(0xE0000, 0xE0200)]
    text = "".join(f"{c}a\u0301{c}\u0323 " for c in map(chr, values))
    text += normalizers.NFD().normalize_str("".join(map(chr, values)))
    expected = NORMALIZERS[name].normalize_str(text)
    ours, plain = (Tokenizer(reference(n).to_str()) for n in (NORMALIZERS[name], None))
    assert np.array_equal(ours.encode_to_array(text), plain.encode_to_array(expected))


def test_each_text_of_a_batch_is_normalized():
    ours = Tokenizer(reference(normalizers.NFKC()).to_str())
    assert ours.encode_batch(["a", "ﬁ", "b"]) == ours.encode_batch(["a", "fi", "b"])


def test_a_long_run_of_marks_is_sorted():
    ours = Tokenizer(reference(normalizers.NFC()).to_str())
    count = 200_000
    expected = ours.encode("x" + "\u0323" * count + "\u0301" * count)
    assert ours.encode("x" + "\u0301\u0323" * count) == expected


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


@pytest.mark.parametrize("strategy", ["longest_first", "only_first", "only_second"])
@pytest.mark.parametrize("direction", ["left", "right"])
@pytest.mark.parametrize("padding", [{}, {"length": 12}, {"pad_to_multiple_of": 8}])
@pytest.mark.parametrize("max_length", [9, 10])
def test_the_file_shapes_the_rows(strategy, direction, padding, max_length):
    theirs = reference()
    theirs.enable_truncation(max_length, strategy=strategy, direction=direction)
    theirs.enable_padding(direction=direction, pad_id=1, pad_type_id=2, **padding)
    ours = Tokenizer(theirs.to_str())
    for a, b in itertools.product(range(10), repeat=2):
        firsts, seconds = ["abcdefghi"[:a], ""], ["123456789"[:b], "x"]
        try:
            rows = theirs.encode_batch(list(zip(firsts, seconds, strict=True)))
        except Exception:  # The reference has no narrower kind.
            with pytest.raises(TokenizerError, match="row 0 does not fit"):
                ours.prepare(firsts, seconds)
            continue
        assert ours.prepare(firsts, seconds) == {
            "input_ids": [row.ids for row in rows],
            "attention_mask": [row.attention_mask for row in rows],
            "token_type_ids": [row.type_ids for row in rows],
        }


@pytest.mark.parametrize(
    ("options", "lengths"),
    [
        ({}, [8, 8]),
        ({"padding": False}, [3, 8]),
        ({"max_length": 5}, [5, 5]),
        ({"max_length": 20}, [20, 20]),
        ({"max_length": None}, [12, 12]),
        ({"max_length": 20, "padding": True}, [12, 12]),
        ({"max_length": 20, "padding": "max_length"}, [20, 20]),
    ],
)
def test_arguments_override_the_file(options, lengths):
    theirs = reference()
    theirs.enable_truncation(8)
    theirs.enable_padding(length=8, pad_id=1)
    ours = Tokenizer(theirs.to_str())
    for rows in ours.prepare(iter(["a", "b" * 10]), **options).values():
        assert list(map(len, rows)) == lengths
    assert [len(ours.encode(text)) for text in ("a", "b" * 10)] == [3, 12]


def test_rows_are_equal_even_if_the_file_has_no_padding():
    batch = Tokenizer(reference().to_str()).prepare(["", "[SEP]"])
    assert np.asarray(batch["attention_mask"]).sum(axis=1).tolist() == [2, 7]
    assert batch["input_ids"][0] == [2, 3, 1, 1, 1, 1, 1]


def test_rows_are_both_a_matrix_and_a_list():
    ours = Tokenizer(reference().to_str())
    rows, expected = ours.prepare(["a", "b", "c"])["input_ids"], ours.encode_batch(["a", "b", "c"])
    matrix = np.asarray(rows)
    assert matrix.dtype == np.int64 and not matrix.flags.owndata and matrix.tolist() == expected
    assert rows.tolist() == list(rows) == pickle.loads(pickle.dumps(rows)) == expected
    assert (rows[-1], rows[1:], len(rows)) == (expected[-1], expected[1:], 3)
    assert rows != expected[::-1]
    with pytest.raises(IndexError):
        rows[3]
    assert np.asarray(ours.prepare([])["input_ids"]).shape == (0, 0)
    assert np.asarray(ours.prepare(["a"], padding=False)["input_ids"]).tolist() == expected[:1]


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ({"texts": "abc"}, TypeError, "in a list"),
        ({"pairs": "a"}, TypeError, "in a list"),
        ({"pairs": []}, ValueError, "1 texts but 0 pairs"),
        ({"max_length": 0}, ValueError, "at least 1"),
        ({"max_length": 1}, ValueError, "the template has 2"),
        ({"padding": "max_length"}, ValueError, "needs a max_length"),
        ({"padding": "left"}, ValueError, "'left'"),
    ],
)
def test_bad_arguments_are_named(arguments, error, message):
    with pytest.raises(error, match=message):
        Tokenizer(reference().to_str()).prepare(**{"texts": ["a"]} | arguments)
