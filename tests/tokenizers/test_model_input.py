"""Normalizers and `prepare`, on small tokenizers built with Hugging Face's library."""

import functools
import itertools
import pickle
import random
import tempfile
import timeit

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
        ({"stride": 0}, ValueError, "needs a max_length"),
        ({"stride": -1, "max_length": 9}, ValueError, "at least 0"),
        ({"stride": 1.5, "max_length": 9}, TypeError, "integer"),
        ({"stride": 7, "max_length": 9}, ValueError, "window of 7 ids.*cannot advance"),
        ({"pairs": ["b" * 9], "stride": 5, "max_length": 9}, ValueError, "pair 0.*cannot advance"),
        ({"pairs": ["b" * 9999] * 2, "max_length": 8}, ValueError, "1 texts but 2 pairs"),
    ],
)
def test_bad_arguments_are_named(arguments, error, message):
    with pytest.raises(error, match=message):
        Tokenizer(reference().to_str()).prepare(**{"texts": ["a"]} | arguments)


@pytest.mark.parametrize("strategy", ["longest_first", "only_first", "only_second"])
@pytest.mark.parametrize("direction", ["left", "right"])
@pytest.mark.parametrize("stride", [0, 1, 2])
@pytest.mark.parametrize("max_length", [9, 10])
def test_a_stride_gives_the_windows_of_the_reference(strategy, direction, stride, max_length):
    theirs = reference()
    theirs.enable_truncation(max_length, stride=stride, strategy=strategy, direction=direction)
    theirs.enable_padding(direction=direction, pad_id=1, pad_type_id=2, length=max_length)
    ours = Tokenizer(theirs.to_str())
    long, short = ["abcdefghijkl"[:n] for n in range(13)], ["", "1", "123"]
    firsts = short if strategy == "only_second" else long
    seconds = short if strategy == "only_first" else [text.upper() for text in long]
    pairs = list(itertools.product(firsts, seconds))
    for inputs, sides in (firsts, [firsts]), (pairs, zip(*pairs, strict=True)):
        encoded = enumerate(theirs.encode_batch(inputs))
        rows = [(n, row) for n, first in encoded for row in [first, *first.overflowing]]
        assert ours.prepare(*sides, stride=stride) == {
            "input_ids": [row.ids for _, row in rows],
            "attention_mask": [row.attention_mask for _, row in rows],
            "token_type_ids": [row.type_ids for _, row in rows],
            "overflow_to_sample_mapping": [n for n, _ in rows],
        }


def test_windows_are_padded_to_the_longest():
    ours = Tokenizer(reference().to_str())
    batch = ours.prepare(["abcdef", ""], max_length=5, stride=1)
    assert list(map(ours.decode, batch["input_ids"])) == ["a b c", "c d e", "e f", ""]
    assert np.asarray(batch["attention_mask"]).sum(axis=1).tolist() == [5, 5, 4, 2]
    assert batch["overflow_to_sample_mapping"] == [0, 0, 0, 1]


@functools.cache
def trained(kind):
    options = {"end_of_word": True} if kind == "classic" else {"model": kind}
    with tempfile.TemporaryDirectory() as folder:
        train(texts.SCRIPTS, vocab_size=900, **options).save(path := f"{folder}/tokenizer.json")
        built = tokenizers.Tokenizer.from_file(path)
    built.add_tokens([tokenizers.AddedToken("<a mask>", lstrip=True)])
    return Tokenizer(built.to_str())


@pytest.mark.parametrize("kind", ["bpe", "classic", "wordpiece", "unigram"])
def test_a_long_text_is_cut_to_the_start_of_its_ids(kind):
    ours, rng = trained(kind), random.Random(0)
    runs = [unit * size for unit in " a1\n\0\u0301中" for size in (300, 600, 2500)]
    parts = [*runs, *["<a mask>"] * 9, *texts.SCRIPTS, *texts.awkward(30)]
    inputs = ["".join(rng.choices(parts, k=rng.choice([1, 30]))) for _ in range(150)]
    inputs += ["a" + " " * size + "<a mask>" + " bc" * 4000 for size in range(500, 640)]
    whole = ours.encode_batch(inputs)
    for count in 2, 9, 200:
        rows = ours.prepare(inputs, max_length=count, padding=False, threads=2)["input_ids"]
        assert rows == [ids[:count] for ids in whole]


@pytest.mark.parametrize("max_length", [8, 9])
def test_the_longer_of_two_long_texts_keeps_the_odd_id(max_length):
    ours = trained("bpe")
    inputs = ["", "so it is", *("the cat sat " * count for count in (900, 901, 5000))]
    firsts, seconds = zip(*itertools.product(inputs, repeat=2), strict=True)
    for sides in (firsts, seconds), (firsts[5:], seconds[5:]):
        windows = ours.prepare(*sides, max_length=max_length, padding=False)["input_ids"]
        for row, *pair in zip(windows, *sides, strict=True):
            first, second = ours.encode_batch(pair)
            kept = min(len(first), len(second), max_length // 2)
            if len(first) > len(second):
                assert row == first[: max_length - kept] + second[:kept]
            else:
                assert row == first[:kept] + second[: max_length - kept]


def test_a_pattern_may_look_to_the_end_of_a_long_text():
    ours = Tokenizer(reference(normalizers.Replace(Regex(r"\Aa(?=.*!)"), "b")).to_str())
    batch = ours.prepare(["a" + " cd" * 9999 + "!"], max_length=3)
    assert batch["input_ids"] == [ours.encode("b")]


@pytest.mark.parametrize("kind", ["bpe", "classic", "wordpiece", "unigram"])
def test_encoding_stops_once_the_row_is_full(kind):
    ours, text = trained(kind), "the cat sat on the mat. " * 100_000

    def seconds(call):
        return min(timeit.repeat(call, number=1, repeat=3))

    whole = seconds(lambda: ours.encode_to_array(text))
    assert seconds(lambda: ours.prepare([text], max_length=64)) < whole / 5
    assert seconds(lambda: ours.prepare(["Who sat?"], [text], max_length=63)) < whole / 5
