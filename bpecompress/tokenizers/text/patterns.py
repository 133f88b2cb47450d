"""The components that are driven by a pattern: `Replace` and `Split`. Few need `regex` to run."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from bpecompress.tokenizers.base import limits
from bpecompress.tokenizers.base._words import Words
from bpecompress.tokenizers.files.schema import Component
from bpecompress.tokenizers.text import scanners
from bpecompress.tokenizers.text._normalizing import Replace

Stage = Callable[[Words], Words]

# Syntax that means one thing to the reference's Oniguruma and another to `regex`.
_AMBIGUOUS = re.compile(r"\\[hHZ]|&&|\[\^?\[|\(\?[a-z]*[mx]|\{\d*,?\d*\}\+|\\.")
_BEHAVIORS = "Removed", "Isolated", "MergedWithPrevious", "MergedWithNext", "Contiguous"


@dataclass(frozen=True)
class _Rewriting:
    """A stage that writes `size` bytes in place of each match, or if `invert`, of all else."""

    stage: Stage
    pattern: Any
    size: int = 0
    invert: bool = False

    def __call__(self, words: Words) -> Words:
        return self.stage(words)

    def sources(self, word: bytes) -> list[int]:
        """For each byte that `word` becomes, the position in `word` that it came from."""
        sources: list[int] = []
        end = 0
        for part, found in _parts(self.pattern, word.decode("utf-8", "replace")):
            start, end = end, min(end + len(part.encode()), len(word))
            sources += range(start, end) if found == self.invert else [max(end - 1, 0)] * self.size
        return sources


def replace(component: Component) -> Stage:
    given, content = component.take("pattern", dict), component.take("content", str)
    pattern = _compile(component, given)
    if isinstance(literal := given.get("String"), str) and literal:
        return Replace(literal.encode(), content.encode())
    if scanner := scanners.for_replace(given, content):
        return scanner

    def rewrite(pattern: Any, text: str) -> list[str]:
        return ["".join(content if found else part for part, found in _parts(pattern, text))]

    return _Rewriting(_on_each_word(pattern, rewrite), pattern, len(content.encode()))


def split(component: Component, given: dict[str, Any], behavior: str, invert: bool) -> Stage:
    if scanner := scanners.for_split(given, behavior, invert):
        return scanner
    pattern = _compile(component, given)
    if behavior not in _BEHAVIORS:
        component.unsupported(f" with behavior = {behavior!r}")

    def cut(pattern: Any, text: str) -> list[str]:
        words: list[list[str]] = []
        last = False
        for part, found in _parts(pattern, text):
            found ^= invert
            joins = (
                (behavior == "MergedWithPrevious" and found and not last)
                or (behavior == "MergedWithNext" and last and not found)
                or (behavior == "Contiguous" and found == last)
            )
            if joins and words:
                words[-1].append(part)
            elif not (found and behavior == "Removed"):
                words.append([part])
            last = found
        return ["".join(word) for word in words]

    stage = _on_each_word(pattern, cut)
    return _Rewriting(stage, pattern, invert=invert) if behavior == "Removed" else stage


def _compile(component: Component, given: dict[str, Any]) -> Any:
    import regex

    match given:
        case {"String": str(literal)}:
            limits.at_most(limits.LONGEST_PIECE, len(literal), "the length of a String pattern")
            return regex.compile(regex.escape(literal))
        case {"Regex": str(source)}:
            limits.check_pattern(source)
            for found in _AMBIGUOUS.findall(source):
                if found[0] != "\\" or found[1] in "hHZ":
                    component.unsupported(f" with {found} in its pattern")
            try:
                return regex.compile(source, regex.MULTILINE)
            except Exception as error:  # `regex` raises several kinds for a bad pattern.
                component.invalid(f"has a bad pattern: {error}")
    component.invalid("has a pattern that is neither String nor Regex")


def _parts(pattern: Any, text: str) -> Iterator[tuple[str, bool]]:
    """All of the text, each part with whether it is a match."""
    done = None
    for found in pattern.finditer(text):
        start, end = found.span()
        if end == done:
            continue  # The reference takes no empty match right after another match.
        if start > (done or 0):
            yield text[done:start], False
        yield found[0], True
        done = end
    if (done or 0) < len(text):
        yield text[done:], False


def _on_each_word(pattern: Any, change: Callable[[Any, str], list[str]]) -> Stage:
    def stage(words: Words) -> Words:
        timed = limits.TimedPattern(pattern, words.extent[0])
        return Words(
            new
            for item in words.items()
            for new in (
                [item]
                if isinstance(item, int)
                else map(str.encode, change(timed, item.decode("utf-8", "replace")))
            )
        )

    return stage
