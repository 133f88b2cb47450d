from bpecompress._core.learn.grammar import Grammar

GROUP_SIZE: int
LONGEST_SYMBOL: int
LONGEST_RECORD: int

class Builder:
    def __init__(self, grammar: Grammar) -> None: ...
    def table(self) -> bytes: ...
    def groups(self, records: Grammar, offset: int) -> tuple[bytes, bytes]: ...
