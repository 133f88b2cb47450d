"""Input for a model: ids cut to a length, set in the template, and padded to equal rows."""

from typing import Literal, NamedTuple, Self, TypedDict

from bpecompress.tokenizers.errors import TokenizerError
from bpecompress.tokenizers.schema import Component
from bpecompress.tokenizers.templates import Template

Rows = list[list[int]]
MaxLength = int | Literal["file"] | None
Padding = bool | Literal["file", "longest", "max_length"]

_PAD_TOKENS = "[PAD]", "<pad>", "<|pad|>", "<|padding|>", "<|endoftext|>"


class Batch(TypedDict):
    input_ids: Rows
    attention_mask: Rows
    token_type_ids: Rows


class Shape(NamedTuple):
    """How rows are cut and padded."""

    max_length: int | None = None
    strategy: str = "LongestFirst"
    cuts_left: bool = False
    pads: bool = True
    least_width: int = 0
    multiple: int = 1
    pads_left: bool = False
    pad_id: int = 0
    pad_type: int = 0

    def overridden(self, max_length: MaxLength, padding: Padding) -> Self:
        shape = self
        if max_length != "file":
            if max_length is not None and max_length < 1:
                raise ValueError(f"max_length must be at least 1, not {max_length}")
            width = max_length if max_length and self.least_width else self.least_width
            shape = shape._replace(max_length=max_length, least_width=width)
        match padding:
            case "file":
                return shape
            case False:
                return shape._replace(pads=False)
            case True | "longest":
                return shape._replace(least_width=0, multiple=1)
            case "max_length" if shape.max_length:
                return shape._replace(least_width=shape.max_length, multiple=1)
            case "max_length":
                raise ValueError("padding='max_length' needs a max_length")
        raise ValueError(f"padding must be a bool, 'longest' or 'max_length', not {padding!r}")


def read_shape(document: Component, tokens: dict[int, str], special: dict[str, int]) -> Shape:
    shape = Shape(pad_id=next((special[name] for name in _PAD_TOKENS if name in special), 0))
    if part := document.part("truncation"):
        strategy = part.require("strategy", "LongestFirst", "OnlyFirst", "OnlySecond")
        shape = shape._replace(
            max_length=part.take("max_length", int),
            strategy=strategy or shape.strategy,
            cuts_left=part.require("direction", "Left", "Right") == "Left",
        )
        part.finish("stride")  # It concerns only the ids that are cut off.
    if part := document.part("padding"):
        match part.take_any("strategy"):
            case {"Fixed": int(width)}:
                shape = shape._replace(least_width=width)
            case strategy if strategy != "BatchLongest":
                part.unsupported(f" with strategy = {strategy!r:.80}")
        shape = shape._replace(
            multiple=max(part.take("pad_to_multiple_of", int, 1), 1),
            pads_left=part.require("direction", "Left", "Right") == "Left",
            pad_id=part.take("pad_id", int),
            pad_type=part.take("pad_type_id", int, 0),
        )
        part.finish("pad_token")
        if shape.pad_id not in tokens:
            part.invalid(f"names the id {shape.pad_id}, which is not in the vocab")
    return shape


def prepare(sides: list[Rows], template: Template, shape: Shape) -> Batch:
    """`sides` has the ids of the texts, and then those of their pairs if there are any."""
    if shape.max_length is not None:
        added = sum(len(part.ids) for part in template)
        if shape.max_length < added:
            raise ValueError(f"max_length is {shape.max_length}, but the template has {added} ids")
        _truncate(sides, shape.max_length - added, shape)
    rows: Rows = [[] for _ in sides[0]]
    types: Rows = [[] for _ in rows]
    for part in template:
        column = [part.ids] * len(rows) if part.side is None else sides[part.side]
        one_type = [part.type_id]
        for row, row_types, ids in zip(rows, types, column, strict=True):
            row += ids
            row_types += one_type * len(ids)
    masks = [[1] * len(row) for row in rows]
    if shape.pads:
        width = max(max(map(len, rows), default=0), shape.least_width)
        width += -width % shape.multiple
        for table, filler in (rows, [shape.pad_id]), (masks, [0]), (types, [shape.pad_type]):
            for row in table:
                at = 0 if shape.pads_left else width
                row[at:at] = filler * (width - len(row))
    return Batch(input_ids=rows, attention_mask=masks, token_type_ids=types)


def _truncate(sides: list[Rows], room: int, shape: Shape) -> None:
    for number, row in enumerate(zip(*sides, strict=True)):
        first, second = len(row[0]), sum(map(len, row[1:]))
        if first + second <= room:
            continue
        if shape.strategy == "LongestFirst":
            shorter = min(first, second, room // 2)
            kept = (room - shorter, shorter) if first > second else (shorter, room - shorter)
        else:
            only_first = shape.strategy == "OnlyFirst"
            kept = (room - second, second) if only_first else (first, room - first)
            if kept[not only_first] < 1:
                raise TokenizerError(
                    f"row {number} does not fit in {shape.max_length} ids, "
                    f"since the file's truncation is {shape.strategy}"
                )
        for ids, count in zip(row, kept, strict=False):
            ids[:] = ids[len(ids) - count :] if shape.cuts_left else ids[:count]
