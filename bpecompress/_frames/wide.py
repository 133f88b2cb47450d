"""Encodes content in wide codes, as one block or, if one table is not enough, as several."""

from collections.abc import Callable
from typing import NamedTuple

from bpecompress._core.learn.grammar import Grammar
from bpecompress._core.learn.learning import learn, refine
from bpecompress._core.settings import WideEffort
from bpecompress._core.wide_codes.encoder import write_payload

# A table with this many symbols has run out of codes, or nearly so.
_CROWDED = 60_000


class _Draft(NamedTuple):
    raw: memoryview
    grammar: Grammar
    payload: bytes


def encode_wide(
    raw: memoryview, effort: WideEffort, checkpoint: Callable[[], None]
) -> list[tuple[memoryview, bytes]]:
    """Return each block's content and payload."""
    effort = effort.for_size(len(raw))

    def draft(raw: memoryview) -> _Draft:
        grammar = Grammar(raw)
        learn(grammar, effort, checkpoint)
        return _Draft(raw, grammar, write_payload(grammar))

    if not effort.parses:
        return [(raw, draft(raw).payload)]
    blocks = []
    drafts = [draft(raw)]  # The next block is the last.
    while drafts:
        raw, grammar, payload = drafts.pop()
        if grammar.symbol_count > _CROWDED:
            halves = [draft(raw[len(raw) // 2 :]), draft(raw[: len(raw) // 2])]
            if sum(len(half.payload) for half in halves) < len(payload):
                drafts += halves
                continue
            del halves
        if len(payload) < len(raw):  # Otherwise it is noise, and no parse will help.
            refine(grammar, effort, checkpoint)
            payload = min(payload, write_payload(grammar), key=len)
        blocks.append((raw, payload))
    return blocks
