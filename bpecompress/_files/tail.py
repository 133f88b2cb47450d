"""Mends the end of a file whose writer stopped in the middle of a frame, or left zeros."""

from typing import IO

from bpecompress._core.coders.table_codes.table import SharedTable
from bpecompress._errors import BPEError
from bpecompress._files.streams import Window, write_all
from bpecompress._frames.index import read_frames
from bpecompress._frames.torn_end import Mend, plan_mend

# A cut may fall just where a `.bpe` file that is nested in a payload ends. The last frame then
# looks whole, and only an earlier one shows the cut. So several are checked, but not all: that
# would make a log's appends take quadratic time.
_FRAMES_CHECKED = 16


def find_mend(window: Window, table: SharedTable | None) -> Mend | None:
    """What would make the file complete, or None if it is. Damage other than a torn end raises."""
    try:
        if window.size:
            read_frames(window.read_at, window.size, _FRAMES_CHECKED)
    except BPEError:
        return plan_mend(window, table)
    return None


def apply_mend(mend: Mend, file: IO[bytes], start: int = 0) -> None:
    """`start` is that of the window. If this is stopped in turn, it can be done again."""
    file.truncate(start + mend.keep)
    file.seek(start + mend.keep)
    write_all(file, mend.ending)
    file.flush()
