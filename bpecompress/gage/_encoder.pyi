from typing_extensions import Buffer

from bpecompress._core.settings import ByteEffort, Cutting

def encode(
    raw: Buffer, cutting: Cutting, effort: ByteEffort, most_values: int, big_endian: bool
) -> bytes: ...
