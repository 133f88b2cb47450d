"""Reads the file that `--table` names."""

from bpecompress._errors import BPEError
from bpecompress._frames.tables import SharedTable, usable_table
from bpecompress.cli.terminal import Refusal


def load_table(path: str | None) -> SharedTable | None:
    if path is None:
        return None
    from bpecompress.records import Table  # Only a run with a table pays for the import.

    try:
        with open(path, "rb") as file:
            return usable_table(Table.from_bytes(file.read()))
    except (BPEError, ValueError) as error:
        raise Refusal(f"{path}: cannot be used as a table: {error}") from None
