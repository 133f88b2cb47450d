"""Decompression of data that is all in memory."""

from contextlib import closing
from functools import partial

from bpecompress._arguments import (
    Buffer,
    OutputLimit,
    as_bytes,
    as_writable_bytes,
    most_output,
    over_the_limit,
)
from bpecompress._core.base.buffers import BlankBytes
from bpecompress._core.coders.table_codes.table import SharedTable, usable_table
from bpecompress._core.frame.survey import Survey, decode_frames
from bpecompress._errors import BPEError, OutputLimitError
from bpecompress._frames.failures import advise
from bpecompress._frames.threads import LEAST_DECODING_JOB, OrderedPool

_ALWAYS_ALLOWED = most_output(..., 0)  # By default, whatever the size of the input.


def decompress(
    data: Buffer,
    *,
    max_output_size: OutputLimit = ...,
    threads: int = 1,
    table: SharedTable | None = None,
) -> bytes:
    """Return the content of all the frames in `data`.

    Output beyond `max_output_size` is refused before any is allocated. The default is the larger
    of 2 GiB and 100 times the input; None lifts the limit.
    """
    source = data if type(data) is bytes else as_bytes(data)
    if table is not None:
        usable_table(table)
    try:
        if max_output_size is ... and threads == 1:
            content = decode_frames(source, _ALWAYS_ALLOWED, table)
            if content is not None:
                return content
        survey = Survey(source, most := most_output(max_output_size, len(source)), table)
        if survey.size > most:
            raise over_the_limit(most)
        if threads == 1:
            return survey.decode()
        output = BlankBytes(survey.size)
        _decode_on_threads(survey, output, threads)
        return output.value
    except BPEError as error:
        advise(error, _InMemory(source), table)
        raise


def decompress_into(
    data: Buffer, out: Buffer, *, threads: int = 1, table: SharedTable | None = None
) -> int:
    """Write the content of all the frames in `data` to the start of `out`, and return its size.

    The rest of `out` is left alone, and so is all of it if the content does not fit.
    """
    target = as_writable_bytes(out)
    source = data if type(data) is bytes else as_bytes(data)
    try:
        survey = Survey(source, len(target), usable_table(table))
        if survey.size > len(target):
            raise OutputLimitError(
                f"the output is larger than out, which has {len(target):,} bytes"
            )
        if threads == 1:
            survey.decode_into(target, 0, survey.block_count)
            survey.complete_into(target, 0, survey.block_count)
        else:
            _decode_on_threads(survey, target, threads)
        return survey.size
    except BPEError as error:
        advise(error, _InMemory(source), table)
        raise


class _InMemory:
    def __init__(self, data: bytes | memoryview) -> None:
        self._data, self.size = data, len(data)

    def read_at(self, offset: int, size: int) -> bytes:
        return bytes(self._data[offset : offset + size])


def _decode_on_threads(survey: Survey, out: Buffer, threads: int) -> None:
    count = survey.block_count
    step = max(LEAST_DECODING_JOB * count // max(survey.size, 1), 1)
    with closing(OrderedPool[None](threads, lambda _: None)) as pool:
        for stage in survey.decode_into, survey.complete_into:
            for first in range(0, count, step):
                submit = pool.submit_last if first + step >= count else pool.submit
                submit(partial(stage, out, first, min(first + step, count)))
