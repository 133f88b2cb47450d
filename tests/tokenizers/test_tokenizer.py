import base64
import json
import struct

import numpy as np
import pytest
import tokenizers
from hypothesis import given
from hypothesis import strategies as st

from bpecompress.tokenizers import Tokenizer, TokenizerError, train
from tests import samples, strategies, texts
from tests.processes import run_python

CORPUS = [samples.prose(20_000).decode(), "a" * 999, " " * 999, *texts.SCRIPTS]


@pytest.fixture(scope="module")
def bpe():
    return train(CORPUS, vocab_size=900, special_tokens=["<|endoftext|>", "<s>"])


@pytest.fixture(scope="module")
def document(bpe, tmp_path_factory):
    bpe.save(path := tmp_path_factory.mktemp("bpe") / "tokenizer.json")
    return json.loads(path.read_text("utf-8"))


def test_every_way_to_encode_agrees(bpe):
    inputs = [*texts.awkward(99), *[CORPUS[0]] * 40]
    expected = [bpe.encode(text) for text in inputs]
    assert bpe.encode_batch(iter(inputs), threads=3) == expected
    assert [bpe.vocab[token] for token in bpe.tokenize(inputs[-1])] == expected[-1]
    ids = np.asarray(bpe.encode_to_array(inputs[-1]))
    assert ids.dtype == np.uint32 and not ids.flags.owndata and ids.tolist() == expected[-1]
    assert bpe.decode(ids) == inputs[-1]


def test_special_tokens_are_text_unless_allowed(bpe):
    text = "a<|endoftext|><s>"
    assert bpe.decode(bpe.encode(text)) == text
    assert bpe.encode(text, allow_special=True)[1:] == [0, 1]
    assert bpe.decode(bpe.encode(text, allow_special=["<s>"])) == "a<|endoftext|>"
    assert bpe.encode_batch([text], allow_special=iter([])) == [bpe.encode(text)]
    assert bpe.decode([0], skip_special_tokens=False) == "<|endoftext|>"
    with pytest.raises(TokenizerError, match="'<x>' is not"):
        bpe.encode(text, allow_special=["<x>"])


@pytest.mark.parametrize("model", ["bpe", "unigram", "wordpiece"])
@pytest.mark.parametrize("text", [" " * 1_000_000 + "x", "a" * 1_000_000], ids=["spaces", "a"])
def test_a_million_of_one_character(model, text):
    tokenizer = train(CORPUS, model, 900)
    ids = tokenizer.encode(text)
    assert len(ids) == 1 if model == "wordpiece" else tokenizer.decode(ids) == text


def test_bad_arguments_are_named(bpe):
    with pytest.raises(TokenizerError, match=r"U\+D800, at 1"):
        bpe.encode("a\ud800")
    for number in 900, -1:
        with pytest.raises(TokenizerError, match=f"id {number} "):
            bpe.decode([5, number])
    with pytest.raises(TypeError, match="bytes"):
        bpe.encode(b"a")


def test_streaming_holds_back_an_incomplete_character(bpe):
    decoder = bpe.stream_decoder()
    assert [decoder.decode([number]) for number in bpe.encode("🦀")][-2:] == ["", "🦀"]
    assert decoder.decode(bpe.encode("🦀")[:1]) + decoder.flush() == "\ufffd"


@pytest.mark.parametrize("options", [{}, {"end_of_word": True}, {"model": "wordpiece"}])
def test_streaming_gives_what_decode_gives(options):
    tokenizer = train(CORPUS, vocab_size=900, special_tokens=["<s>"], **options)
    decoder = tokenizer.stream_decoder()

    @given(st.lists(st.integers(0, 899), max_size=9))
    def check(ids):
        assert "".join(decoder.decode([n]) for n in ids) + decoder.flush() == tokenizer.decode(ids)

    check()


@pytest.mark.memory
def test_the_cache_has_a_fixed_size():
    script = """
        from bpecompress.tokenizers import train
        from tests.processes import peak_megabytes
        tokenizer = train(["0123456789"])
        for start in range(0, 6_000_000, 100_000):
            text = " ".join(map(str, range(start, start + 100_000)))
            ids = tokenizer.encode_to_array(text)
            if start == 1_500_000:
                early = peak_megabytes()
        print(peak_megabytes() - early)
        assert tokenizer.decode(ids) == text
    """
    assert float(run_python(script)) < 30


def test_importing_the_package_loads_none_of_this():
    assert "tokenizers" not in run_python("import sys, bpecompress; print(*sys.modules)")


def agrees_with_the_reference(document, inputs):
    text = json.dumps(document)
    ours, theirs = Tokenizer(text), tokenizers.Tokenizer.from_str(text)
    for given_text in inputs:
        ids = theirs.encode(given_text).ids
        assert ours.encode(given_text, allow_special=True) == ids, ascii(given_text)
        assert ours.decode(ids) == theirs.decode(ids)


