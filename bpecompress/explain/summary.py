"""The outcome of the textbook method on a whole file, without the text of each step."""

import heapq
from collections import Counter
from dataclasses import asdict, dataclass
from operator import itemgetter
from typing import Any

from bpecompress._frames.compression import compress
from bpecompress._frames.levels import DEFAULT_LEVEL
from bpecompress.explain.merging import NO_REPEATED_PAIR, Merging, checked_input, entropy
from bpecompress.reference import textbook

MAX_SUMMARY_SIZE = 1 << 20
# Characters never run out of codes, and each merge takes a pass over the text.
_DEFAULT_MERGES = 500
_LEVELS = (3, DEFAULT_LEVEL)


@dataclass(frozen=True)
class Rule:
    """Spelled as `notation` says."""

    code: str
    pair: str
    expansion: str
    count: int


@dataclass(frozen=True)
class Summary:
    characters: bool
    rules: list[Rule]
    sizes: list[int]  # Data plus table, after 0, 1, 2... merges.
    stop_reason: str
    entropy: float  # Order 0, in bits per byte or character.
    file_sizes: dict[int, int]  # The bytes of a real `.bpe` file, by level.

    @property
    def unit(self) -> str:
        """What `sizes` counts."""
        return "symbol" if self.characters else "byte"

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"unit": self.unit}


def summarize(data: bytes | str, *, merges: int | None = None, characters: bool = False) -> Summary:
    """Make the same merges as `trace`, on up to 1 MiB. Unless told otherwise, stop after 500."""
    too_long = "a summary takes at most 1 MiB; use an excerpt, or bpe -v for the whole"
    data = checked_input(data, merges, MAX_SUMMARY_SIZE, too_long)
    limit = _DEFAULT_MERGES if merges is None else merges
    text = Merging(data, characters)
    ranking = _Ranking(text.symbols)
    rules, sizes = [], [len(text.symbols)]
    while True:
        pair, count = ranking.best(text.symbols)
        if count < 2:
            stop_reason = NO_REPEATED_PAIR
            break
        if obstacle := text.out_of_rules(limit) or text.breaks_format(pair):
            stop_reason = obstacle
            break
        text.merge(pair)
        ranking.update(text.symbols, pair, text.newest)
        rules.append(Rule(text.names[-1], text.spell(pair), text.newest_expansion, count))
        sizes.append(len(text.symbols) + text.table_size)
    file_sizes = {level: len(compress(data, level)) for level in _LEVELS}
    return Summary(characters, rules, sizes, stop_reason, entropy(data, characters), file_sizes)


class _Ranking:
    """Finds `textbook.best_pair` without counting every pair again after each merge.

    A pair's count can only fall once the pair exists. So the heap may hold counts that are too
    high, and the first entry to reach the top with its true count is the best. `_counts` is exact
    except for doubled symbols, whose count depends on the lengths of their runs.
    """

    def __init__(self, symbols: str) -> None:
        self._counts = textbook.count_pairs(symbols)
        self._heap = [(-count, pair) for pair, count in self._counts.items()]
        heapq.heapify(self._heap)

    def best(self, symbols: str) -> tuple[str, int]:
        while self._heap:
            negated, pair = self._heap[0]
            if pair[0] == pair[1]:
                self._counts[pair] = symbols.count(pair)
            if self._counts[pair] == -negated:
                return pair, -negated
            heapq.heapreplace(self._heap, (-self._counts[pair], pair))
        return "", 0

    def update(self, symbols: str, pair: str, code: str) -> None:
        """In `symbols`, `code` has just replaced `pair`, and so takes over its neighbours."""
        left, right = pair[0], pair[1]
        gaps = symbols.split(code)
        before = Counter(map(itemgetter(slice(-1, None)), gaps[:-1]))
        after = Counter(map(itemgetter(slice(1)), gaps[1:]))
        del before[""], after[""]
        moves = [(other + left, other + code, count) for other, count in before.items()]
        moves += [(right + other, code + other, count) for other, count in after.items()]
        if adjacent := gaps[1:-1].count(""):
            moves.append((right + left, code + code, adjacent))
        for old, new, count in moves:
            if old[0] != old[1]:
                self._counts[old] -= count
            self._counts[new] = count
            heapq.heappush(self._heap, (-count, new))
        self._counts[pair] = 0
