"""The post-processor: the ids that go around one text or a pair, and how it trims offsets."""

from typing import Any, NamedTuple

from bpecompress.tokenizers.files.schema import Component
from bpecompress.tokenizers.text.stages import flatten


class Part(NamedTuple):
    """Fixed ids, or the place of the first text (side 0) or of the second (side 1)."""

    ids: list[int]
    side: int | None = None
    type_id: int = 0


TYPE_IDS = 1 << 32
Template = list[Part]
_FIRST, _SECOND = Part([], 0), Part([], 1, 1)


class Templates(NamedTuple):
    single: Template
    pair: Template | None  # Not every file says how to join two texts.
    # There is one for each time that offsets lose their spaces. It is `add_prefix_space`.
    trims: list[bool]

    def around(self) -> tuple[list[int], list[int]]:
        """The ids that go before and after one text."""
        text = [part.side for part in self.single].index(0)
        return _ids_in(self.single[:text]), _ids_in(self.single[text:])


def _ids_in(template: Template) -> list[int]:
    return [number for part in template for number in part.ids]


def read_templates(component: Component | None, tokens: dict[int, str]) -> Templates:
    single = [_FIRST]
    pairs: list[Template] = []
    trims = []
    for part in flatten(component, "processors"):
        may_trim = part.type in ("ByteLevel", "RobertaProcessing")
        if may_trim and part.take("trim_offsets", bool, True):
            trims.append(part.take("add_prefix_space", bool, True))
        if part.type != "ByteLevel":
            outer, pair = _forms(part)
            if _sides(outer) != [0]:
                part.unsupported(" that does not place the text exactly once")
            for number in _ids_in(outer + pair):
                if type(number) is not int or number not in tokens:
                    part.invalid(f"names the id {number!r:.80}, which is not in the vocab")
            single = [
                inner._replace(type_id=item.type_id)
                for item in outer
                for inner in ([item] if item.side is None else single)
            ]
            pairs.append(pair)
        part.finish("trim_offsets", "add_prefix_space", "use_regex")
    pair, *more = pairs or [[_FIRST, _SECOND]]
    return Templates(single, None if more or _sides(pair) != [0, 1] else pair, trims)


def _sides(template: Template) -> list[int]:
    return sorted(part.side for part in template if part.side is not None)


def _forms(part: Component) -> tuple[Template, Template]:
    """The templates for one text and for a pair."""
    if part.type == "TemplateProcessing":
        named = part.take("special_tokens", dict)
        single, pair = part.take("single", list), part.take("pair", list, [])
        return [_item(part, i, named) for i in single], [_item(part, i, named) for i in pair]
    if part.type not in ("BertProcessing", "RobertaProcessing"):
        part.unsupported()
    start, end = Part(part.take("cls", list)[1:]), Part(part.take("sep", list)[1:])
    single = [start, _FIRST, end]
    if part.type == "BertProcessing":
        return single, [*single, _SECOND, end._replace(type_id=1)]
    return single, [*single, end, _SECOND._replace(type_id=0), end]


def _item(part: Component, item: object, named: dict[str, Any]) -> Part:
    match item:
        case {"Sequence": {"id": "A" | "B" as name} as fields}:
            found = Part([], "AB".index(name))
        case {"SpecialToken": {"id": str(name)} as fields} if name in named:
            found = Part(Component("special token", named[name]).take("ids", list))
        case _:
            part.invalid(f"has the item {item!r:.80}, which is neither the text nor a token")
    type_id = Component("template's item", fields).take("type_id", int, 0)
    if not 0 <= type_id < TYPE_IDS:
        part.invalid(f"has the impossible type id {type_id}")
    return found._replace(type_id=type_id)
