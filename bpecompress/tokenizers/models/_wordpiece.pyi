from bpecompress.tokenizers.models._model import Model

class WordPiece(Model):
    def __init__(
        self,
        vocab: dict[str, int],
        special: bytes,
        unknown: int | None,
        prefix: bytes,
        most_characters: int,
        /,
    ) -> None: ...
