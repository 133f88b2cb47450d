from array import array

from bpecompress.tokenizers._model import Model
from bpecompress.tokenizers._words import Words

END_OF_TEXT: int

class Ids:
    def extend(self, array: array[int]) -> None: ...
    def lists(self, objects: list[int]) -> list[list[int]]: ...

class Encoder:
    def __init__(self, model: Model, spelling: str | None) -> None: ...
    def encode(self, words: Words, allows_special: bool) -> Ids: ...
