from collections.abc import Callable

from typing_extensions import Buffer

from bpecompress._core.settings import Level

class EncodedBlock:
    @property
    def kind(self) -> int: ...
    @property
    def payload(self) -> bytes: ...
    @property
    def raw_size(self) -> int: ...

def encode_blocks(
    raw: Buffer, level: Level, checkpoint: Callable[[], None] | None = None
) -> list[EncodedBlock]: ...
def store_blocks(raw: Buffer) -> list[EncodedBlock]: ...
