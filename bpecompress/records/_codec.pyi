from typing_extensions import Buffer

from bpecompress._core.coders.table_codes.table import SharedTable
from bpecompress._core.settings import TableSettings

class Codec(SharedTable):
    def __init__(
        self,
        fields: Buffer,
        origin: int,
        checksum: int = 0,
        *,
        is_checked: bool = False,
        effort: TableSettings | None = None,
    ) -> None: ...
    def compress(self, record: Buffer, /) -> bytes: ...
    def decompress(self, packed: Buffer, /) -> bytes: ...

def read_varint(data: Buffer, start: int, origin: int) -> tuple[int, int]: ...
