from array import array

from bpecompress.tokenizers.base._words import Words
from bpecompress.tokenizers.text._tracing import Trace

def apart(trace: Trace) -> Words: ...

class Speller:
    def __init__(
        self,
        texts: list[bytes],
        byte_of: dict[int, int],
        continuation: bytes,
        unknown: int | None,
        is_byte_level: bool,
    ) -> None: ...

class Located:
    def __init__(
        self,
        trace: Trace,
        word_ids: array[int],
        speller: Speller,
        objects: list[int],
        trims: list[bool],
        kinds: bytes,
    ) -> None: ...
    @property
    def ids(self) -> list[int]: ...
    @property
    def spans(self) -> list[tuple[int, int]]: ...
