from collections.abc import Callable

from bpecompress._core.settings import Level

class SharedTable: ...

def usable_table(table: SharedTable | None, level: Level | None = None) -> SharedTable | None: ...
def check_label(
    read_at: Callable[[int, int], bytes], offset: int, given: SharedTable | None
) -> None: ...
