"""Turns a template such as "<s> $A </s>" into the post-processor that `tokenizer.json` has."""

import re
from typing import NamedTuple

from bpecompress.tokenizers.files.schema import Json
from bpecompress.tokenizers.output.templates import TYPE_IDS

# The form for one text, or that and the form for a pair.
Template = str | tuple[str, str]

_FIRST, _SECOND = "$A", "$B"


class _Item(NamedTuple):
    name: str  # This is _FIRST, _SECOND or a special token.
    type_id: int

    @property
    def is_text(self) -> bool:
        return self.name in (_FIRST, _SECOND)


class Forms(NamedTuple):
    single: list[_Item]
    pair: list[_Item]

    def tokens(self) -> list[str]:
        """The special tokens, in the order in which they first occur."""
        return list(dict.fromkeys(i.name for i in self.single + self.pair if not i.is_text))

    def post_processor(self, special_tokens: list[str]) -> Json:
        """Special tokens have the first ids."""
        return {
            "type": "TemplateProcessing",
            "single": list(map(_as_json, self.single)),
            "pair": list(map(_as_json, self.pair)),
            "special_tokens": {
                token: {"id": token, "ids": [special_tokens.index(token)], "tokens": [token]}
                for token in self.tokens()
            },
        }


def parse(template: Template) -> Forms:
    match template:
        case str():
            single = _form(template, [_FIRST])
            return Forms(single, _pair_like(single))
        case (str(for_one), str(for_two)):
            return Forms(_form(for_one, [_FIRST]), _form(for_two, [_FIRST, _SECOND]))
    raise TypeError("template must be a str, or two of them: one for a text and one for a pair")


def _form(spelling: str, texts: list[str]) -> list[_Item]:
    """`tokenizers` 1.0 takes the texts only once each, and in order."""
    items = list(map(_item, spelling.split()))
    if [item.name for item in items if item.is_text] != texts:
        raise ValueError(
            f"the template {spelling!r} must have {' and then '.join(texts)} once and no other "
            "text, with spaces between its items"
        )
    return items


def _item(word: str) -> _Item:
    """As in `tokenizers`, `$`, `$a` and `$0` are `$A`, and `$1` is `$A:1`."""
    name, _, type_id = word.rpartition(":")
    if not (name and type_id.isdecimal()):
        name, type_id = word, ""
    if found := re.fullmatch(r"\$(?:([AaBb])|([0-9]*))", name):
        name, type_id = f"${found[1] or 'A'}".upper(), type_id or found[2]
    elif name.startswith("$") or _FIRST in name or _SECOND in name:
        raise ValueError(f"the template has {word!r}; write $A or $B, with spaces around it")
    if int(type_id or 0) >= TYPE_IDS:
        raise ValueError(f"the template has {word!r}, whose type id is too large")
    return _Item(name, int(type_id or 0))


def _pair_like(single: list[_Item]) -> list[_Item]:
    """The second text is closed like the first, as in BERT. If nothing closes it, it is opened
    like the first, as in Llama. Either way, the tokens keep the two texts apart."""
    start = 0 if single[-1].is_text else [item.name for item in single].index(_FIRST)
    return single + [_Item(_SECOND if item.is_text else item.name, 1) for item in single[start:]]


def _as_json(item: _Item) -> Json:
    kind, name = ("Sequence", item.name[1:]) if item.is_text else ("SpecialToken", item.name)
    return {kind: {"id": name, "type_id": item.type_id}}
