"""Short records under one shared table, any of which can be decoded alone."""

from bpecompress.records.column import Column
from bpecompress.records.table import Table

__all__ = ["Column", "Table"]
