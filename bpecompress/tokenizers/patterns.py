"""The components that are driven by a pattern: `Replace` and `Split`. They run in Python."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from bpecompress.tokenizers import limits, scanners
from bpecompress.tokenizers._words import Words
from bpecompress.tokenizers.schema import Component

Stage = Callable[[Words], Words]

# Syntax that means one thing to the reference's Oniguruma and another to `regex`.
_AMBIGUOUS = re.compile(r"\\[hHZ]|&&|\[\^?\[|\(\?[a-z]*[mx]|\{\d*,?\d*\}\+|\\.")
_BEHAVIORS = "Removed", "Isolated", "MergedWithPrevious", "MergedWithNext", "Contiguous"


def replace(component: Component) -> Stage:
    pattern = _compile(component, component.take("pattern", dict))
    content = component.take("content", str)

    def rewrite(pattern: Any, text: str) -> list[str]:
        return ["".join(content if found else part for part, found in _parts(pattern, text))]

    return _on_each_word(pattern, rewrite)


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

    return _on_each_word(pattern, cut)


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
