from typing_extensions import Buffer

from bpecompress._core.settings import ByteEffort, Cutting

def encode(raw: Buffer, cutting: Cutting, effort: ByteEffort) -> bytes: ...
