"""A small file cannot ask for much time or memory."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bpecompress.tokenizers import Tokenizer, TokenizerError
from bpecompress.tokenizers.base import limits

MODEL = {"type": "Unigram", "unk_id": 0, "vocab": [["?", 0], ["a", -1]]}


def load(**parts):
    return Tokenizer(json.dumps({"model": MODEL} | parts))


def normalizers(*parts):
    return {"normalizer": {"type": "Sequence", "normalizers": parts}}


def replace(content, **pattern):
    return {"type": "Replace", "pattern": pattern or {"String": "a"}, "content": content}


def pattern(source):
    return normalizers(replace("", Regex=source))


def template(form):
    text = [{"Sequence": {"id": name, "type_id": 0}} for name in "AB"]
    forms = {"single": text[:1], "pair": text}
    forms[form] += [{"SpecialToken": {"id": "x", "type_id": 0}}] * 20
    named = {"x": {"id": "x", "ids": [1] * 20, "tokens": []}}
    return {"post_processor": {"type": "TemplateProcessing", "special_tokens": named, **forms}}


def added(contents):
    flags = dict.fromkeys(("special", "normalized", "lstrip", "rstrip"), False)
    tokens = [{"id": 2 + at, "content": token, **flags} for at, token in enumerate(contents)]
    return {"added_tokens": tokens}


EXCESSES = {
    "stages": normalizers(*[replace("a")] * 65),
    "stages in the decoder": {"decoder": {"type": "Sequence", "decoders": [{"type": "Fuse"}] * 65}},
    "content": normalizers(replace("a" * 65)),
    "prepend": normalizers({"type": "Prepend", "prepend": "a" * 65}),
    "possible growth": normalizers(*[replace("aa")] * 11),
    "growth in the decoder": {"decoder": replace("a" * 17)},
    "grows the text": normalizers(replace("a" * 60)),
    "template": template("single"),
    "ids in the template": template("pair"),
    "padding": {"padding": {"strategy": {"Fixed": 1 << 30}}},
    "length of the padding": {"padding": {"pad_to_multiple_of": 1 << 30}},
    "length of a token": {"model": MODEL | {"vocab": [["a" * 1025, -1]]}},
    "a token": added(["b" * 1025]),
    "length of a pattern": pattern("a" * 10_001),
    "String pattern": normalizers(replace("", String="a" * 1025)),
    "repeats": pattern("((a{1000}){1000}){1000}"),
    "repeats written out": pattern("(" * 30 + "a" + ")+" * 30),
    "recursive": pattern("(?R)"),
}


@pytest.mark.parametrize("message", EXCESSES)
def test_an_excess_is_refused_by_name(message):
    with pytest.raises(TokenizerError, match=message):
        load(**EXCESSES[message]).encode("a" * 100)


def test_a_pattern_that_backtracks_is_stopped(monkeypatch):
    monkeypatch.setattr(limits, "PATTERN_SECONDS", 0.05)
    with pytest.raises(TokenizerError, match="time limit"):
        load(**pattern("(a|aa)+$")).encode("a" * 60 + "b")


def test_much_is_still_allowed():
    parts = normalizers(replace("a" * 30), *[replace("a")] * 60)
    parts |= added("b" * size for size in range(1, 200))
    assert load(**parts).encode("a" * 99 + "b" * 150) == [1] * 2970 + [151]


@given(st.lists(st.text("bc.|", min_size=1, max_size=4), unique=True), st.text("bc.|", max_size=30))
def test_added_tokens_are_cut_leftmost_and_longest(contents, text):
    expected, rest = [], text
    while rest:
        token = max(filter(rest.startswith, contents), key=len, default="")
        expected += [token] * bool(token)
        rest = rest[len(token) or 1 :]
    assert [token for token in load(**added(contents)).tokenize(text) if token != "?"] == expected
