"""The trained tables that frames take, for the layers that do not import `_core`."""

from bpecompress._core.coders.table_codes.table import SharedTable, usable_table

__all__ = ["SharedTable", "usable_table"]
