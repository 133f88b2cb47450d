from collections.abc import Callable

from typing_extensions import Buffer

from bpecompress._core.block.writing import EncodedBlock
from bpecompress._core.coders.table_codes.table import SharedTable
from bpecompress._core.select.history import FarPlan
from bpecompress._core.settings import Level

def encode_blocks(
    raw: Buffer,
    level: Level,
    checkpoint: Callable[[], None] | None = None,
    table: SharedTable | None = None,
    plan: FarPlan | None = None,
) -> list[EncodedBlock]: ...
def store_blocks(raw: Buffer) -> list[EncodedBlock]: ...
