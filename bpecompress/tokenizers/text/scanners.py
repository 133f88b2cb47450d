"""The patterns of `Split` and `Replace` that run compiled. Any other runs through `regex`."""

from collections.abc import Callable
from typing import Any

from bpecompress.tokenizers.base import unicode
from bpecompress.tokenizers.base._words import Stage
from bpecompress.tokenizers.files.layouts import GPT2_WORDS, SPACED_WORDS
from bpecompress.tokenizers.text._cutting import Strip
from bpecompress.tokenizers.text._spacing import EndWithSpace, SqueezeSpaces
from bpecompress.tokenizers.text._splitting import EndAtSpaces, Gpt4Runs, O200kRuns, Runs

_CONTRACTION = "(?i:'s|'t|'re|'ve|'m|'ll|'d)"
_LEAD = r"[^\r\n\p{L}\p{N}]?"


def _in_gpt4_style(number: str, last_spaces: str = "") -> str:
    return (
        rf"{_CONTRACTION}|{_LEAD}\p{{L}}+|{number}"
        rf"| ?[^\s\p{{L}}\p{{N}}]+[\r\n]*|{last_spaces}\s*[\r\n]+|\s+(?!\S)|\s+"
    )


LLAMA3_WORDS = _in_gpt4_style(r"\p{N}{1,3}")
QWEN_WORDS = _in_gpt4_style(r"\p{N}")
GPT4_WORDS = _in_gpt4_style(r"\p{N}{1,3}", r"\s+\z|")
_UPPER, _LOWER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]", r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
O200K_WORDS = (
    rf"{_LEAD}{_UPPER}*{_LOWER}+{_CONTRACTION}?|{_LEAD}{_UPPER}+{_LOWER}*{_CONTRACTION}?"
    r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)

NAMED = {"gpt2": GPT2_WORDS, "gpt4": GPT4_WORDS, "llama3": LLAMA3_WORDS, "o200k": O200K_WORDS}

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

_SCANNERS: dict[str, Callable[[], Stage]] = {
    GPT2_WORDS: lambda: Runs(unicode.kinds(), by_kind=True),
    SPACED_WORDS: lambda: Runs(unicode.kinds(), by_kind=False),
    GPT4_WORDS: lambda: Gpt4Runs(unicode.kinds(), most_digits=3, joins_last_spaces=True),
    LLAMA3_WORDS: lambda: Gpt4Runs(unicode.kinds(), most_digits=3, joins_last_spaces=False),
    QWEN_WORDS: lambda: Gpt4Runs(unicode.kinds(), most_digits=1, joins_last_spaces=False),
    O200K_WORDS: lambda: O200kRuns(unicode.cases()),
}


def compiled_spelling(pattern: str) -> str | None:
    """The expression to save, if `pattern` is the name or a spelling of one that runs compiled."""
    return pattern if pattern in _SCANNERS else (NAMED | FROM_TIKTOKEN).get(pattern)


def for_split(pattern: dict[str, Any], behavior: str, invert: bool) -> Stage | None:
    match pattern, behavior, invert:
        # These patterns match all of any text, so keeping only the matches is isolating them.
        case ({"Regex": str(source)}, "Isolated", _) | ({"Regex": str(source)}, "Removed", True):
            return _SCANNERS[source]() if source in _SCANNERS else None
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
