"""Cuts a long document into parts whose ids add up to those of the whole.

Encoding the two sides of a cut apart would not do, since many tokenizers put a space before a text.
So a part starts with a lead, which repeats the text before the cut, and whose ids are dropped. A
cut is made only where the text after it leaves the lead's ids as they are. That test is blind
only to a tokenizer whose choices depend on text further than `_CONTEXT` from the cut.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

# A part has at least this many characters, unless it ends its document. Larger ones take more
# memory and are no faster, and smaller ones spend more time on being handed to a thread.
PART_SIZE = 1 << 18
_CONTEXT = 1024  # A cut is tested with this many characters on each side.
_RETRY_AFTER = 8 * _CONTEXT  # This keeps failed tests cheap beside the encoding itself.
_END_OF_WORD = re.compile(r"\w(?=\W)")


class Part(NamedTuple):
    text: str
    lead_ids: int  # This many ids at its start belong to the part before.
    is_first: bool
    is_last: bool


def parts_of(pieces: Iterable[str], encode: Callable[[str], list[int]]) -> Iterator[Part]:
    """`pieces` are one document, cut anywhere. Text that offers no cut stays in one part."""
    held, lead_ids, is_first = "", 0, True
    start, earliest = 0, PART_SIZE  # In `held`, the part starts and may first end here.
    for piece in pieces:
        held, start, earliest = held[start:], 0, earliest - start
        held += piece
        while earliest < (latest := len(held) - _CONTEXT):
            if not (found := _END_OF_WORD.search(held, earliest, latest)):
                earliest = latest
                break
            cut = found.end()
            lead = encode(held[cut - _CONTEXT : cut])
            if encode(held[cut - _CONTEXT : cut + _CONTEXT])[: len(lead)] == lead:
                yield Part(held[start:cut], lead_ids, is_first, False)
                lead_ids, is_first = len(lead), False
                start, earliest = cut - _CONTEXT, cut + PART_SIZE
            else:
                earliest = cut + _RETRY_AFTER
    yield Part(held[start:], lead_ids, is_first, True)
