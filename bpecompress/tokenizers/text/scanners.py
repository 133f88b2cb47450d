"""The patterns of `Split` and `Replace` that run compiled. Any other runs through `regex`."""

from collections.abc import Callable
from functools import partial
from typing import Any

from bpecompress.tokenizers.base import unicode
from bpecompress.tokenizers.base._words import Stage
from bpecompress.tokenizers.files.layouts import GPT2_WORDS, SPACED_WORDS
from bpecompress.tokenizers.text._cutting import Strip
from bpecompress.tokenizers.text._spacing import EndWithSpace, SqueezeSpaces
from bpecompress.tokenizers.text._splitting import EndAtSpaces, Gpt4Runs, Runs


def _in_gpt4_style(number: str, last_spaces: str = "") -> str:
    return (
        rf"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{{L}}\p{{N}}]?\p{{L}}+|{number}"
        rf"| ?[^\s\p{{L}}\p{{N}}]+[\r\n]*|{last_spaces}\s*[\r\n]+|\s+(?!\S)|\s+"
    )


LLAMA3_WORDS = _in_gpt4_style(r"\p{N}{1,3}")
QWEN_WORDS = _in_gpt4_style(r"\p{N}")
GPT4_WORDS = _in_gpt4_style(r"\p{N}{1,3}", r"\s+\z|")

# Other spellings of those patterns, as tiktoken has had them. Some would mean another thing in a
# `tokenizer.json`, where `$` ends a line and `{1,3}+` is a repeat of a repeat.
FROM_TIKTOKEN = {
    r"'(?:[sdmt]|ll|ve|re)| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+": GPT2_WORDS,
    r"'(?:[sdmt]|ll|ve|re)| ?\p{L}++| ?\p{N}++| ?[^\s\p{L}\p{N}]++|\s++$|\s+(?!\S)|\s": GPT2_WORDS,
    r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}+|\p{N}{1,3}"
    r"| ?[^\s\p{L}\p{N}]++[\r\n]*|\s*[\r\n]|\s+(?!\S)|\s+": LLAMA3_WORDS,
    r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+"
    r"| ?[^\s\p{L}\p{N}]++[\r\n]*+|\s++$|\s*[\r\n]|\s+(?!\S)|\s": GPT4_WORDS,
}

_SCANNERS: dict[str, Callable[[bytes], Stage]] = {
    GPT2_WORDS: partial(Runs, by_kind=True),
    SPACED_WORDS: partial(Runs, by_kind=False),
    GPT4_WORDS: partial(Gpt4Runs, most_digits=3, joins_last_spaces=True),
    LLAMA3_WORDS: partial(Gpt4Runs, most_digits=3, joins_last_spaces=False),
    QWEN_WORDS: partial(Gpt4Runs, most_digits=1, joins_last_spaces=False),
}


def for_split(pattern: dict[str, Any], behavior: str, invert: bool) -> Stage | None:
    match pattern, behavior, invert:
        # These patterns match all of any text, so keeping only the matches is isolating them.
        case ({"Regex": str(source)}, "Isolated", _) | ({"Regex": str(source)}, "Removed", True):
            return _SCANNERS[source](unicode.kinds()) if source in _SCANNERS else None
        case {"String": " "}, "MergedWithPrevious", False:
            return EndAtSpaces()
    return None


def for_replace(pattern: dict[str, Any], content: str) -> Stage | None:
    """These three bring text into the form that our models with an end-of-word symbol take."""
    match pattern, content:
        case {"Regex": r"\A\s+"}, "":
            return Strip(unicode.kinds(), True, False)
        case {"Regex": r"\s{2,}|[^\S ]"}, " ":
            return SqueezeSpaces(unicode.kinds())
        case {"Regex": r"(?<=\S)\z"}, " ":
            return EndWithSpace(unicode.kinds())
    return None
