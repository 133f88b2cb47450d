"""Folders in `.tar.bpe` archives, with an index that finds a member without decoding the rest."""

from bpecompress.archives.archive import Archive, create
from bpecompress.archives.problems import ArchiveError, Problem

__all__ = ["Archive", "ArchiveError", "Problem", "create"]
