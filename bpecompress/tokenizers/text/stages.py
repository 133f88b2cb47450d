"""Builds the normalizer and the pre-tokenizer, each as a list of stages."""

import base64
from functools import cache

from bpecompress.tokenizers.base import limits, unicode
from bpecompress.tokenizers.base._words import Words
from bpecompress.tokenizers.files.schema import Component
from bpecompress.tokenizers.text import patterns
from bpecompress.tokenizers.text._cutting import Strip
from bpecompress.tokenizers.text._forms import NormalForm
from bpecompress.tokenizers.text._normalizing import Bert, Precompiled, Prepend
from bpecompress.tokenizers.text._splitting import Isolate, MarkSpaces, Runs
from bpecompress.tokenizers.text.patterns import Stage

_LONGEST_REPLACEMENT = 255
# A character map holds the size of its trie in one unit, then the trie, then the replacements.
_UNIT_SIZE = 4


def apply(stages: list[Stage], words: Words) -> Words:
    longest = limits.longest_result(*words.extent)
    for stage in stages:
        words = stage(words)
        if words.extent[0] > longest:
            limits.refuse_growth()
    return words


def flatten(component: Component | None, members: str) -> list[Component]:
    if component is None or component.type != "Sequence":
        return [component] if component else []
    parts = component.parts(members)
    component.finish()
    return [leaf for part in parts for leaf in flatten(part, members)]


def normalizer(component: Component | None) -> list[Stage]:
    stages = []
    for part in flatten(component, "normalizers"):
        stages.append(_normalizer_stage(part))
        part.finish()
    return stages


def _normalizer_stage(part: Component) -> Stage:
    match part.type:
        case "BertNormalizer":
            lowercase = part.take("lowercase", bool)
            folds = unicode.folds(part.take("strip_accents", bool, lowercase), lowercase)
            clean, pad = part.take("clean_text", bool), part.take("handle_chinese_chars", bool)
            return Bert(unicode.kinds(), clean, pad, folds)
        case "Precompiled":
            return _precompiled(part, part.take("precompiled_charsmap", str))
        case "Replace":
            return patterns.replace(part)
        case "NFC" | "NFD" | "NFKC" | "NFKD":
            return _normal_form(part.type)
        case "Lowercase":
            return Bert(unicode.kinds(), False, False, unicode.folds(False, lowercase=True))
        case "StripAccents":
            return Bert(unicode.kinds(), False, False, unicode.without_marks())
        case "Prepend":
            return Prepend(part.take("prepend", str).encode())
        case "Strip":
            sides = part.take("strip_left", bool), part.take("strip_right", bool)
            return Strip(unicode.kinds(), *sides)
    part.unsupported()


@cache
def _normal_form(name: str) -> Stage:
    decompositions = unicode.decompositions(compatible="K" in name)
    compositions = unicode.compositions() if name.endswith("C") else {}
    return NormalForm(unicode.combining_classes(), decompositions, compositions)


def _precompiled(part: Component, encoded: str) -> Stage:
    try:
        blob = base64.b64decode(encoded, validate=True)
        end = _UNIT_SIZE + int.from_bytes(blob[:_UNIT_SIZE], "little")
        blob[end:].decode()
    except ValueError as error:
        part.invalid(f"has a bad character map: {error}")
    if end > len(blob) or end % _UNIT_SIZE:
        part.invalid("has a character map whose trie does not fit")
    if max(map(len, blob[end:].split(b"\0"))) > _LONGEST_REPLACEMENT:
        part.unsupported(f" with a replacement of over {_LONGEST_REPLACEMENT} bytes")
    return Precompiled(unicode.breaks(), blob[_UNIT_SIZE:end], blob[end:])


def pre_tokenizer(
    component: Component | None, is_normalized: bool = False
) -> tuple[list[Stage], bool]:
    """Also says whether the model is byte-level."""
    stages: list[Stage] = []
    is_byte_level = False
    for part in flatten(component, "pretokenizers"):
        if is_byte_level:
            part.unsupported(" after ByteLevel")
        is_byte_level = part.type == "ByteLevel"
        stages += _pre_tokenizer_stages(part, is_first=not (is_normalized or stages))
        part.finish("trim_offsets")
    return stages, is_byte_level


def _pre_tokenizer_stages(part: Component, is_first: bool) -> list[Stage]:
    kinds = unicode.kinds()
    match part.type:
        case "ByteLevel":
            stages: list[Stage] = []
            if part.take("add_prefix_space", bool):
                stages.append(MarkSpaces(b" ", prepend=True, split=False))
            if part.take("use_regex", bool, True):
                stages.append(Runs(kinds, by_kind=True))
            return stages
        case "BertPreTokenizer":
            return [Isolate(kinds, punctuation=True, drop_spaces=True)]
        case "WhitespaceSplit":
            return [Isolate(kinds, drop_spaces=True)]
        case "Digits":
            each = part.take("individual_digits", bool)
            return [Isolate(kinds, digits=each, numbers=not each)]
        case "Metaspace":
            mark, scheme, split = metaspace(part)
            if scheme == "first" and not is_first:
                part.unsupported(' with prepend_scheme = "first" after another stage')
            return [MarkSpaces(mark.encode(), scheme != "never", split, scheme == "first")]
        case "Split":
            rule = part.take("pattern", dict), part.take("behavior", str), part.take("invert", bool)
            return [patterns.split(part, *rule)]
    part.unsupported()


def metaspace(part: Component) -> tuple[str, str, bool]:
    """The mark, when it is prepended, and whether words are split at it."""
    mark = part.take("replacement", str)
    if len(mark) != 1:
        part.invalid("has a replacement that is not one character")
    part.require("str_rep", mark)
    prepend = part.take("add_prefix_space", bool, True)
    scheme = part.require("prepend_scheme", "always", "first", "never") or "always"
    return mark, scheme if prepend else "never", part.take("split", bool, True)
