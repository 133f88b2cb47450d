import functools
import itertools
import math
import pickle
import signal
from collections import Counter
from pathlib import Path

import pytest
import tokenizers
from hypothesis import given
from hypothesis import strategies as st

import bpecompress as bpe
from bpecompress.tokenizers import Tokenizer, TokenizerError, train
from tests import samples, strategies, texts

CORPUS = [
    samples.prose(60_000).decode(),
    *texts.SCRIPTS * 3,
    *texts.awkward(300),
    "<s> <0x41> " * 99,
]
KINDS = {
    "bpe": {},
    "classic": {"end_of_word": True},
    "unigram": {"model": "unigram"},
    "wordpiece": {"model": "wordpiece"},
    "ratio": {"model": "wordpiece", "score": "ratio", "lowercase": True},
    "frequency": {"model": "wordpiece", "score": "frequency"},
}


def train_kind(kind, corpus=CORPUS):
    return train(corpus, vocab_size=1500, special_tokens=["<s>", "</s>"], **KINDS[kind])


trained = functools.cache(train_kind)


@pytest.mark.parametrize("kind", KINDS)
def test_it_loads_again_here_and_in_the_reference(kind, tmp_path):
    ours = trained(kind)
    assert len(ours.vocab) == 1500
    ours.save(path := tmp_path / "tokenizer.json")
    inputs = [*texts.SCRIPTS, *texts.awkward(2000), samples.prose(9000, 1).decode()]
    expected = ours.encode_batch(inputs, allow_special=True)
    theirs = tokenizers.Tokenizer.from_file(str(path))
    assert [encoding.ids for encoding in theirs.encode_batch(inputs)] == expected
    assert theirs.decode_batch(expected) == list(map(ours.decode, expected))
    for copy in Tokenizer.from_file(path), pickle.loads(pickle.dumps(ours)):
        assert copy.encode_batch(inputs, allow_special=True) == expected
        assert (copy.vocab, copy.merges) == (ours.vocab, ours.merges)


@pytest.mark.parametrize("kind", KINDS)
def test_training_twice_gives_the_same_file(kind):
    assert pickle.dumps(train_kind(kind, iter(CORPUS))) == pickle.dumps(trained(kind))


@pytest.mark.parametrize("kind", ["bpe", "unigram"])
@given(strategies.any_text)
def test_any_text_comes_back(kind, text):
    assert trained(kind).decode(trained(kind).encode(text)) == text


@given(strategies.any_text)
def test_classic_bpe_changes_only_whitespace(text):
    assert trained("classic").decode(trained("classic").encode(text)).split() == text.split()


@pytest.mark.parametrize("kind", ["bpe", "unigram", "wordpiece"])
def test_it_learns_the_corpus(kind):
    text = CORPUS[0]
    assert len(trained(kind).encode(text)) < 1.8 * len(text.split())


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("corpus", [[], [""], ["a"], ["ab ab"], ["a" * 100_000]], ids=len)
def test_it_stops_when_the_corpus_runs_out(kind, corpus):
    tokenizer = train_kind(kind, corpus)
    assert len(tokenizer.vocab) < 400
    assert tokenizer.encode("ab")


def test_the_textbook_example():
    merges = []
    train(["low low lowest newer new"], end_of_word=True, on_merge=merges.append)
    assert merges[0].best_pairs[:3] == [("l", "o", 3, 3), ("o", "w", 3, 3), ("w", " ", 3, 3)]
    assert [merge.token for merge in merges[:2]] == ["lo", "low"]


SCORES = {
    "frequency": lambda ab, a, b, total: ab,
    "ratio": lambda ab, a, b, total: ab / (a * b),
    "likelihood": lambda ab, a, b, total: ab * math.log(ab * total / (a * b)),
}


