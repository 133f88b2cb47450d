"""A text part of the way through its merges. Traces and summaries both start here."""

import math
from collections import Counter

from bpecompress._arguments import as_bytes
from bpecompress.explain import notation
from bpecompress.reference import textbook
from bpecompress.reference.encoder import RULE_SIZE, unused_values
from bpecompress.reference.limits import broken_limit

NO_REPEATED_PAIR = "no pair occurs twice"
HOW_SYMBOLS_COUNT = (
    f"Sizes count symbols, not bytes: 1 for a character or code, {RULE_SIZE} for a rule."
)


def checked_input(data: bytes | str, merges: int | None, most: int, too_long: str) -> bytes:
    view = as_bytes(notation.to_bytes(data) if isinstance(data, str) else data)
    if len(view) > most:
        raise ValueError(too_long)
    if merges is not None and merges < 0:
        raise ValueError(f"merges must be at least 0, not {merges}")
    return bytes(view)


def entropy(data: bytes, characters: bool = False) -> float:
    """Order 0, in bits per byte or character: the least for a code that takes each alone."""
    counts = Counter(notation.to_text(data) if characters else data)
    size = counts.total()
    return sum(n * math.log2(size / n) for n in counts.values()) / max(size, 1)


def outcome(sizes: list[int], stop_reason: str, unit: str) -> list[str]:
    """In sentences, from the totals after 0, 1, 2... merges."""
    table, least = RULE_SIZE * (len(sizes) - 1), min(sizes)
    return [
        f"Stopped: {stop_reason}.",
        f"{notation.amount(sizes[0], unit)} became {sizes[-1] - table:,} of data"
        f" + {table:,} of table = {sizes[-1]:,}.",
        f"The total is smallest after step {sizes.index(least)}, at {notation.amount(least, unit)}."
        if least < sizes[0]
        else "The table never pays: the text is smallest as it is.",
    ]


class Merging:
    """`symbols` and `rules` are as `reference.textbook` has them.

    The literals are the 256 bytes, or else the text's distinct characters, numbered in order.
    """

    def __init__(self, data: bytes, characters: bool) -> None:
        self.characters = characters
        self.rules: list[str] = []
        if characters:
            text = notation.to_text(data)
            alphabet = sorted(set(text))
            self.symbols = text.translate({ord(c): number for number, c in enumerate(alphabet)})
            self.names = list(map(notation.character_literal, alphabet))
        else:
            self.symbols = textbook.to_symbols(data)
            self.names = list(map(notation.literal, range(textbook.LITERALS)))
        self.literals = len(self.names)
        self._expansions = list(map(chr, range(self.literals)))
        self._data_size = len(data)
        self._free_values = len(unused_values(data))
        self._labels = notation.labels_for(data)

    @property
    def newest(self) -> str:
        """The symbol that the last merge made."""
        return chr(len(self.names) - 1)

    @property
    def newest_expansion(self) -> str:
        """All that it stands for, spelled."""
        return self.spell(self._expansions[-1])

    @property
    def table_size(self) -> int:
        return RULE_SIZE * len(self.rules)

    def spell(self, symbols: str) -> str:
        return notation.spell(self.names[ord(symbol)] for symbol in symbols)

    def out_of_rules(self, merges: int | None) -> str | None:
        """Why there can be no further rule, if so. Codes for characters need no byte values."""
        if len(self.rules) == merges:
            return f"the limit of {notation.amount(merges, 'merge')} was reached"
        if len(self.rules) == self._free_values and not self.characters:
            return "no unused byte value is left for a code"
        return None

    def breaks_format(self, pair: str) -> str | None:
        """Why no file could hold a rule for `pair`, if so. Characters never go into a file."""
        broken = None if self.characters else broken_limit([*self.rules, pair], self._data_size)
        return broken and f"the file format allows no more: {broken}"

    def merge(self, pair: str) -> None:
        self.symbols = textbook.merge(self.symbols, pair, self.rules, self.literals)
        self._expansions.append("".join(self._expansions[ord(half)] for half in pair))
        self.names.append(next(self._labels))
