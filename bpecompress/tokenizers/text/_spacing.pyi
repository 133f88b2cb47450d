from bpecompress.tokenizers.base._words import Stage

class SqueezeSpaces(Stage):
    def __init__(self, kinds: bytes) -> None: ...

class EndWithSpace(Stage):
    def __init__(self, kinds: bytes) -> None: ...