@pytest.mark.parametrize("score", SCORES)
@given(st.one_of(st.just("bc a aaa"), st.text("aab c", max_size=60)))
def test_each_merge_is_what_a_recount_would_choose(score, text):
    merges = []
    train([text], "wordpiece", score=score, on_merge=merges.append)
    words = [f" {word[0]} " + "".join(f" ##{c} " for c in word[1:]) for word in text.split()]
    for merge in [*merges, None]:
        pairs = Counter(pair for word in words for pair in itertools.pairwise(word.split()))
        assert bool(pairs) == bool(merge)
        if merge:
            symbols = Counter("".join(words).split())
            scores = {
                (a, b): SCORES[score](count, symbols[a], symbols[b], symbols.total())
                for (a, b), count in pairs.items()
            }
            best = sorted(pairs, key=lambda pair: (-scores[pair], pair))[:5]
            assert [shown[:3] for shown in merge.best_pairs] == [(*p, pairs[p]) for p in best]
            words = [w.replace(f" {merge.left}  {merge.right} ", f" {merge.token} ") for w in words]


@pytest.mark.parametrize("kind", ["bpe", "unigram"])
def test_a_file_with_a_bom_and_crlf_trains_the_same(kind, tmp_path):
    text = samples.prose(2_200_000).decode()
    (path := tmp_path / "corpus").write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert pickle.dumps(train_kind(kind, [path])) == pickle.dumps(train_kind(kind, [text]))


@pytest.mark.parametrize("offset", [0, 7, (1 << 20) - 1, 1_500_000])
def test_a_file_that_is_not_utf8(offset, tmp_path):
    (path := tmp_path / "corpus").write_bytes(b"a" * offset + b"\xe9 and more")
    with pytest.raises(TokenizerError, match=f"corpus: not UTF-8.* at byte {offset}$"):
        train(path)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"model": "gpt"}, "model must be"),
        ({"vocab_size": 255}, "at least 256"),
        ({"model": "wordpiece", "vocab_size": 2}, "at least 4"),
        ({"score": "ratio"}, "wordpiece"),
        ({"special_tokens": ["a"]}, "base token"),
        ({"special_tokens": ["<s>", "<s>"]}, "twice"),
        ({"special_tokens": ["Ġa"]}, "other bytes"),
    ],
)
def test_wrong_options(options, message):
    with pytest.raises(ValueError, match=message):
        train(["ab"], **options)


def test_a_bare_string_is_refused():
    with pytest.raises(TypeError, match="Path"):
        train("corpus.txt")


def test_file_names_as_strings_are_refused(here):
    for name in "a.txt", "b.txt":
        Path(name).write_text("a.txt")
    for corpus in ["a.txt"], iter(["a.txt", "b.txt"]), [Path("b.txt"), "a.txt"]:
        with pytest.raises(TokenizerError, match=r"pass pathlib.Path\('a.txt'\)"):
            train(corpus)
    for corpus in ["a.txt", "and text"], [Path("b.txt")]:
        assert "txt" in train(corpus).vocab


def test_a_compressed_file_trains_the_same(tmp_path):
    text = CORPUS[0]
    packed = bpe.compress(text.replace("\n", "\r\n").encode("utf-8-sig"))
    (path := tmp_path / "corpus.bpe").write_bytes(packed)
    assert train(path).merges == train([text]).merges
    path.write_bytes(packed[:-20])
    with pytest.raises(TokenizerError, match=r"corpus\.bpe: "):
        train(path)


def test_a_long_string_trains_as_its_words_do():
    words = [" " + word for word in samples.prose(1_200_000).decode().split()]
    assert train(["".join(words)]).merges == train(words).merges


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer of processor time")
@pytest.mark.parametrize("model", ["bpe", "unigram", "wordpiece"])
def test_a_signal_ends_training(model):
    def interrupt(*_):
        raise KeyboardInterrupt

    def corpus():
        yield samples.noise(400_000).hex(" ", 8)
        signal.setitimer(signal.ITIMER_PROF, 0.005)

    before = signal.signal(signal.SIGPROF, interrupt)
    try:
        with pytest.raises(KeyboardInterrupt):
            train(corpus(), model)
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, before)


def test_a_set_of_special_tokens_is_put_in_order():
    names = [f"<{letter}>" for letter in "abcdefgh"]
    assert list(train([], special_tokens=set(names)).special_tokens) == names


def test_unigram_learns_a_character_seen_once():
    assert len(train(["ab ab 龘"], "unigram").encode("龘")) == 1
