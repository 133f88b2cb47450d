"""`bpe-tokenizer pack`, and the files that it and training read."""

import gzip
import json
import lzma
import os
from functools import cache, partial
from pathlib import Path

import numpy as np
import pytest

import bpecompress as bpe
from bpecompress.tokenizers import Tokenizer, TokenizerError, train
from tests import samples
from tests.platforms import needs_posix
from tests.processes import run

command = partial(run, "bpe-tokenizer")
PROSE = samples.prose(9000).decode()
TEXTS = ["the rain", "", "é <s> 🦀\r\n\u2028", PROSE]
COMPRESSORS = {"": bytes, ".bpe": bpe.compress, ".gz": gzip.compress, ".xz": lzma.compress}
TEMPLATE = {"type": "BertProcessing", "cls": ["<s>", 0], "sep": ["</s>", 1]}
# With these, all of a text is one word, and its start is marked.
UNSPLIT = {
    "normalizer": {"type": "Prepend", "prepend": " "},
    "pre_tokenizer": {"type": "ByteLevel", "add_prefix_space": False, "use_regex": False},
}


@cache
def trained(**options):
    return train([PROSE], vocab_size=400, special_tokens=["<s>", "</s>"], **options)


@pytest.fixture(autouse=True)
def saved(here):
    trained().save("t.json")


def changed(**components):
    document = json.loads(Path("t.json").read_bytes()) | components
    Path("t.json").write_text(json.dumps(document))
    return Tokenizer.from_file("t.json")


def lines(texts, field="text", end="\n"):
    return "".join(json.dumps({field: text}, ensure_ascii=False) + end for text in texts).encode()


def pack(*arguments, **options):
    command("pack", "t.json", "-fo", "out.npy", *arguments, **options)
    return np.load("out.npy")


def joined(tokenizer, texts, separator=(), **options):
    return [n for text in texts for n in [*tokenizer.encode(text, **options), *separator]]


def test_every_kind_of_file_as_users_save_it():
    untidy = {
        "a.txt": PROSE.replace("\n", "\r\n").encode("utf-8-sig"),
        "a.jsonl": b"\xef\xbb\xbf" + lines(TEXTS, end="\r\n \r\n").rstrip(),
    }
    names = []
    for suffix, compress in COMPRESSORS.items():
        for name, content in untidy.items():
            names.append(name + suffix)
            Path(names[-1]).write_bytes(compress(content))
    texts = [PROSE, *TEXTS] * len(COMPRESSORS)
    ids = pack(*names, "--separator", "<s>")
    assert ids.tolist() == joined(trained(), texts, [0])
    assert np.count_nonzero(ids == 0) == len(texts)
    assert train(map(Path, names)).merges == train(texts).merges


def test_the_template_and_special_tokens_follow_encode():
    tokenizer, given = changed(post_processor=TEMPLATE), lines(TEXTS, "body")
    assert pack("--field", "body", input=given).tolist() == joined(tokenizer, TEXTS)
    ids = pack("--field", "body", "--no-template", "--allow-special", input=given)
    assert ids.tolist() == joined(tokenizer, TEXTS, add_special_tokens=False, allow_special=True)


def test_options_say_what_a_name_does_not():
    Path("a.json").write_bytes(lines(TEXTS))
    assert pack("a.json", "--format", "text").tolist() == trained().encode(lines(TEXTS).decode())
    assert pack("--format", "jsonl").shape == (0,)
    command("train", "-o", "u.json", "--field", "body", input=lines(TEXTS, "body"))
    assert Tokenizer.from_file("u.json").merges == train(TEXTS).merges


