"""Ids that do not come from the model: added tokens in the text, and the template around it."""

import re
from collections.abc import Callable, Iterable
from itertools import groupby
from typing import Any, NamedTuple

from bpecompress.tokenizers import limits, unicode
from bpecompress.tokenizers.schema import Component
from bpecompress.tokenizers.stages import flatten

Items = list[bytes | int]


class AddedToken(NamedTuple):
    id: int
    content: str
    special: bool
    normalized: bool  # Whether it is looked for after the normalizer has run.
    lstrip: bool
    rstrip: bool


def read_added(parts: list[Component], vocab: dict[str, int], size: int) -> list[AddedToken]:
    """`size` is that of the model's vocabulary. Tokens that it lacks get the ids after it."""
    added: dict[str, AddedToken] = {}
    for part in parts:
        part.require("single_word", False)
        flags = (part.take(name, bool) for name in AddedToken._fields[2:])
        token = AddedToken(part.take("id", int), part.take("content", str), *flags)
        part.finish()
        if not token.content or token.content in added:
            part.invalid(f"{token.content!r} is empty or listed twice")
        if token.id != vocab.get(token.content, size):
            part.invalid(f"{token.content!r} has the id {token.id}, out of step with the vocab")
        size += token.content not in vocab
        added[token.content] = token
    return list(added.values())


def cutter(tokens: Iterable[tuple[bytes, AddedToken]]) -> Callable[[Items], Items] | None:
    """Cuts tokens out by the spelling given for each: leftmost first, and then longest."""
    by_spelling = {spelling: token for spelling, token in tokens if spelling}
    if not by_spelling:
        return None
    choices = _longest_of(sorted(by_spelling))
    pattern, spaces = re.compile(b"(" + choices + b")"), unicode.whitespace()

    def cut_one(text: bytes) -> Items:
        parts = pattern.split(text)
        for at in range(1, len(parts), 2):
            token = by_spelling[parts[at]]
            parts[at] = token.id
            if token.lstrip:
                parts[at - 1] = parts[at - 1].decode("utf-8", "replace").rstrip(spaces).encode()
            if token.rstrip:
                parts[at + 1] = parts[at + 1].decode("utf-8", "replace").lstrip(spaces).encode()
        return parts

    return lambda items: [
        part for item in items for part in ([item] if isinstance(item, int) else cut_one(item))
    ]


def _longest_of(spellings: list[bytes], forks: int = 0) -> bytes:
    """A pattern for the longest of some sorted spellings.

    It has the shape of a trie, so the time that it takes does not grow with their number.
    """
    limits.at_most(limits.MOST_FORKS, forks, "the number of forks along an added token")
    if len(spellings) == 1:
        return re.escape(spellings[0])
    first, last = spellings[0], spellings[-1]
    stem = first[: next((at for at, byte in enumerate(first) if byte != last[at]), len(first))]
    rests = groupby((spelling[len(stem) :] for spelling in spellings), lambda rest: rest[:1])
    branches = [_longest_of(list(group), forks + 1) for _, group in rests]
    # A spelling that ends here sorts first, and must be tried last.
    return re.escape(stem) + b"(?:" + b"|".join(reversed(branches)) + b")"


def read_template(component: Component | None, tokens: dict[int, str]) -> tuple[Items, Items]:
    """The ids that go before and after one text."""
    before: Items = []
    after: Items = []
    for part in flatten(component, "processors"):
        if part.type == "TemplateProcessing":
            ids = _template_ids(part)
        elif part.type in ("RobertaProcessing", "BertProcessing"):
            ids = [*part.take("cls", list)[1:], None, *part.take("sep", list)[1:]]
        elif part.type == "ByteLevel":
            ids = [None]
        else:
            part.unsupported()
        part.finish("pair", "trim_offsets", "add_prefix_space", "use_regex")
        if ids.count(None) != 1:
            part.unsupported(" that does not place the text exactly once")
        for number in ids:
            if number is not None and (type(number) is not int or number not in tokens):
                part.invalid(f"names the id {number!r:.80}, which is not in the vocab")
        text = ids.index(None)
        before, after = ids[:text] + before, after + ids[text + 1 :]
    return before, after


def _template_ids(part: Component) -> list[Any]:
    """None stands for the text."""
    named = part.take("special_tokens", dict)
    ids: list[object] = []
    for item in part.take("single", list):
        match item:
            case {"Sequence": {"id": "A"}}:
                ids.append(None)
            case {"SpecialToken": {"id": str(name)}} if name in named:
                ids += Component("special token", named[name]).take("ids", list)
            case _:
                part.invalid(f"has the item {item!r:.80}, which is neither the text nor a token")
    return ids
