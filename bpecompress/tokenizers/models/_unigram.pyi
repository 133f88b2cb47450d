from bpecompress.tokenizers.models._model import Model

class Unigram(Model):
    def __init__(
        self, vocab: dict[str, int], special: bytes, unknown: int | None, scores: list[float], /
    ) -> None: ...
