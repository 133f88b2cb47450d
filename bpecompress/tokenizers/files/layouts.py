"""Rewrites the other ways to spell a tokenizer as the one that the rest of the package reads.

That one is format "1.0", in which a `ByteLevel` pre-tokenizer marks a byte-level model.
"""

import re
from typing import Any

from bpecompress.tokenizers.base import limits, unicode
from bpecompress.tokenizers.files.schema import Component, Json, objects_in, parse

GPT2_WORDS = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"
# Trained Unigram models cut text into these words.
SPACED_WORDS = r" ?\S+|\s+(?!\S)|\s+"
_PATTERN_HOLDERS = "normalizer", "pre_tokenizer", "decoder"


def read(text: str) -> Component:
    """The document in the text of a `tokenizer.json`, which is within the limits."""
    document = parse(text)
    if document.get("version") == "2.0":
        document = _from_format_2(document)
    if document.get("normalizer") == {"type": "ByteLevel"}:
        document = _spelling_bytes_last(document)
    limits.check(document)
    return Component("tokenizer", document)


def sequence(members: str, *parts: Json) -> Json:
    return {"type": "Sequence", members: list(parts)}


def split(pattern: Json, behavior: str = "Isolated") -> Json:
    return {"type": "Split", "pattern": pattern, "behavior": behavior, "invert": False}


def byte_level(*, use_regex: bool, add_prefix_space: bool = False) -> Json:
    return {
        "type": "ByteLevel",
        "add_prefix_space": add_prefix_space,
        "trim_offsets": False,
        "use_regex": use_regex,
    }


def added_token(number: int, content: str, special: bool = True) -> Json:
    """As in `tokenizers`, an ordinary token is looked for after the normalizer has run."""
    flags = {"single_word": False, "lstrip": False, "rstrip": False, "normalized": not special}
    return {"id": number, "content": content, **flags, "special": special}


def spaced_words_in_spelled_bytes() -> Json:
    """The Split that finds SPACED_WORDS in what the `ByteLevel` normalizer has written."""
    spaces = "|".join(unicode.spell_bytes(space.encode()) for space in unicode.whitespace())
    space = f"(?:{spaces})"
    other = f"(?:(?!{space}).)"
    return split({"Regex": f"Ġ?{other}+|{space}+(?!{other})|{space}+"})


def _spelling_bytes_last(document: Json) -> Json:
    """Trained Unigram files spell bytes and then cut, since `tokenizers` 1.0 takes no other order.

    Cutting first gives the same words, and saves the spelling.
    """
    if document.get("pre_tokenizer") != spaced_words_in_spelled_bytes():
        return document
    stages = split({"Regex": SPACED_WORDS}), byte_level(use_regex=False)
    return document | {"normalizer": None, "pre_tokenizer": sequence("pretokenizers", *stages)}


def _from_format_2(document: Json) -> Json:
    """`tokenizers` 1.0 saves this format. Fields that are not known here stay, to be refused."""
    for part in objects_in([document.get(name) for name in _PATTERN_HOLDERS]):
        if isinstance(part.get("Regex"), dict):
            part["Regex"] = _regex(Component("pattern", part["Regex"]))
        elif part.get("type") == "Split":
            part.setdefault("behavior", "Isolated")
            part.setdefault("invert", False)
    for part in objects_in(document.get("post_processor")):
        if part.get("type") == "TemplateProcessing" and "special_tokens" not in part:
            part.update(_template(Component("post_processor", part)))
    for token in objects_in(document.get("added_tokens")):
        if token.get("special") or not token.get("control"):
            token.pop("control", None)

    whole = Component("tokenizer", document)
    model = whole.take("model", dict)
    is_byte_level = Component("model", model).take("byte_level", bool, False)
    model.pop("byte_level", None)
    stages = _pre_tokenizers(
        whole.part("piece_normalizer"), whole.maybe("pre_tokenizer", dict), is_byte_level
    )
    return document | {
        "version": "1.0",
        "piece_normalizer": None,
        "role_to_token": None,  # It names tokens such as the end of text, and changes no id.
        "pre_tokenizer": stages[0] if len(stages) == 1 else sequence("pretokenizers", *stages),
    }


def _regex(pattern: Component) -> str:
    source = pattern.take("pattern", str)
    syntax = pattern.require("syntax", "oniguruma", "fancy_regex")
    pattern.finish()
    # Oniguruma's anchors match at each line, and those of the other syntax do not.
    if syntax == "fancy_regex" and {"^", "$"} & set(re.findall(r"\\.|\[\^|[$^]", source)):
        pattern.unsupported(" with ^ or $ in the syntax 'fancy_regex'")
    return source


def _template(processor: Component) -> Json:
    """Format 2.0 has ids in the template itself, where 1.0 has names for them."""
    named: Json = {}

    def item(part: Component) -> Json:
        kind, name = "Sequence", part.maybe("seq", str)
        if name is None:
            kind, name = "SpecialToken", str(len(named))
            named[name] = {"id": name, "ids": part.take("ids", list), "tokens": []}
        type_id = part.take("type_id", int, 0)
        part.finish()
        return {kind: {"id": name, "type_id": type_id}}

    forms: Json = {form: list(map(item, processor.parts(form))) for form in ("single", "pair")}
    return forms | {"special_tokens": named}


def _pre_tokenizers(first: Component | None, given: Json | None, is_byte_level: bool) -> list[Any]:
    """`first` is the piece normalizer, which runs between the normalizer and the pre-tokenizer."""
    stages: list[Any] = [] if given is None else [given]
    if given and given.get("type") == "Sequence" and given.keys() == {"type", "pretokenizers"}:
        stages = Component("pre_tokenizer", given).take("pretokenizers", list)
    cuts_as_gpt2 = is_byte_level and stages[-1:] == [split({"Regex": GPT2_WORDS})]
    if cuts_as_gpt2:
        stages.pop()
    adds_space = False
    if first:
        if first.type == "Metaspace":
            stages = _metaspace(first, stages)
        elif first.type == "PrefixSpace" and is_byte_level and not stages:
            adds_space = True
        else:
            first.unsupported(" before this pre-tokenizer and model")
        first.finish()
    if is_byte_level:
        stages.append(byte_level(use_regex=cuts_as_gpt2, add_prefix_space=adds_space))
    return stages


def _metaspace(part: Component, later: list[Any]) -> list[Any]:
    mark, prepend = part.take("replacement", str), part.take("prepend", str)
    splits = later[:1] == [split({"String": mark}, "MergedWithNext")]
    marking = {"type": "Metaspace", "replacement": mark, "prepend_scheme": prepend, "split": splits}
    stages = [marking, *later[splits:]]
    if part.require("whitespace_match", "only_space", "any_unicode") != "any_unicode":
        return stages
    if not splits or prepend != "always":
        part.unsupported(" that matches any whitespace but does not start every word")
    return [{"type": "WhitespaceSplit"}, *stages]
