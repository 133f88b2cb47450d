from bpecompress.tokenizers.models._model import Model

class Bpe(Model):
    def __init__(
        self,
        vocab: dict[str, int],
        special: bytes,
        unknown: int | None,
        merges: list[tuple[int, int, int]],
        fuses_unknown: bool,
        prefers_whole: bool,
        /,
    ) -> None: ...
