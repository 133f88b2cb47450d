"""Each compiled scanner cuts text exactly as its pattern does in `regex`."""

import random

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from bpecompress.tokenizers.base._words import Words
from bpecompress.tokenizers.files import layouts
from bpecompress.tokenizers.text import scanners
from bpecompress.tokenizers.training.recipes import END_OF_WORD
from tests import texts

PATTERNS = [
    layouts.GPT2_WORDS,
    layouts.SPACED_WORDS,
    scanners.GPT4_WORDS,
    scanners.LLAMA3_WORDS,
    scanners.QWEN_WORDS,
    scanners.O200K_WORDS,
    *scanners.FROM_TIKTOKEN,
]
BITS = [
    *"'''   \n\n\r\t\x85\xa0\u3000\x1c\0sStTdMaé\u017f中1\u0663½.!\u0301🦀",
    *"/\u01c5\u02b0",
    "re",
    "VE",
    "lL",
    "123",
]
tricky = st.lists(st.sampled_from(BITS), max_size=14).map("".join)


def cut(stage, inputs):
    return [word.decode() for word in stage(Words([text.encode() for text in inputs])).items()]


def check(pattern, inputs):
    source = scanners.FROM_TIKTOKEN.get(pattern, pattern)
    scanner = scanners.for_split({"Regex": source}, "Isolated", False)
    compiled = regex.compile(pattern.replace("$", r"\Z"))
    assert cut(scanner, inputs) == [word for text in inputs for word in compiled.findall(text)]


@pytest.mark.parametrize("pattern", PATTERNS, ids=range(len(PATTERNS)))
@settings(max_examples=100)
@given(st.lists(tricky, max_size=8))
def test_tricky_text(pattern, inputs):
    check(pattern, inputs)


@pytest.mark.parametrize("pattern", PATTERNS, ids=range(len(PATTERNS)))
def test_every_short_text_and_many_scripts(pattern):
    bits = set(BITS)
    check(pattern, [a + b + c for a in bits for b in bits for c in bits])
    check(pattern, texts.SCRIPTS)


@given(tricky)
def test_words_that_end_at_spaces(text):
    scanner = scanners.for_split({"String": " "}, "MergedWithPrevious", False)
    assert cut(scanner, [text]) == regex.findall("[^ ]* |[^ ]+", text)


@pytest.mark.parametrize("pattern", PATTERNS[:2], ids=range(2))
def test_long_stretches_of_ascii(pattern):
    rng = random.Random(0)
    check(
        pattern, ["".join(rng.choices("aa1.   \n", k=5000)), "a" * 3000 + " " * 3000 + "1." * 999]
    )


@pytest.mark.parametrize("part", END_OF_WORD["normalizer"]["normalizers"], ids=range(3))
@given(tricky.filter(bool))
def test_the_replacements_of_our_end_of_word_layout(part, text):
    scanner = scanners.for_replace(part["pattern"], part["content"])
    expected = regex.sub(part["pattern"]["Regex"], part["content"], text)
    assert "".join(cut(scanner, [text])) == expected
