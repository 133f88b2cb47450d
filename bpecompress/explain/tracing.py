"""Runs the textbook algorithm and records each merge."""

import re
from collections.abc import Iterable

from bpecompress._arguments import as_bytes
from bpecompress.explain import notation
from bpecompress.explain.steps import Step, Trace
from bpecompress.reference import textbook
from bpecompress.reference.encoder import RULE_SIZE, unused_values
from bpecompress.reference.limits import broken_limit

MAX_SIZE = 4096
_PAIRS_SHOWN = 5


def trace(
    data: bytes | str,
    *,
    merges: int | None = None,
    pairs: str | Iterable[str | bytes] | None = None,
) -> Trace:
    """Merge the most frequent pair while one occurs twice. Text is taken as UTF-8.

    `merges` stops early. `pairs`, such as `["aa", "ab", "ZY"]` or `"aa,ab,ZY"`, makes those choices
    instead, and each step says whether its choice was a most frequent pair.
    """
    view = as_bytes(notation.to_bytes(data) if isinstance(data, str) else data)
    if len(view) > MAX_SIZE:
        raise ValueError(
            f"a trace takes at most {MAX_SIZE:,} bytes; use an excerpt, or bpe -v for the whole"
        )
    if merges is not None and merges < 0:
        raise ValueError(f"merges must be at least 0, not {merges}")
    data = bytes(view)
    choices = None if pairs is None else notation.read_list(pairs, 2, "ab")
    tracer = _Tracer(data)
    stop_reason = tracer.run(merges, choices)
    return Trace(
        data,
        tracer.steps,
        tracer.spell(tracer.symbols),
        stop_reason,
        None if choices is None else trace(data).sizes,
        tracer.rules,
        tracer.symbols,
    )


class _Tracer:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.symbols = textbook.to_symbols(data)
        self.rules: list[str] = []
        self.steps: list[Step] = []
        self._names = [notation.literal(value) for value in range(textbook.LITERALS)]
        self._labels = notation.labels_for(data)

    def spell(self, symbols: str) -> str:
        return notation.spell(self._names[ord(symbol)] for symbol in symbols)

    def run(self, merges: int | None, choices: list[list[str]] | None) -> str:
        """Returns why it stopped."""
        free_values = len(unused_values(self.data))
        while True:
            counts = textbook.count_pairs(self.symbols)
            if choices is not None and len(self.steps) == len(choices):
                return "the given pairs are used up"
            if choices is None and max(counts.values(), default=0) < 2:
                return "no pair occurs twice"
            if len(self.steps) == merges:
                return f"the limit of {merges} {'merge' if merges == 1 else 'merges'} was reached"
            if len(self.steps) == free_values:
                return "no unused byte value is left for a code"
            pair = self._find(choices[len(self.steps)], counts) if choices else None
            pair = pair or textbook.best_pair(counts)
            if broken := broken_limit([*self.rules, pair], len(self.data)):
                return f"the file format allows no more: {broken}"
            self._merge(pair, counts)

    def _find(self, names: list[str], counts: dict[str, int]) -> str:
        # A letter that became a code is not in the text, so the later meaning is the one in use.
        symbol_of = {name: chr(number) for number, name in enumerate(self._names)}
        pair = "".join(symbol_of.get(name, "") for name in names)
        if pair not in counts:
            shown = notation.visible(notation.spell(names))
            raise ValueError(f"the pair {shown} does not occur at step {len(self.steps) + 1}")
        return pair

    def _merge(self, pair: str, counts: dict[str, int]) -> None:
        ranked = sorted(counts, key=lambda pair: (-counts[pair], pair))
        leaders = [other for other in ranked if counts[other] == counts[ranked[0]]]
        matches = [found.start() for found in re.finditer(re.escape(pair), self.symbols)]
        self.symbols = textbook.merge(self.symbols, pair, self.rules)
        self._names.append(next(self._labels))
        expansion = textbook.expand(chr(len(self._names) - 1), self.rules)
        self.steps.append(
            Step(
                number=len(self.rules),
                code=self._names[-1],
                left=self.spell(pair[0]),
                right=self.spell(pair[1]),
                expansion=notation.spell_bytes(expansion),
                count=counts[pair],
                top_pairs=[(self.spell(p), counts[p]) for p in ranked[:_PAIRS_SHOWN]],
                tied=[self.spell(other) for other in leaders] if leaders[1:] else [],
                reason=self._reason(pair, leaders, counts),
                is_most_frequent=pair in leaders,
                matches=matches,
                encoded=self.spell(self.symbols),
                data_size=len(self.symbols),
                table_size=RULE_SIZE * len(self.rules),
            )
        )

    def _reason(self, pair: str, leaders: list[str], counts: dict[str, int]) -> str:
        def show(symbols: str) -> str:
            return notation.visible(self.spell(symbols))

        best, top = leaders[0], counts[leaders[0]]
        if pair not in leaders:
            return (
                f"Not a most frequent pair: {show(pair)} has a count of {counts[pair]},"
                f" but {show(best)} has {top}."
            )
        if top < 2:
            return "No pair occurs twice, so the method would have stopped before this step."
        if len(leaders) == 1:
            return f"{show(pair)} is the most frequent pair."
        tie = f"{len(leaders)} pairs tie at {top}."
        if pair != best:
            return f"{tie} {show(pair)} is one of them; the tie rule would take {show(best)}."
        half = int(best[0] == leaders[1][0])
        mine, rival = best[half], leaders[1][half]
        if ord(rival) < textbook.LITERALS:
            why = f"byte {ord(mine)} is below byte {ord(rival)}"
        else:
            why = "literals come before codes" if ord(mine) < textbook.LITERALS else "it is older"
        return (
            f"{tie} {show(pair)} has the smaller {('left', 'right')[half]} symbol:"
            f" {show(mine)} comes before {show(rival)}, since {why}."
        )
