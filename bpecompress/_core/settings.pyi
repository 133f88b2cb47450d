class ByteSettings:
    def __init__(self, **fields: int) -> None: ...

class WideSettings:
    def __init__(self, **fields: int) -> None: ...

class RepeatSettings:
    def __init__(self, **fields: int) -> None: ...

class ColumnSettings:
    def __init__(self, **fields: int) -> None: ...

class TableSettings:
    def __init__(self, **fields: int) -> None: ...

class Level:
    @property
    def block_size(self) -> int: ...
    @property
    def byte_codes(self) -> ByteSettings: ...
    @property
    def wide_codes(self) -> WideSettings | None: ...
    @property
    def table_codes(self) -> TableSettings | None: ...
    def __init__(
        self,
        block_size: int,
        byte_codes: ByteSettings,
        wide_codes: WideSettings | None = None,
        repeats: RepeatSettings | None = None,
        columns: ColumnSettings | None = None,
        trial: Level | None = None,
        table_codes: TableSettings | None = None,
        widest_record: int = 255,
    ) -> None: ...