@pytest.mark.parametrize("invert", [False, True])
@pytest.mark.parametrize(
    "pattern", [{"String": " "}, {"Regex": r"\p{L}+|\d{1,3}|^\s"}, {"Regex": "a*"}]
)
@pytest.mark.parametrize(
    "behavior", ["Removed", "Isolated", "MergedWithPrevious", "MergedWithNext", "Contiguous"]
)
def test_split(document, behavior, pattern, invert):
    split = {"type": "Split", "pattern": pattern, "behavior": behavior, "invert": invert}
    byte_level = document["pre_tokenizer"] | {"use_regex": False, "add_prefix_space": True}
    sequence = {"type": "Sequence", "pretokenizers": [split, byte_level]}
    agrees_with_the_reference(document | {"pre_tokenizer": sequence}, texts.awkward(200))


def test_tokens_with_spaces_and_other_options(tmp_path):
    tokens = ["?", "a", " ", "\n", "a ", "a \n", "aa", "▁", "1"]
    flags = {"single_word": False, "lstrip": True, "rstrip": True, "special": False}
    model = {"type": "BPE", "unk_token": "?", "fuse_unk": True, "ignore_merges": True}
    model |= {"vocab": {t: n for n, t in enumerate(tokens)}, "merges": [["a", " "], ["a ", "\n"]]}
    metaspace = {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "never", "split": False}
    for pre_tokenizer in None, metaspace, {"type": "Digits", "individual_digits": False}:
        document = {
            "model": model,
            "pre_tokenizer": pre_tokenizer,
            "normalizer": {"type": "Replace", "pattern": {"String": "e"}, "content": "a"},
            "added_tokens": [{"id": 9, "content": "'e", "normalized": True, **flags}],
        }
        text = json.dumps(document)
        Tokenizer(text).save(tmp_path / "t.json")
        ours = Tokenizer.from_file(tmp_path / "t.json")
        assert list(ours.vocab) == [*tokens, "'e"]
        for given_text in "a \na ", "aa", "xy a  'a  11aa2", *texts.awkward(99):
            assert (
                ours.encode(given_text)
                == tokenizers.Tokenizer.from_str(text).encode(given_text).ids
            )


def test_unigram_scores_are_read_as_the_reference_reads_them():
    vocab = [["?", 0], ["-", -7.129007339477539], ["--", -9.813268661499023], ["---", -11.3]]
    document = {"model": {"type": "Unigram", "unk_id": 0, "vocab": vocab}}
    agrees_with_the_reference(document, ["-" * size + "xy" for size in range(40)])


def charsmap(trie, replacements=b""):
    blob = base64.b64encode(struct.pack("<I", len(trie)) + trie + replacements).decode()
    return {"normalizer": {"type": "Precompiled", "precompiled_charsmap": blob}}


@given(st.binary(max_size=2000), strategies.any_text)
def test_any_character_map_is_safe(document, trie, text):
    changed = document | charsmap(trie[: len(trie) // 4 * 4], "é\0x".encode())
    tokenizer = Tokenizer(json.dumps(changed))
    assert max(tokenizer.encode(text), default=0) < 900


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"normalizer": {"type": "Nmt"}}, "normalizer 'Nmt' is not supported"),
        ({"pre_tokenizer": {"type": "Sequence", "pretokenizers": [{"type": "Foo"}]}}, "'Foo'"),
        ({"post_processor": {"type": "Foo"}}, "'Foo'"),
        ({"decoder": {"type": "CTC"}}, "'CTC'"),
        ({"truncation": {"max_length": 8, "strategy": "Middle"}}, "truncation"),
        ({"padding": {}}, "padding"),
        ({"version": "3.0"}, "version"),
        ({"novelty": 1}, "novelty"),
        ({"model": {"type": "WordLevel"}}, "'WordLevel'"),
        ({"model": {"vocab": {}, "merges": [], "dropout": 0.1}}, "dropout"),
        (
            {"model": {"vocab": {}, "merges": [], "end_of_word_suffix": "</w>"}},
            "end_of_word_suffix",
        ),
        ({"model": {"vocab": {"a": 0}, "merges": ["a a"]}}, "'aa'"),
        ({"model": {"vocab": {"a": 1 << 40}, "merges": []}}, "impossible id"),
        ({"model": {"vocab": [["a", 0]], "unk_id": 7}, "added_tokens": []}, "id 7"),
        ({"model": {"vocab": {"\ud800": 0}, "merges": []}}, "surrogate"),
        ({"model": None}, "lacks model"),
        (charsmap(b"abc"), "does not fit"),
    ],
)
def test_what_is_not_understood_is_refused_by_name(document, change, message):
    with pytest.raises(TokenizerError, match=message):
        Tokenizer(json.dumps(document | change))


def test_files_as_users_save_them(bpe, document, tmp_path):
    path = tmp_path / "tokenizer.json"
    path.write_text(json.dumps(document, indent=1), "utf-8-sig", newline="\r\n")
    assert Tokenizer.from_file(path).vocab == bpe.vocab
    path.write_text("{", "utf-16")
    with pytest.raises(TokenizerError, match=r"tokenizer\.json"):
        Tokenizer.from_file(path)
