from bpecompress.tokenizers.text._normalizing import Normalizer

class NormalForm(Normalizer):
    def __init__(
        self, classes: bytes, decompositions: dict[str, str], compositions: dict[str, str], /
    ) -> None: ...
