from bpecompress.tokenizers.base._words import Stage

class Runs(Stage):
    def __init__(self, kinds: bytes, by_kind: bool) -> None: ...

class Gpt4Runs(Stage):
    def __init__(self, kinds: bytes, most_digits: int, joins_last_spaces: bool) -> None: ...

class O200kRuns(Stage):
    def __init__(self, cases: bytes) -> None: ...

class EndAtSpaces(Stage): ...

class Isolate(Stage):
    def __init__(
        self,
        kinds: bytes,
        *,
        punctuation: bool = False,
        digits: bool = False,
        numbers: bool = False,
        drop_spaces: bool = False,
    ) -> None: ...

class MarkSpaces(Stage):
    def __init__(
        self, mark: bytes, prepend: bool, split: bool, only_first: bool = False
    ) -> None: ...
