"""Encodes only as much of each long text as a row can hold, if rows are cut on the right."""

from array import array
from collections.abc import Callable
from contextlib import closing
from functools import partial
from itertools import chain, groupby
from typing import NamedTuple

from bpecompress._frames.threads import OrderedPool
from bpecompress.tokenizers.models._encoder import END_OF_TEXT, Ids
from bpecompress.tokenizers.output._rows import lengths_of

# The first try takes so many characters for each id, and the spare ones for the end that it drops.
# With more, a second try is rarer, and the first is slower.
_CHARACTERS_FOR_AN_ID, _SPARE_CHARACTERS = 6, 512
# A text is at least so many times as long as a try, and each try so many times the last. Tries that
# fail therefore add at most a third to the work of encoding all of it.
_TRY_FACTOR = 4
_TEXTS_IN_A_JOB = 64  # More would share out worse among threads, and fewer cost more to hand over.


def _first_try(count: int) -> int:
    return _CHARACTERS_FOR_AN_ID * count + _SPARE_CHARACTERS


def _is_long(length: int, count: int) -> bool:
    """Whether it pays to take `count` ids from the start of a text of this length."""
    return length >= _TRY_FACTOR * _first_try(count)


def has_a_long_text(sides: list[list[str]], room: int) -> bool:
    return _is_long(max(map(len, chain(*sides)), default=0), room)


class Filler(NamedTuple):
    encode: Callable[[list[str]], Ids]
    encode_start: Callable[[str], Ids]  # It gives ids that any longer text would start with too.
    threads: int

    def sides(self, sides: list[list[str]], room: int, shares: bool) -> "list[array[int]]":
        """Ids that `assemble` cuts to the same rows as it would the ids of the whole texts."""
        if not (shares and room % 2 and len(sides) == 2 and len(sides[0]) == len(sides[1])):
            return [self._side(texts, [room + 1] * len(texts)) for texts in sides]
        # The odd id of the room goes to the longer text of a pair, so one side is counted in full.
        order = 1 if sum(map(len, sides[0])) <= sum(map(len, sides[1])) else -1
        shorter, longer = sides[::order]
        # No try is made for as many ids as a text has characters.
        counted = self._side(shorter, list(map(len, shorter)))
        counts = [max(room, length) + 1 for length in lengths_of(counted)]
        return [counted, self._side(longer, counts)][::order]

    def _side(self, texts: list[str], counts: list[int]) -> "array[int]":
        """For each text, all its ids or at least its count of them, and then END_OF_TEXT."""
        ids, rows = array("I"), list(zip(texts, counts, strict=True))
        with closing(OrderedPool(self.threads, ids.extend)) as pool:
            for start in range(0, len(rows), _TEXTS_IN_A_JOB):
                pool.submit(partial(self._job, rows[start : start + _TEXTS_IN_A_JOB]))
            pool.drain()
        return ids

    def _job(self, rows: list[tuple[str, int]]) -> "array[int]":
        ids = array("I")
        for is_long, run in groupby(rows, lambda row: _is_long(len(row[0]), row[1])):
            if is_long:
                for text, count in run:
                    self._add_start(text, count, ids)
            else:
                self.encode([text for text, _ in run]).extend(ids)
        return ids

    def _add_start(self, text: str, count: int, ids: "array[int]") -> None:
        size, before = _first_try(count), len(ids)
        while _TRY_FACTOR * size <= len(text):
            self.encode_start(text[:size]).extend(ids)
            if len(ids) - before >= count:
                ids.append(END_OF_TEXT)
                return
            del ids[before:]
            size *= _TRY_FACTOR
        self.encode([text]).extend(ids)
