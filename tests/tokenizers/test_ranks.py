"""Rank files, against tiktoken."""

import base64
import itertools
import pickle
import random

import pytest
import tiktoken
import tokenizers

from bpecompress.tokenizers import Tokenizer, TokenizerError, train
from bpecompress.tokenizers.base.unicode import unspell_bytes
from bpecompress.tokenizers.text import scanners
from tests import samples, texts

_, P50K, _, CL100K = scanners.FROM_TIKTOKEN
INPUTS = [*texts.SCRIPTS, *texts.awkward(1500), samples.prose(9999).decode(), "a \n ", " " * 999]
BYTES = [bytes([value]) for value in range(256)]


def lines(ranks):
    return [f"{base64.b64encode(token).decode()} {rank}" for token, rank in ranks.items()]


def numbered(tokens):
    return {token: rank for rank, token in enumerate(dict.fromkeys(tokens))}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "ranks.tiktoken"


@pytest.fixture(scope="module")
def ranks():
    return numbered(map(unspell_bytes, train(INPUTS, vocab_size=2000).vocab))


def compare(path, ranks, pattern, special, inputs):
    path.write_text("\n".join(lines(ranks)))
    ours = Tokenizer.from_tiktoken(path, pattern, special)
    theirs = tiktoken.Encoding("", pat_str=pattern, mergeable_ranks=ranks, special_tokens=special)
    for text in [*inputs, " a".join(special)]:
        assert ours.encode(text) == theirs.encode_ordinary(text), ascii(text)
        ids = ours.encode(text, allow_special=True)
        assert ids == theirs.encode(text, allowed_special="all")
        assert ours.decode(ids, skip_special_tokens=False) == theirs.decode(ids)
    return ours


@pytest.mark.parametrize(
    "pattern", [P50K, CL100K, scanners.QWEN_WORDS, r"^..|[a-z$]+$|[^a-z]"], ids=range(4)
)
def test_the_ids_are_tiktokens_and_survive_saving(path, ranks, pattern):
    ours = compare(path, ranks, pattern, {"<|endoftext|>": 2001, "<|fim|>": 2020}, INPUTS)
    expected = ours.encode_batch(INPUTS)
    assert pickle.loads(pickle.dumps(ours)).encode_batch(INPUTS) == expected
    ours.save(path)
    theirs = tokenizers.Tokenizer.from_file(str(path))
    assert [found.ids for found in theirs.encode_batch(INPUTS[-9:])] == expected[-9:]


@pytest.mark.parametrize("seed", range(30))
def test_ranks_in_an_order_that_no_training_gives(path, seed):
    rng = random.Random(seed)
    tokens = [bytes(t) for size in range(2, 6) for t in itertools.product(b"ab", repeat=size)]
    inputs = ["".join(rng.choices("ab", k=rng.randrange(60))) for _ in range(60)]
    compare(path, numbered(BYTES + rng.sample(tokens, 30)), P50K, {}, inputs)


@pytest.mark.hub
@pytest.mark.parametrize("pattern", [P50K, CL100K], ids=["p50k", "cl100k"])
def test_gpt2s_vocabulary_with_runs_of_spaces_as_in_p50k(path, pattern):
    vocab = Tokenizer.from_pretrained("openai-community/gpt2").vocab
    special = {"<|endoftext|>": vocab["<|endoftext|>"]}
    ranks = {unspell_bytes(token): n for token, n in vocab.items() if token not in special}
    ranks |= {b" " * size: 50255 + size for size in range(2, 26)}
    compare(path, ranks, pattern, special, INPUTS)


@pytest.mark.parametrize("between", ["\r\n", "\r", " \n\n\t\n"])
def test_a_file_as_an_editor_saves_it(path, ranks, between):
    clean = compare(path, ranks, CL100K, {}, [])
    path.write_bytes(("\ufeff" + between.join([*lines(ranks), ""])).encode())
    saved = Tokenizer.from_tiktoken(path, CL100K, {})
    assert (saved.vocab, saved.merges) == (clean.vocab, clean.merges)


@pytest.mark.parametrize(
    ("content", "special", "message"),
    [
        (b"\n", {}, "has no tokens"),
        (b"YQ== 0\n\nYg==\n", {}, "line 3 is not a token"),
        (b"YQ 0", {}, "line 1 is not a token"),
        (b"YQ== 0\nYQ== 1", {}, "line 2 repeats"),
        (b"YQ== 0\nYg== 0", {}, "the same id"),
        (b"YQ== 999999999", {}, "impossible id"),
        (b"YWFh" * 400 + b" 0", {}, "over 1,024 bytes"),
        (b"YQ== 0", {"<s>": 0}, "'<s>' or its id 0 is in use"),
        ("YQ== 0".encode("utf-16"), {}, "utf-8"),
    ],
    ids=range(9),
)
def test_a_bad_file_is_refused_with_the_cause(path, content, special, message):
    path.write_bytes(content)
    with pytest.raises(TokenizerError, match=f"ranks.tiktoken: .*{message}"):
        Tokenizer.from_tiktoken(path, CL100K, special)


def test_special_tokens_may_share_an_id(path):
    path.write_text("\n".join(lines(numbered(BYTES))))
    special = {"<end>": 257, "<other>": 256, "<reserved>": 257}
    ours = pickle.loads(pickle.dumps(Tokenizer.from_tiktoken(path, P50K, special)))
    assert ours.special_tokens == special
    assert special.items() <= ours.vocab.items()
    assert ours.encode("<reserved><end><other>", allow_special=True) == [257, 257, 256]
    assert ours.decode([257], skip_special_tokens=False) == "<end>"
    ours.save(path)
    assert tokenizers.Tokenizer.from_file(str(path)).encode("<end><other>").ids == [257, 256]
