"""Adds advice to the error of a read. The code for that is large, so only a failure imports it."""

from contextlib import suppress

from bpecompress import _process
from bpecompress._core.coders.table_codes.table import SharedTable
from bpecompress._errors import CorruptDataError, UnsupportedFormatError
from bpecompress._frames.index import Input


def advise(error: BaseException, window: Input, table: SharedTable | None) -> None:
    """If the error is one of damage, add whether parity can repair it."""
    # A damaged version byte looks like a later version.
    if isinstance(error, CorruptDataError | UnsupportedFormatError) and not error.advice:
        # The error itself matters more. Nothing can be imported once Python is shutting down.
        with suppress(ImportError, OSError, MemoryError):
            with _process.importing:
                from bpecompress._frames.parity.advice import advice_at

            error.advice = advice_at(window, min(error.offset, window.size), table)
