"""`train(pattern=...)`, against `regex`, tiktoken and both releases of `tokenizers`."""

import base64
import itertools
import json
import pickle
import random

import pytest
import regex
import tiktoken
import tokenizers
from hypothesis import given, settings
from hypothesis import strategies as st
from tiktoken_ext import openai_public

from bpecompress.tokenizers import Tokenizer, train
from bpecompress.tokenizers.base.unicode import unspell_bytes
from tests import release_1, texts
from tests.tokenizers.test_scanners import BITS, tricky

NAMES = ["gpt2", "gpt4", "llama3", "o200k"]
EXPRESSIONS = [
    r"\p{L}+",
    r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}+|\p{N}{1,2}+| ?[^\s\p{L}\p{N}]++|\s+(?!\S)",
    r"\w+|\W{2}?",
    r"\b[^\w\s]+|\B\d{,2}\S",
    r"(?i)ss|st|[^a-z\xe9]{2,3}?",
    r"^..|[a-z]+$|\s+$",
    r"(?P<first>\A\pL+)|(?<=\s|a\.)\p{Han}+|(.\Z)",
    r"[]\-&^.]+|[\x85\u3000-\U0001f980]{2,}|\{|\t\n",
]
_rng = random.Random(0)
INPUTS = [
    *texts.SCRIPTS,
    *("".join(_rng.choices([*BITS, *"ßﬆİ²_\u200d]-&^{"], k=12)) for _ in range(300)),
]


def document(tokenizer, tmp_path):
    tokenizer.save(path := tmp_path / "tokenizer.json")
    return path.read_text("utf-8")


def words(pattern, inputs):
    """With room for every merge, each word of the corpus becomes a token."""
    tokenizer = train(inputs, vocab_size=100_000, pattern=pattern, progress=False)
    return tokenizer, [[tokenizer.decode([n]) for n in tokenizer.encode(text)] for text in inputs]


@pytest.mark.parametrize("pattern", NAMES + EXPRESSIONS)
def test_both_references_give_the_same_ids(pattern, tmp_path):
    ours, cut = words(pattern, INPUTS)
    assert list(map("".join, cut)) == INPUTS
    expected, saved = ours.encode_batch(INPUTS), document(ours, tmp_path)
    theirs = tokenizers.Tokenizer.from_str(saved)
    assert [encoding.ids for encoding in theirs.encode_batch(INPUTS)] == expected
    saved_again, ids = release_1.save_and_encode(saved, INPUTS)
    assert ids == expected == Tokenizer(saved_again).encode_batch(INPUTS)


@pytest.mark.parametrize("pattern", EXPRESSIONS, ids=range(len(EXPRESSIONS)))
def test_an_expression_means_what_it_does_in_regex(pattern):
    inputs = INPUTS[len(texts.SCRIPTS) :]
    for text, cut in zip(inputs, words(pattern, inputs)[1], strict=True):
        ends = sorted({0, len(text)}.union(*(m.span() for m in regex.finditer(pattern, text))))
        assert cut == [text[start:end] for start, end in itertools.pairwise(ends)]


@pytest.fixture(scope="module")
def published():
    """tiktoken's own spellings of the patterns, without the download of the ranks."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(openai_public, "load_tiktoken_bpe", lambda *_, **__: {})
        makers = {"gpt2": "r50k_base", "gpt4": "cl100k_base", "o200k": "o200k_base"}
        return {name: getattr(openai_public, maker)()["pat_str"] for name, maker in makers.items()}


@pytest.mark.parametrize("name", ["gpt2", "gpt4", "o200k"])
def test_tiktokens_spelling_is_the_named_pattern(name, published):
    spelled, named = (train(INPUTS, pattern=pattern) for pattern in (published[name], name))
    assert pickle.dumps(spelled) == pickle.dumps(named)


@pytest.mark.parametrize("name", ["gpt4", "o200k"])
def test_a_rank_file_runs_compiled_and_gives_tiktokens_ids(name, published, tmp_path, monkeypatch):
    ranks = {
        unspell_bytes(token): n for token, n in train(INPUTS, pattern=r"[\s\S]+").vocab.items()
    }
    lines = (f"{base64.b64encode(token).decode()} {rank}\n" for token, rank in ranks.items())
    (path := tmp_path / "ranks.tiktoken").write_text("".join(lines))
    theirs = tiktoken.Encoding(
        name, pat_str=published[name], mergeable_ranks=ranks, special_tokens={}
    )
    monkeypatch.delattr(regex, "compile")
    ours = Tokenizer(document(Tokenizer.from_tiktoken(path, published[name], {}), tmp_path))

    @settings(max_examples=50)
    @given(st.lists(tricky, max_size=8))
    def agree(inputs):
        assert ours.encode_batch(inputs) == list(map(theirs.encode_ordinary, inputs))

    agree()


def test_o200k_cuts_at_capitals_and_keeps_contractions():
    _, [cut] = words("o200k", ["getHTTPReply isn't 12345"])
    assert cut == ["get", "HTTPReply", " isn't", " ", "123", "45"]


def test_the_default_needs_no_split(tmp_path):
    assert json.loads(document(train([]), tmp_path))["pre_tokenizer"]["type"] == "ByteLevel"


@pytest.mark.parametrize(
    ("patterns", "message"),
    [
        (["gpt-4", "GPT2", "cl100k_base", "llama3.1"], "must be one of"),
        (["(a", "[a", r"\p{Nope}", "a\ud800+", r"\ud800"], "not a valid"),
        (["", "a*", "a|", r"\b", "(?=a)"], "empty text"),
        (["[[:alpha:]]", r"[\w&&\d]", "[a-c--b]"], "sets"),
        ([r"(?i:\p{Lu})", r"\p{Emoji}"], "a property"),
        ([r"(a)\1", r"\X", r"[\W]", "(?s:.)", "a(?i)b", "(?<=a+)b", "(a*)+b", "a{e<2}"], "reader"),
        (["(a(?R))"], "recursive"),
    ],
)
def test_a_bad_pattern_is_refused_before_any_text_is_read(patterns, message):
    for pattern in patterns:
        with pytest.raises(ValueError, match=message):
            train(map(pytest.fail, ["the corpus was read"]), pattern=pattern)


@pytest.mark.parametrize(
    "options", [{"model": "unigram"}, {"model": "wordpiece"}, {"end_of_word": True}]
)
def test_other_models_take_no_pattern(options):
    with pytest.raises(ValueError, match="byte-level BPE"):
        train([], pattern="gpt4", **options)


def test_a_pattern_is_a_string():
    with pytest.raises(TypeError, match="must be a str"):
        train([], pattern=regex.compile("a+"))


def test_reading_in_pieces_keeps_a_line_break_with_its_punctuation():
    counts = []
    text = "a >\n" * 300_000
    train([text], pattern="llama3", on_merge=lambda merge: counts.append(merge.best_pairs[0][2]))
    assert counts == [300_000, 300_000]
