"""Parses the partitions of a CSV file so that they agree with one reading of the whole."""

import csv
import io
import re
from bisect import bisect_left
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import dask.dataframe as dd
import pandas as pd
from dask.dataframe.utils import clear_known_categories

from bpecompress.integrations.dask.lines import TextFile

_SAMPLE_SIZE = 256 << 10
_WHOLE_FILE_OPTIONS = (
    "nrows",
    "skipfooter",
    "chunksize",
    "iterator",
    "lineterminator",
    "compression",
)

Options = dict[str, Any]


def read_table(file: TextFile, blocksize: int | str | None, options: Options) -> Any:
    for name in _WHOLE_FILE_OPTIONS:
        if name in options:
            raise ValueError(f"{name} cannot be applied to partitions")
    if not isinstance(options.get("skiprows") or 0, Integral):
        raise ValueError("only a number can be applied to partitions as skiprows")
    spans = file.spans(blocksize, options.get("encoding") or "utf-8")
    lead = b""
    if len(spans) > 1:
        data = file.lines_starting_in(range(_SAMPLE_SIZE))
        _refuse_open_quotes(data, options)
        lead = _header_and_first_row(data, options)
    if lead:
        sample = _parse(data, options)
    else:
        spans = [range(file.size)]
        sample = _sample_of_whole(file, options)
    meta = clear_known_categories(sample.iloc[:0])
    parser = _PartitionParser(file, lead, _with_text_kept(sample, options), meta)
    return dd.from_map(parser, spans, meta=meta, label="read-bpe-csv", enforce_metadata=False)


@dataclass(frozen=True)
class _PartitionParser:
    """Each partition is parsed behind the file's own start, whose rows are then dropped.

    pandas takes the names from the header and the number of fields from the first row. It thus
    sees the same ones every time, wherever comments, blank lines or a BOM put them.
    """

    file: TextFile
    lead: bytes  # The file up to the end of its first row. It is empty if the file is not split.
    options: Options
    meta: Any

    def __call__(self, span: range) -> Any:
        start = max(span.start, len(self.lead))
        data = self.file.lines_starting_in(range(start, max(start, span.stop)))
        if self.lead:
            _refuse_open_quotes(data, self.options)
        frame = _parse(self.lead + data, self.options)
        if span.start:
            frame = frame.iloc[len(_parse(self.lead, self.options)) :]
        return self._with_planned_types(frame)

    def _with_planned_types(self, frame: Any) -> Any:
        widened = {}
        for name, planned in self.meta.dtypes.items():
            found = frame[name].dtype
            if found.name == planned.name:
                continue
            if not (planned.name == "object" or (found.kind in "iu" and planned.kind == "f")):
                raise ValueError(
                    f"column {name!r} starts as {planned} but later holds {found}; give its dtype"
                )
            widened[name] = planned
        return frame.astype(widened) if widened else frame


def _parse(data: bytes, options: Options) -> Any:
    return pd.read_csv(io.BytesIO(data), **options)


def _sample_of_whole(file: TextFile, options: Options) -> Any:
    """pandas finds the sample's end itself here, since a line end may lie inside quotes."""
    with file.open() as content:
        rows = content.read(_SAMPLE_SIZE).count(b"\n") + 1
        content.seek(0)
        limit = {} if file.size <= _SAMPLE_SIZE else {"nrows": rows}
        return pd.read_csv(content, **options | limit)


def _header_and_first_row(data: bytes, options: Options) -> bytes:
    """The fewest lines from the start of `data` that hold a row, or none if it has no row."""

    def has_row(end: int) -> bool:
        try:
            return len(_parse(data[:end], options)) > 0
        except (ValueError, csv.Error):  # The header is incomplete. Other faults recur later.
            return False

    ends = [newline.end() for newline in re.finditer(b"\n", data)]
    found = bisect_left(ends, True, key=has_row)
    return data[: ends[found]] if found < len(ends) else b""


def _with_text_kept(sample: Any, options: Options) -> Options:
    """Fix the type of text columns, or a partition with only "007" in one would make that 7."""
    given = options.get("dtype")
    if not isinstance(given, dict | None):
        return options
    decided = {*(given or ()), *(options.get("converters") or ())}
    texts = {
        name: column.dtype
        for name, column in sample.items()
        if name not in decided and pd.api.types.infer_dtype(column) == "string"
    }
    return options | {"dtype": texts | (given or {})} if texts else options


def _refuse_open_quotes(data: bytes, options: Options) -> None:
    """Both the first and the last line of a field with newlines have an odd number of quotes."""
    dialect = options.get("dialect")
    dialect = csv.get_dialect(dialect) if isinstance(dialect, str) else dialect

    def setting(name: str, default: Any = None) -> Any:
        return getattr(dialect, name, options.get(name, default))

    quote = (setting("quotechar", '"') or "").encode()
    if escape := setting("escapechar"):
        data = re.sub(re.escape(escape.encode()) + b"[^\n]", b"", data)
        if escape.encode() + b"\n" in data:
            raise ValueError("an escaped newline cannot be split safely; pass blocksize=None")
    if setting("quoting") == csv.QUOTE_NONE or not quote or quote not in data:
        return
    others = bytes(range(256)).translate(None, quote + b"\n")
    if quote in data.translate(None, others).replace(quote * 2, b""):
        raise ValueError(
            "a line has an odd number of quotes, so a field may hold a newline and cannot be split "
            "safely; pass blocksize=None, or quoting=csv.QUOTE_NONE if quotes are ordinary text"
        )
