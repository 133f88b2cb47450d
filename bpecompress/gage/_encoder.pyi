from typing_extensions import Buffer

from bpecompress._core.settings import ByteSettings

def encode(raw: Buffer, settings: ByteSettings, most_values: int, big_endian: bool) -> bytes: ...
