"""Gives the content of a file, whatever has compressed it, or refuses it."""

import io
import re
from collections.abc import Callable, Generator, Iterator
from functools import partial
from importlib import import_module
from itertools import chain
from pathlib import PurePath
from typing import IO, Any, NamedTuple

from bpecompress._errors import BPEError
from bpecompress._files.file import BPEFile
from bpecompress._format import MAGIC
from bpecompress._frames.tables import SharedTable

_PIECE_SIZE = 1 << 20
_BUFFER_SIZE = 1 << 16
_HEAD_SIZE = 256  # Compressed data of this size is all but certain to hold a control character.
_CONTROL_CHARACTER = re.compile(b"[\0-\x06\x0e-\x1a]")  # Logs hold the others, such as escape.
_MAX_LAYERS = 8  # There are gzip files that decompress to themselves.


class _Format(NamedTuple):
    name: str
    suffix: str
    signatures: tuple[bytes, ...] = ()
    module: str = ""  # It is empty if the format is known but cannot be read.
    decompressor: Callable[[Any], Any] = lambda _: None  # It is given the module.


_FORMATS = (
    _Format("bpe", ".bpe", (MAGIC,), "bpecompress"),
    _Format("gzip", ".gz", (b"\x1f\x8b",), "zlib", lambda zlib: zlib.decompressobj(wbits=31)),
    _Format(
        "bzip2",
        ".bz2",
        # Text can start with "BZh9", so the mark of the first block, or of the end, must follow.
        tuple(b"BZh%d" % n + mark for n in range(1, 10) for mark in (b"1AY&SY", b"\x17rE8P\x90")),
        "bz2",
        lambda bz2: bz2.BZ2Decompressor(),
    ),
    _Format("xz", ".xz", (b"\xfd7zXZ\0",), "lzma", lambda lzma: lzma.LZMADecompressor()),
    _Format(
        "zstd",
        ".zst",
        # A file may start with a skippable frame, as those of pzstd do.
        (b"\x28\xb5\x2f\xfd", *(b"%c\x2a\x4d\x18" % n for n in range(0x50, 0x60))),
        "compression.zstd",
        lambda zstd: zstd.ZstdDecompressor(),
    ),
    _Format("7z", ".7z", (b"7z\xbc\xaf\x27\x1c",)),
    _Format("Brotli", ".br"),
    _Format("compress", ".z", (b"\x1f\x9d", b"\x1f\x1e")),
    _Format("LZ4", ".lz4", (b"\x04\x22\x4d\x18", b"\x02\x21\x4c\x18")),
    _Format("lzip", ".lz", (b"LZIP\x01",)),
    _Format("LZMA", ".lzma", (b"\x5d\0\0\x80\0",)),
    _Format("lzop", ".lzo", (b"\x89LZO\0",)),
    _Format("RAR", ".rar", (b"Rar!\x1a\x07",)),
    _Format("Snappy", ".sz", (b"\xff\x06\0\0sNaPpY",)),
    _Format("zip", ".zip", (b"PK\x03\x04",)),
    _Format("zlib", ".zz"),
)
_SIGNATURES = [signature for format in _FORMATS for signature in format.signatures]


def is_compressed(file: IO[bytes], name: str) -> bool:
    """Whether its first bytes, which this consumes, or its name show one of the formats."""
    return bool(_format_of(file.read(_HEAD_SIZE), name))


def content_of(
    file: IO[bytes], name: str, is_bpe: bool, threads: int = 1, table: SharedTable | None = None
) -> Generator[bytes, None, None]:
    """Yields pieces as they arrive. Every layer is undone, such as both of `app.log.gz.bpe`.

    `is_bpe` tells of the outermost layer. There is at least one piece, which may be empty.
    """
    if is_bpe:
        with BPEFile(file, threads=threads, table=table) as inner:
            yield from _unwrapped(iter(inner.read1, b""), PurePath(name).stem, 1, table)
    else:
        # A buffered `read` would use up a terminal's Ctrl-D without reporting the end.
        read = getattr(file, "read1", file.read)
        yield from _unwrapped(iter(partial(read, _PIECE_SIZE), b""), name, 0, table)


def open_content(file: IO[bytes], name: str, is_bpe: bool) -> io.BufferedReader:
    """The same content as a file. Closing it leaves `file` open."""
    return io.BufferedReader(_Pieces(content_of(file, name, is_bpe)), _BUFFER_SIZE)


class _Pieces(io.RawIOBase):
    def __init__(self, pieces: Generator[bytes, None, None]) -> None:
        self._pieces, self._rest = pieces, memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any, /) -> int:
        self._rest = self._rest or memoryview(next(filter(None, self._pieces), b""))
        size = min(len(buffer), len(self._rest))
        buffer[:size], self._rest = self._rest[:size], self._rest[size:]
        return size

    def close(self) -> None:
        self._pieces.close()
        super().close()


def _unwrapped(
    pieces: Iterator[bytes], name: str, layers: int, table: SharedTable | None
) -> Iterator[bytes]:
    head = b""
    for piece in pieces:  # A pipe is waited for only while a signature is still possible.
        head += piece
        if not any(signature.startswith(head) for signature in _SIGNATURES):
            break
    pieces = chain([head], pieces)
    if not (format := _format_of(head, name)):
        return pieces
    if layers == _MAX_LAYERS:
        raise BPEError(f"is compressed more than {_MAX_LAYERS} times over")
    if format.name == "bpe":
        format = format._replace(decompressor=lambda bpe: bpe.BPEDecompressor(table=table))
    return _unwrapped(_decompressed(pieces, format), PurePath(name).stem, layers + 1, table)


def _format_of(head: bytes, name: str) -> _Format | None:
    """A suffix counts where the signature is damaged or the format has none, but never for text."""
    signed = (format for format in _FORMATS if head.startswith(format.signatures))
    is_binary = _CONTROL_CHARACTER.search(head, 0, _HEAD_SIZE)
    named = (format for format in _FORMATS if is_binary and name.lower().endswith(format.suffix))
    return next(chain(signed, named), None)


def _decompressed(pieces: Iterator[bytes], format: _Format) -> Iterator[bytes]:
    """Decodes stream after stream. `bz2.open` and `lzma.open` end silently at a damaged one."""
    if not format.module:
        raise BPEError(f"cannot read the {format.name} format; decompress it first")
    try:
        module = import_module(format.module)
    except ImportError as error:
        raise BPEError(f"cannot read {format.name}: this Python lacks {format.module}") from error
    stream = format.decompressor(module)
    for data in pieces:
        while not stream.eof or (data := data.lstrip(b"\0")):  # Zeros may pad a stream.
            if stream.eof:
                stream = format.decompressor(module)
            try:
                piece = stream.decompress(data, _PIECE_SIZE)
            except MemoryError:
                raise
            except Exception as error:  # The modules' errors have no other base in common.
                raise BPEError(f"cannot decode its {format.name} data: {error}") from error
            # Only zlib hands back the input that it has not reached. The others keep it.
            data = stream.unused_data if stream.eof else getattr(stream, "unconsumed_tail", b"")
            if not (piece or data):
                break
            yield piece
    if not stream.eof:
        raise BPEError(f"its {format.name} data is cut short")
