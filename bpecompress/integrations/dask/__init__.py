"""Reads one large `.bpe` text file as many Dask partitions. Workers need no `register()`."""

from __future__ import annotations

import codecs
import io
import os
from functools import partial
from typing import Any

import dask.bag

from bpecompress._frames.tables import SharedTable
from bpecompress.integrations.dask.lines import TextFile

__all__ = ["read_csv", "read_text"]

_BLOCKSIZE = "64 MiB"


def read_text(
    path: str | os.PathLike[str],
    *,
    blocksize: int | str | None = _BLOCKSIZE,
    encoding: str = "utf-8",
    errors: str = "strict",
    table: SharedTable | None = None,
) -> dask.bag.Bag:
    """A bag of lines, with a partition for each `blocksize` bytes of content.

    Line endings become "\\n", as in a text file, and a UTF-8 BOM is dropped.
    """
    file = TextFile.at(path, table)
    spans = dask.bag.from_sequence(file.spans(blocksize, encoding), partition_size=1)
    bag: dask.bag.Bag = spans.map(partial(_decoded_lines, file, encoding, errors)).flatten()
    return bag


def read_csv(
    path: str | os.PathLike[str],
    *,
    blocksize: int | str | None = _BLOCKSIZE,
    table: SharedTable | None = None,
    **options: Any,
) -> Any:
    """A Dask DataFrame, with a partition for each `blocksize` bytes of content.

    `options` go to `pandas.read_csv`. A newline inside quotes raises `ValueError` unless there is
    only one partition, which `blocksize=None` ensures.
    """
    from bpecompress.integrations.dask.tables import read_table  # A bag needs no pandas.

    return read_table(TextFile.at(path, table), blocksize, options)


def _decoded_lines(file: TextFile, encoding: str, errors: str, span: range) -> list[str]:
    if codecs.lookup(encoding).name in ("utf-8", "utf-8-sig"):
        encoding = "utf-8" if span.start else "utf-8-sig"  # Only the file's start can be a BOM.
    return list(io.TextIOWrapper(io.BytesIO(file.lines_starting_in(span)), encoding, errors))
