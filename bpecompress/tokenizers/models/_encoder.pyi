from array import array

from bpecompress.tokenizers.base._words import Words
from bpecompress.tokenizers.models._model import Model

END_OF_TEXT: int

class Ids:
    def extend(self, array: array[int]) -> None: ...
    def lists(self, objects: list[int]) -> list[list[int]]: ...

class Encoder:
    def __init__(self, model: Model, spelling: str | None) -> None: ...
    def encode(self, words: Words, allows_special: bool) -> Ids: ...