@pytest.mark.parametrize(
    ("options", "components", "threads"),
    [
        ({}, {"post_processor": TEMPLATE}, "3"),
        ({}, UNSPLIT, "2"),
        ({"model": "unigram"}, {}, "1"),
        ({"model": "wordpiece"}, {}, "0"),
        ({"end_of_word": True}, {}, "2"),
    ],
)
def test_long_documents_have_the_ids_of_the_whole(options, components, threads):
    trained(**options).save("t.json")
    tokenizer = changed(**components)
    text = (PROSE + "it's é  \n\n🦀 ") * 125
    texts = ["a", text[:600_000], *["the end"] * 5000, "-" * 270_000]
    Path("long").write_bytes(text.encode())
    Path("a.jsonl").write_bytes(lines(texts))
    ids = pack("long", "a.jsonl", "--separator", "</s>", "-T", threads)
    assert np.array_equal(ids, joined(tokenizer, [text, *texts], [1]))


def test_no_cut_falls_inside_a_token():
    flags = dict.fromkeys(["single_word", "lstrip", "rstrip", "normalized", "special"], False)
    token = {"id": len(trained().vocab), "content": "a b c d", **flags}
    tokenizer, text = changed(added_tokens=[token]), "a b c d" * 50_000 + PROSE * 3
    assert np.array_equal(pack(input=text.encode()), tokenizer.encode(text))


@pytest.mark.parametrize(("size", "kind"), [(256, "u1"), (257, "u2"), (65536, "u2"), (65537, "u4")])
def test_the_type_is_the_narrowest(size, kind):
    model = {"type": "BPE", "vocab": {chr(0x10000 + n): n for n in range(size)}, "merges": []}
    changed(model=model, added_tokens=[], pre_tokenizer=None, decoder=None)
    last = chr(0x10000 + size - 1)
    ids = pack("--separator", last, input=f"{last}\U00010001".encode())
    assert ids.dtype == kind and ids.tolist() == [size - 1, 1, size - 1]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b'{"text": "a', "not JSON Lines"),
        (b'["text"]', "not JSON Lines"),
        (b'{"body": "a"}', r"no field 'text' among \['body'\]"),
        (b'{"text": null}', "the field 'text' is not a string"),
        (b'{"text": "\xe9"}', "not UTF-8"),
        (b'{"text": "\\ud800"}', "the text has a lone surrogate"),
        pytest.param(b"[" * 1_000_000, "cannot read its JSON", id="deep"),
    ],
)
def test_a_bad_line_is_named(line, message):
    Path("a.jsonl").write_bytes(lines(["a"]) + b"\n" + line)
    with pytest.raises(TokenizerError, match=f"^a.jsonl: line 3: {message}"):
        train(Path("a.jsonl"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a.jsonl -o old", "use -f"),
        ("a.jsonl -fo a.jsonl", "also an input"),
        ("- -fo a.jsonl", "also an input"),
        ("a.jsonl -fo t.json", "also an input"),
        ("a.jsonl -o -", "cannot go to a pipe"),
        ("a.jsonl -fo old --separator <eos>", "'<eos>' is not a token"),
        ("a.jsonl -fo old --field body", "a.jsonl: line 1: no field 'body'"),
        ("a.jsonl -fo old", "a.jsonl: line 2: this tokenizer has no token for"),
        ("cut.gz -fo old", "cut.gz: its gzip data is cut short"),
    ],
)
def test_a_failure_takes_one_line_and_changes_no_file(arguments, message):
    changed(model={"type": "BPE", "vocab": {"a": 0}, "merges": []}, added_tokens=[])
    Path("a.jsonl").write_bytes(lines(["a", "b"]))
    Path("cut.gz").write_bytes(gzip.compress(b"a")[:-1])
    Path("old").write_bytes(b"old")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    with open("a.jsonl") as stdin:
        done = command("pack", "t.json", *arguments.split(), stdin=stdin, status=1)
    [line] = done.stderr.splitlines()
    assert message in line
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


@needs_posix("modes")
def test_the_array_is_as_private_as_its_sources():
    Path("secret").touch(0o600)
    pack("secret")
    assert os.stat("out.npy").st_mode & 0o077 == 0
