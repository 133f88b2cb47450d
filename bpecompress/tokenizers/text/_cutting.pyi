from collections.abc import Iterable

from bpecompress.tokenizers.base._words import Stage

class Strip(Stage):
    def __init__(self, kinds: bytes, left: bool, right: bool) -> None: ...

class Cutter(Stage):
    def __init__(self, kinds: bytes, tokens: Iterable[tuple[bytes, int, bool, bool]]) -> None: ...
    def places(self, word: bytes) -> list[tuple[int | None, int, int]]: ...
