from typing_extensions import Buffer

from bpecompress._core.settings import WideSettings

GROUP_SIZE: int
LONGEST_RECORD: int

class Builder:
    def __init__(
        self, data: Buffer, offsets: bytes, settings: WideSettings, max_size: int
    ) -> None: ...
    def table(self) -> bytes: ...
    def own_groups(self) -> tuple[bytes, bytes]: ...
    def groups(self, data: Buffer, offsets: bytes, offset: int) -> tuple[bytes, bytes]: ...
