"""`open`, and the text files that it makes."""

import codecs
import io
import sys
from contextlib import suppress
from types import TracebackType
from typing import Literal, TypedDict, Unpack, overload

from bpecompress._arguments import OutputLimit, over_the_limit
from bpecompress._core.coders.table_codes.table import SharedTable
from bpecompress._errors import OutputLimitError
from bpecompress._files import lines
from bpecompress._files.file import BPEFile, File, checked_mode, size_argument
from bpecompress._frames.levels import DEFAULT_LEVEL
from bpecompress._frames.recipe import DEFAULT_WINDOW


class Options(TypedDict, total=False):
    level: int
    threads: int
    parity: float
    rsyncable: bool
    table: SharedTable | None
    window: int
    block_size: int | None
    max_output_size: OutputLimit
    filename: File | None


# A wrapper decides on a byte order mark by the file's position, which it asks only of a file that
# can seek. It would leave the mark out of UTF-16, and repeat that of UTF-8 with each append.
_WITHOUT_MARK = {
    "utf-8-sig": "utf-8",
    "utf-16": f"utf-16-{sys.byteorder[0]}e",
    "utf-32": f"utf-32-{sys.byteorder[0]}e",
}


class _TextFile(io.TextIOWrapper):
    """Passes on to the `BPEFile` what a plain wrapper would hide from it."""

    def __init__(
        self, binary: BPEFile, encoding: str, errors: str | None, newline: str | None
    ) -> None:
        if binary.writable() and (unmarked := _WITHOUT_MARK.get(_codec_name(encoding))):
            encoding = unmarked
            binary._writing().start_text("\ufeff".encode(encoding))
        # Text that a wrapper holds back is lost if passing it on is interrupted, so none is.
        super().__init__(binary, encoding, errors, newline, write_through=True)
        self._binary = binary
        # A line of this many characters may pass the output limit.
        self._too_long = binary._reading().most_output + 1 if binary.readable() else 1
        self._line_ends = ("\n", "\r") if newline == "" else newline or "\n"

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self._pass_on_held_text()
        self.buffer.__exit__(kind, error, traceback)  # type: ignore[attr-defined]

    def close(self) -> None:
        self._pass_on_held_text()
        self.buffer.close()

    def _pass_on_held_text(self) -> None:
        if not (self.write_through or self.closed):  # The caller has used `reconfigure`.
            self.flush()

    readline = lines.readline
    __next__ = lines.next_line  # type: ignore[assignment]

    def _finish_long_line(self, line: str) -> str:
        """The default limit grows with the input, so by now it may have room for the line."""
        reader = self._binary._reading()
        while len(line) >= self._too_long:
            if len(line) > reader.most_output:
                reader.fail(error := over_the_limit(reader.most_output))
                with suppress(OutputLimitError):
                    while self.read(1):  # The wrapper has read ahead, into the line that is lost.
                        pass
                raise error
            self._too_long = reader.most_output + 1
            if not line.endswith(self._line_ends):
                line += super().readline(self._too_long - len(line))
        return line

    def readlines(self, hint: int | None = -1, /) -> list[str]:  # type: ignore[override]
        if size_argument(hint) <= 0:
            self._binary._reading().size_of_rest()
        return super().readlines(size_argument(hint))


def _codec_name(encoding: str) -> str:
    return encoding if encoding == "locale" else codecs.lookup(encoding).name


@overload
def open(
    file: File | None = None,
    mode: Literal["r", "rb", "w", "wb", "x", "xb", "a", "ab"] = "rb",
    **options: Unpack[Options],
) -> BPEFile: ...
@overload
def open(
    file: File | None = None,
    mode: Literal["rt", "wt", "xt", "at"] = ...,
    *,
    encoding: str | None = None,
    errors: str | None = None,
    newline: str | None = None,
    **options: Unpack[Options],
) -> io.TextIOWrapper: ...
@overload
def open(
    file: File | None = None,
    mode: str = ...,
    *,
    encoding: str | None = None,
    errors: str | None = None,
    newline: str | None = None,
    **options: Unpack[Options],
) -> BPEFile | io.TextIOWrapper: ...


def open(
    file: File | None = None,
    mode: str = "rb",
    *,
    level: int = DEFAULT_LEVEL,
    threads: int = 1,
    parity: float = 0,
    rsyncable: bool = False,
    table: SharedTable | None = None,
    window: int = DEFAULT_WINDOW,
    block_size: int | None = None,
    encoding: str | None = None,
    errors: str | None = None,
    newline: str | None = None,
    max_output_size: OutputLimit = ...,
    filename: File | None = None,
) -> BPEFile | io.TextIOWrapper:
    """Open a `BPEFile` or, with "t" in `mode`, a text file over one, as `lzma.open` does."""
    options: Options = {
        "level": level,
        "threads": threads,
        "parity": parity,
        "rsyncable": rsyncable,
        "table": table,
        "window": window,
        "block_size": block_size,
        "max_output_size": max_output_size,
        "filename": filename,
    }
    if "t" not in checked_mode(mode):
        if (encoding, errors, newline) != (None, None, None):
            raise ValueError("encoding, errors and newline need a text mode, such as 'rt'")
        return BPEFile(file, mode, **options)
    if "b" in mode:
        raise ValueError(f"mode cannot be both text and binary: {mode!r}")
    encoding = io.text_encoding(encoding)
    io.TextIOWrapper(io.BytesIO(), encoding, errors, newline)  # Fails before the file is touched.
    binary = BPEFile(file, mode.replace("t", "", 1), **options)
    return _TextFile(binary, encoding, errors, newline)
