"""Names from `typing`, without the three milliseconds that it adds to the start of a program.

Type checkers see the real ones. A module that uses these must postpone its annotations, with
`from __future__ import annotations`, since they cannot be evaluated.
"""

TYPE_CHECKING = False

if TYPE_CHECKING:
    from typing import IO, Any, ClassVar, Generic, NamedTuple, NoReturn, Self, TextIO
else:
    from collections import namedtuple

    IO = Any = ClassVar = NoReturn = Self = TextIO = object

    class Generic:
        def __class_getitem__(cls, _: object) -> type:
            return cls

    class _FieldsFromAnnotations(type):
        def __new__(cls, name: str, bases: tuple[type, ...], body: dict[str, Any]) -> type:
            if not bases:
                return super().__new__(cls, name, bases, body)
            fields = body["__annotations__"]
            defaults = [body.pop(field) for field in fields if field in body]
            base = namedtuple(name, fields, defaults=defaults)
            return type(name, (base,), body | {"__slots__": ()})

    class NamedTuple(metaclass=_FieldsFromAnnotations):
        pass


__all__ = [
    "IO",
    "TYPE_CHECKING",
    "Any",
    "ClassVar",
    "Generic",
    "NamedTuple",
    "NoReturn",
    "Self",
    "TextIO",
]
