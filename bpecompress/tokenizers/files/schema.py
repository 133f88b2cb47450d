"""Reads the objects of a `tokenizer.json` so that nothing in them is silently ignored."""

import json
from collections.abc import Iterator
from typing import Any, NoReturn, TypeVar

from bpecompress.tokenizers.base.errors import TokenizerError

Json = dict[str, Any]
Value = TypeVar("Value")


class Component:
    """Each field must be taken, required or declared idle before `finish`."""

    def __init__(self, place: str, fields: object) -> None:
        if not isinstance(fields, dict):
            raise TokenizerError(f"the {place} is not a JSON object")
        self._place, self._fields = place, dict(fields)
        self.type = ""
        self.type = self.take("type", str, "")

    def __contains__(self, name: str) -> bool:
        return name in self._fields

    def take(self, name: str, kind: type[Value], default: Value | None = None) -> Value:
        value = self.maybe(name, kind)
        if value is None and default is None:
            self.invalid(f"lacks {name}")
        return default if value is None else value  # type: ignore[return-value]

    def maybe(self, name: str, kind: type[Value]) -> Value | None:
        value = self._fields.pop(name, None)
        if value is not None and type(value) is not kind:
            self.invalid(f"has a {name} that is not of type {kind.__name__}")
        return value

    def take_any(self, name: str) -> Any:
        """For a field that may have one of several types."""
        return self._fields.pop(name, None)

    def part(self, name: str) -> "Component | None":
        fields = self.maybe(name, dict)
        return None if fields is None else Component(name, fields)

    def parts(self, name: str) -> list["Component"]:
        return [Component(f"item of {name}", fields) for fields in self.take(name, list, [])]

    def require(self, name: str, *allowed: object) -> Any:
        """The field's value, which must be absent, null or one of `allowed`."""
        value = self._fields.pop(name, None)
        if value is not None and value not in allowed:
            self.unsupported(f" with {name} = {json.dumps(value):.80}")
        return value

    def finish(self, *idle: str) -> None:
        """`idle` fields affect nothing that we report."""
        for name in sorted(self._fields.keys() - idle):
            self.require(name)

    def unsupported(self, detail: str = "") -> NoReturn:
        raise TokenizerError(f"the {self._name}{detail} is not supported")

    def invalid(self, how: str) -> NoReturn:
        raise TokenizerError(f"the {self._name} {how}")

    @property
    def _name(self) -> str:
        return f"{self._place} {self.type!r}" if self.type else self._place


def parse(text: str) -> Json:
    try:
        document = json.loads(text, parse_float=_as_the_reference_reads, parse_constant=int)
        if "\\ud" in text or "\\uD" in text:
            json.dumps(document, ensure_ascii=False).encode()  # Fails on a lone surrogate.
    except (ValueError, OverflowError, RecursionError) as error:
        raise TokenizerError(f"not a valid tokenizer.json: {error}") from None
    if not isinstance(document, dict):
        raise TokenizerError("the tokenizer is not a JSON object")
    return document


def objects_in(value: object) -> Iterator[Json]:
    """Every object at any depth. The caller may change one before its members are visited."""
    waiting = [value]
    while waiting:
        if isinstance(value := waiting.pop(), dict):
            yield value
            waiting += value.values()
        elif isinstance(value, list):
            waiting += value


def _as_the_reference_reads(number: str) -> float:
    """All digits as one integer, then one division. It may differ from `float` in the last bit,
    and that decides ties between Unigram scores."""
    mantissa, _, exponent = number.lower().partition("e")
    whole, _, decimals = mantissa.partition(".")
    digits, power = abs(int(whole + decimals)), int(exponent or 0) - len(decimals)
    while digits >> 64:
        digits, power = digits // 10, power + 1
    scale = float(f"1e{abs(power)}")
    value = float(digits) * scale if power >= 0 else float(digits) / scale
    return -value if whole.startswith("-") else value
