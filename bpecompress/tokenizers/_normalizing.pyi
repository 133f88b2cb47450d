from bpecompress.tokenizers._words import Stage

class Bert(Stage):
    def __init__(
        self, kinds: bytes, clean: bool, pad_chinese: bool, folds: dict[int, str], /
    ) -> None: ...

class Precompiled(Stage):
    def __init__(self, breaks: bytes, trie: bytes, replacements: bytes, /) -> None: ...
