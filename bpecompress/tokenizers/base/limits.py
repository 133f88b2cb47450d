"""What a tokenizer may ask of the machine, so that a stranger's file cannot exhaust it.

Every limit is far above any published model's needs. docs/tokenizer-files.md lists them.
Fields of the wrong type are passed over here, since their readers refuse them.
"""

import base64
import math
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any, NoReturn

from bpecompress.tokenizers.base.errors import TokenizerError
from bpecompress.tokenizers.files.schema import Json, objects_in

MOST_STAGES = 64  # In each of the normalizer, pre-tokenizer, post-processor and decoder.
LONGEST_INSERTION = 64  # The bytes that a stage may put in place of a match, or before a word.
# The worst case of a file's replacements, multiplied together, bounds any one step of encoding.
MOST_STATED_GROWTH = 1024
MOST_DECODER_GROWTH = 16
MOST_GROWTH = 32  # How many times longer than it came in a text may be between two stages.
GROWTH_ALLOWANCE = 256  # These bytes come on top, so that a short text has room for a prefix.
MOST_TEMPLATE_IDS = 256
LONGEST_PADDING = 1 << 16
LONGEST_PIECE = 1024  # In characters. A search may walk this far from every place in a text.
LONGEST_PATTERN = 10_000
LONGEST_UNROLLED_PATTERN = 200_000
PATTERN_SECONDS = 1.0
PATTERN_SECONDS_PER_BYTE = 20e-6

_SECTIONS = "normalizer", "pre_tokenizer", "post_processor", "decoder"
# It captures the bracket before a repeat, if there is one, and the least count.
_REPEAT = re.compile(r"(\)?)(?:\+|\{(\d+))")
_RECURSION = re.compile(r"\(\?(?:R|[+-]?\d|&|P[>&])")


def check(document: Json) -> None:
    for name in _SECTIONS:
        stages = [part for part in objects_in(document.get(name)) if "type" in part]
        at_most(MOST_STAGES, len(stages), f"the number of stages in the {name}")
        most_growth = MOST_DECODER_GROWTH if name == "decoder" else MOST_STATED_GROWTH
        at_most(most_growth, math.prod(map(_growth, stages)), f"the possible growth in the {name}")
        for form in "single", "pair":
            ids = sum(_template_ids(stage, form) for stage in stages)
            at_most(MOST_TEMPLATE_IDS, ids, "the number of ids in the template")
    for part in objects_in(document.get("padding")):
        for length in part.get("Fixed"), part.get("pad_to_multiple_of"):
            if isinstance(length, int):
                at_most(LONGEST_PADDING, length, "the length of the padding")
    at_most(LONGEST_PIECE, _longest_piece(document), "the length of a token")


def check_pattern(source: str) -> None:
    """`regex` compiles a repeat as a copy for each time that it must match, and one more.

    Repeated groups are all taken to be nested, which needs no parser and never counts too few.
    """
    at_most(LONGEST_PATTERN, len(source), "the length of a pattern")
    if _RECURSION.search(source):
        raise TokenizerError("a recursive pattern is not supported")
    of_groups = of_one_item = 1.0
    for bracket, least in _REPEAT.findall(source):
        copies = float(least or 1) + 1
        if bracket:
            of_groups *= copies
        else:
            of_one_item = max(of_one_item, copies)
    size = len(source) * of_groups * of_one_item
    at_most(LONGEST_UNROLLED_PATTERN, size, "the length of a pattern with its repeats written out")


class TimedPattern:
    """A compiled pattern with one allowance of processor time for all the words of `size` bytes."""

    def __init__(self, pattern: Any, size: int) -> None:
        self._pattern = pattern
        # The time comes in halves, so that one long pause to collect garbage cannot use it all.
        self._halves = [(PATTERN_SECONDS + PATTERN_SECONDS_PER_BYTE * size) / 2] * 2
        self._deadline = 0.0

    def _time_left(self) -> float:
        now = time.thread_time()
        if now >= self._deadline and self._halves:
            self._deadline = now + self._halves.pop()
        return self._deadline - now

    def finditer(self, text: str) -> Iterator[Any]:
        """`regex` times the whole process. If other threads used up the time, it tries again."""
        done, busy_threads = 0, 1
        while (left := self._time_left()) > 0:
            try:
                matches = self._pattern.finditer(text, timeout=left * busy_threads)
                for found in islice(matches, done, None):
                    done += 1
                    yield found
            except TimeoutError:
                if time.thread_time() < self._deadline:
                    busy_threads *= 2
            else:
                return
        raise TokenizerError(f"the pattern {self._pattern.pattern!r:.80} is over its time limit")


def longest_result(size: int, texts: int) -> int:
    return MOST_GROWTH * size + GROWTH_ALLOWANCE * texts


def refuse_growth() -> NoReturn:
    raise TokenizerError(f"the tokenizer grows the text over the limit of {MOST_GROWTH} times")


def at_most(limit: int, amount: float, what: str) -> None:
    if amount > limit:
        raise TokenizerError(f"{what} is over the limit of {limit:,}")


def _growth(stage: Json) -> float:
    """How many times longer the stage's own replacements can make a text."""
    for name in "content", "prepend":
        if isinstance(inserted := stage.get(name), str):
            at_most(LONGEST_INSERTION, len(inserted.encode()), f"the size of a stage's {name}")
    match stage:
        case {"type": "Replace", "pattern": {"String": str(old)}, "content": str(new)} if old:
            return max(len(new.encode()) / len(old.encode()), 1)
        case {"type": "Replace", "content": str(new)}:
            return len(new.encode()) + 1  # An empty match may come before every byte.
        case {"type": "Precompiled", "precompiled_charsmap": str(encoded)}:
            with suppress(ValueError):
                blob = base64.b64decode(encoded)
                replacements = blob[4 + int.from_bytes(blob[:4], "little") :]  # After the trie.
                return max(1, *map(len, replacements.split(b"\0")))
    return 1


def _template_ids(stage: Json, form: str) -> int:
    count = 0
    for item in objects_in(stage.get(form)):
        match item, stage.get("special_tokens"):
            case {"SpecialToken": {"id": str(name)}}, dict(named):
                count += max(_length(named.get(name), "ids"), 1)
    return count + _length(stage, "cls") + _length(stage, "sep")


def _length(holder: Any, name: str) -> int:
    value = holder.get(name) if isinstance(holder, dict) else None
    return len(value) if isinstance(value, list) else 0


def _longest_piece(document: Json) -> int:
    """BPE makes no search, and special tokens are looked for only if the caller asks."""
    added = list(objects_in(document.get("added_tokens")))
    pieces = [token.get("content") for token in added]
    match document.get("model"):
        case {"merges": _}:
            pass
        case {"vocab": dict(vocab)}:
            pieces += vocab
        case {"vocab": list(vocab)}:
            pieces += [entry[0] for entry in vocab if isinstance(entry, list) and entry]
    special = {str(token.get("content")) for token in added if token.get("special")}
    return max((len(p) for p in pieces if isinstance(p, str) and p not in special), default=0)
