"""The shape of a model's input: how the file and the caller want its rows cut and padded."""

from operator import index
from typing import Literal, NamedTuple, NotRequired, Self, TypedDict

from bpecompress.tokenizers.files.schema import Component
from bpecompress.tokenizers.output._rows import Rows
from bpecompress.tokenizers.output.templates import TYPE_IDS, Template

MaxLength = int | Literal["file"] | None
Padding = bool | Literal["file", "longest", "max_length"]

_PAD_TOKENS = "[PAD]", "<pad>", "<|pad|>", "<|padding|>", "<|endoftext|>"


class Batch(TypedDict):
    input_ids: Rows
    attention_mask: Rows
    token_type_ids: Rows
    overflow_to_sample_mapping: NotRequired[list[int]]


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
    stride: int | None = None  # With one, what is cut off goes into more rows.

    def room(self, template: Template) -> int | None:
        """How many ids of a row are left for its texts, if there is a limit."""
        if self.max_length is None:
            return None
        added = sum([len(part.ids) for part in template])
        room = self.max_length - added
        if room < 0:
            raise ValueError(f"max_length is {self.max_length}, but the template has {added} ids")
        if self.stride is not None and self.stride >= room:
            raise ValueError(
                f"stride is {self.stride}, but a max_length of {self.max_length} leaves a window "
                f"of {room} ids beside the template, so it cannot advance"
            )
        return room

    def width(self, longest: int) -> int:
        """The length of the padded rows."""
        width = max(longest, self.least_width)
        return width + -width % self.multiple

    def overridden(self, max_length: MaxLength, padding: Padding, stride: int | None) -> Self:
        shape = self
        if max_length != "file":
            if max_length is not None and max_length < 1:
                raise ValueError(f"max_length must be at least 1, not {max_length}")
            width = max_length if max_length and self.least_width else self.least_width
            shape = shape._replace(max_length=max_length, least_width=width)
        if stride is not None:
            if index(stride) < 0:
                raise ValueError(f"stride must be at least 0, not {stride}")
            if shape.max_length is None:
                raise ValueError("a stride needs a max_length")
            shape = shape._replace(stride=stride)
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
        part.finish("stride")  # Only the caller's stride makes more rows.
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
        if not 0 <= shape.pad_type < TYPE_IDS:
            part.invalid(f"has the impossible type id {shape.pad_type}")
        if shape.pad_id not in tokens:
            part.invalid(f"names the id {shape.pad_id}, which is not in the vocab")
    return shape
