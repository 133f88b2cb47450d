"""`.tar.bpe` for `shutil.make_archive` and `shutil.unpack_archive`, as the format "bpetar"."""

import os
import shutil
import tarfile
from contextlib import closing
from typing import Any

from bpecompress._errors import CorruptDataError, UnsupportedFormatError
from bpecompress._files.file import BPEFile
from bpecompress._format import SUFFIX
from bpecompress._frames.levels import DEFAULT_LEVEL
from bpecompress._frames.recipe import make_recipe
from bpecompress.archives import Archive, ArchiveError
from bpecompress.archives.data_extraction import DataExtraction
from bpecompress.archives.names import Selection
from bpecompress.archives.owners import owner_numbers
from bpecompress.archives.problems import Watcher
from bpecompress.archives.reader import Reader
from bpecompress.archives.writing import Source, Writer

_FORMAT = "bpetar"
_EXTENSION = ".tar" + SUFFIX


class _BadArchiveError(shutil.ReadError):
    """What shutil's callers catch. Each subclass is also the error that caused it."""

    def __init__(self, *args: object) -> None:
        super().__init__()  # OSError would take the first of two arguments for an errno.
        self.args = args


class CorruptArchiveError(CorruptDataError, _BadArchiveError):
    """The archive is damaged, cut short or not a `.bpe` file."""


class UnsupportedArchiveError(UnsupportedFormatError, _BadArchiveError):
    """Only a later release can read the archive."""


class BadTarError(tarfile.ReadError, _BadArchiveError):
    """The archive decompresses, but not to a whole tar file."""


class _StopAtFailure(Watcher):
    """As in shutil's own formats, a file that fails is fatal.

    One that grows while it is read is not, and nor is a mode or time that cannot be restored.
    """

    def failure(self, name: str, error: Exception) -> None:
        if isinstance(error, OSError) and error.errno:
            error.filename = name
        else:
            error.add_note(f"at the member {name!r}")
        raise error


def register() -> None:
    description = "tar file compressed with bpecompress"
    shutil.register_archive_format(_FORMAT, _make, description=description)
    if _FORMAT not in (name for name, _, _ in shutil.get_unpack_formats()):
        shutil.register_unpack_format(_FORMAT, [_EXTENSION], _unpack, description=description)


def _make(
    base_name: str,
    base_dir: str,
    *,
    root_dir: str | None = None,
    owner: str | None = None,
    group: str | None = None,
    dry_run: bool = False,
    **_: Any,
) -> str:
    path = os.fspath(base_name) + _EXTENSION
    if root_dir is not None:
        path = os.path.abspath(path)  # As shutil returns for its own formats.
    if dry_run:
        return path
    # As shutil does for its own formats, this passes over an owner whom the system does not know.
    uid, gid = owner_numbers(owner or "", group or "")
    overrides: dict[str, Any] = {} if uid is None else {"user": owner, "uid": uid}
    overrides |= {} if gid is None else {"group": group, "gid": gid}
    os.makedirs(os.path.dirname(path) or os.curdir, exist_ok=True)
    writer = Writer(make_recipe(DEFAULT_LEVEL), 1, Selection(), _StopAtFailure(), overrides)
    writer.write(path, [Source(os.fspath(root_dir or ""), os.fspath(base_dir) or os.curdir)])
    return path


# From Python 3.12 on, this keeps shutil from changing the process's working directory.
_make.supports_root_dir = True  # type: ignore[attr-defined]


def _unpack(path: str, folder: str, *, filter: Any = "data") -> None:
    try:
        if filter == "data":
            _unpack_data(path, folder)
        else:
            _unpack_by_tarfile(path, folder, filter)
    except CorruptDataError as error:
        raise CorruptArchiveError(error.reason, error.offset) from error
    except UnsupportedFormatError as error:
        raise UnsupportedArchiveError(error.reason, error.offset) from error
    except (tarfile.ReadError, ArchiveError) as error:
        raise BadTarError(f"{path} does not hold a whole tar file: {error}") from error


def _unpack_data(path: str, folder: str) -> None:
    with closing(Reader(path, 1)) as reader:
        try:
            DataExtraction(reader, _StopAtFailure()).run(os.fspath(folder))
        except (ValueError, OverflowError) as error:
            raise shutil.ReadError(f"{path} has an unusable member: {error}") from error


def _unpack_by_tarfile(path: str, folder: str, filter: Any) -> None:
    """Any other filter asks for what our extraction would refuse, or may change a member freely."""
    with Archive(path) as checked:
        checked.names()  # `tarfile` would pass over a bad header.
    with (
        BPEFile(path) as packed,
        tarfile.open(fileobj=packed, mode="r:", ignore_zeros=True) as archive,
    ):
        archive.extractall(folder, filter=filter)
