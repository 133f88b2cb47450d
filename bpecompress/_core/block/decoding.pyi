from typing_extensions import Buffer

from bpecompress._core.block.headers import BlockHeader
from bpecompress._core.coders.table_codes.table import SharedTable

def decode_block(
    header: BlockHeader, payload: Buffer, out: Buffer, table: SharedTable | None = None
) -> None: ...
def whole_pieces(header: BlockHeader, payload: Buffer) -> bytes: ...
