"""Runs the textbook algorithm and records each merge."""

import re
from collections.abc import Iterable, Sequence

from bpecompress.explain import notation
from bpecompress.explain.merging import NO_REPEATED_PAIR, Merging, checked_input
from bpecompress.explain.steps import Step, Trace
from bpecompress.reference import textbook

MAX_SIZE = 4096
_PAIRS_SHOWN = 5

_Choice = int | list[str]  # A position, or the names of two symbols.


def trace(
    data: bytes | str,
    *,
    merges: int | None = None,
    pairs: str | Iterable[str | bytes] | None = None,
    positions: Iterable[int] | None = None,
    characters: bool = False,
) -> Trace:
    """Merge the most frequent pair while one occurs twice. Text is taken as UTF-8.

    `merges` stops early. `pairs`, such as `["aa", "ab", "ZY"]` or `"aa,ab,ZY"`, makes those choices
    instead, and each step says whether its choice was a most frequent pair. `positions` gives
    each choice as the index of its left symbol, in the text as it stands before that step.
    `characters` starts from characters instead of bytes, and counts sizes in symbols.
    """
    too_long = (
        f"a trace takes at most {MAX_SIZE:,} bytes; use an excerpt, or a summary of the whole"
    )
    data = checked_input(data, merges, MAX_SIZE, too_long)
    if pairs is not None and positions is not None:
        raise ValueError("give the choices as pairs or as positions, and not as both")
    choices: Sequence[_Choice] | None = None if positions is None else list(positions)
    if pairs is not None:
        choices = notation.read_list(pairs, 2, "ab", characters)
    tracer = _Tracer(data, characters)
    stop_reason = tracer.run(merges, choices)
    return Trace(
        data,
        tracer.steps,
        tracer.spell(tracer.symbols),
        stop_reason,
        None if choices is None else trace(data, characters=characters).sizes,
        tracer.rules,
        tracer.symbols,
        characters,
    )


class _Tracer(Merging):
    def __init__(self, data: bytes, characters: bool) -> None:
        super().__init__(data, characters)
        self.steps: list[Step] = []

    def run(self, merges: int | None, choices: Sequence[_Choice] | None) -> str:
        """Returns why it stopped."""
        while True:
            counts = textbook.count_pairs(self.symbols)
            if choices is not None and len(self.steps) == len(choices):
                return "the given pairs are used up"
            if choices is None and max(counts.values(), default=0) < 2:
                return NO_REPEATED_PAIR
            if obstacle := self.out_of_rules(merges):
                return obstacle
            if choices is None:
                pair = textbook.best_pair(counts)
            elif isinstance(choice := choices[len(self.steps)], list):
                pair = self._find(choice, counts)
            else:
                pair = self._pair_at(choice)
            if obstacle := self.breaks_format(pair):
                return obstacle
            self._record_merge(pair, counts)

    def _pair_at(self, position: int) -> str:
        if not 0 <= position < len(self.symbols) - 1:
            raise ValueError(f"no pair starts at position {position} at step {len(self.steps) + 1}")
        return self.symbols[position : position + 2]

    def _find(self, names: list[str], counts: dict[str, int]) -> str:
        # A letter that became a code is not in the text, so the later meaning is the one in use.
        symbol_of = {name: chr(number) for number, name in enumerate(self.names)}
        pair = "".join(symbol_of.get(name, "") for name in names)
        if pair not in counts:
            shown = notation.readable(notation.spell(names))
            raise ValueError(f"the pair {shown} does not occur at step {len(self.steps) + 1}")
        return pair

    def _record_merge(self, pair: str, counts: dict[str, int]) -> None:
        ranked = sorted(counts, key=lambda pair: (-counts[pair], pair))
        leaders = [other for other in ranked if counts[other] == counts[ranked[0]]]
        matches = [found.start() for found in re.finditer(re.escape(pair), self.symbols)]
        self.merge(pair)
        self.steps.append(
            Step(
                number=len(self.rules),
                code=self.names[-1],
                left=self.spell(pair[0]),
                right=self.spell(pair[1]),
                expansion=self.newest_expansion,
                count=counts[pair],
                top_pairs=[(self.spell(p), counts[p]) for p in ranked[:_PAIRS_SHOWN]],
                tied=[self.spell(other) for other in leaders] if leaders[1:] else [],
                reason=self._reason(pair, leaders, counts),
                is_most_frequent=pair in leaders,
                matches=matches,
                encoded=self.spell(self.symbols),
                data_size=len(self.symbols),
                table_size=self.table_size,
            )
        )

    def _reason(self, pair: str, leaders: list[str], counts: dict[str, int]) -> str:
        def show(symbols: str) -> str:
            return notation.readable(self.spell(symbols))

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
        if ord(rival) >= self.literals:
            why = "literals come before codes" if ord(mine) < self.literals else "it is older"
        elif self.characters:
            why = f"{self._code_point(mine)} is below {self._code_point(rival)}"
        else:
            why = f"byte {ord(mine)} is below byte {ord(rival)}"
        return (
            f"{tie} {show(pair)} has the smaller {('left', 'right')[half]} symbol:"
            f" {show(mine)} comes before {show(rival)}, since {why}."
        )

    def _code_point(self, literal: str) -> str:
        return f"U+{ord(notation.bytes_of(self.names[ord(literal)]).decode()):04X}"
