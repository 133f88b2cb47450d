"""A trace, as data. Symbols are spelled as `notation` says."""

from dataclasses import asdict, dataclass, field
from typing import Any

from bpecompress.explain import merging, notation
from bpecompress.reference import encoder
from bpecompress.reference.constants import Kind


@dataclass(frozen=True)
class Step:
    """One merge. Sizes are those after it, in the trace's unit."""

    number: int
    code: str
    left: str
    right: str
    expansion: str
    count: int
    top_pairs: list[tuple[str, int]]
    tied: list[str]  # The most frequent pairs, if there are several.
    reason: str  # Why this pair was taken, and how a tie was broken.
    is_most_frequent: bool
    matches: list[int]  # Positions in the symbols before the merge.
    encoded: str
    data_size: int
    table_size: int

    @property
    def pair(self) -> str:
        return self.left + self.right

    @property
    def rule(self) -> str:
        return f"{self.code} = {self.pair}"

    @property
    def total_size(self) -> int:
        return self.data_size + self.table_size


@dataclass(frozen=True)
class Trace:
    data: bytes
    steps: list[Step]
    encoded: str
    stop_reason: str
    # Totals that the greedy choice gives after 0, 1, 2... merges. Only if the pairs were given.
    greedy_sizes: list[int] | None
    _rules: list[str] = field(repr=False)  # These two as `reference.textbook` has them.
    _symbols: str = field(repr=False)
    characters: bool = False  # Whether the first symbols are characters, and not bytes.

    @property
    def symbols(self) -> list[str]:
        """The text before any merge."""
        return notation.literals(self.data, self.characters)

    @property
    def unit(self) -> str:
        """What sizes count."""
        return "symbol" if self.characters else "byte"

    @property
    def legend(self) -> dict[str, str]:
        """The bytes of each character that takes several. Empty if the symbols are characters."""
        return {} if self.characters else notation.legend(self.data)

    @property
    def rules(self) -> dict[str, str]:
        return {step.code: step.pair for step in self.steps}

    @property
    def sizes(self) -> list[int]:
        """Data plus table, after 0, 1, 2... merges."""
        return [len(self.symbols), *(step.total_size for step in self.steps)]

    @property
    def total_size(self) -> int:
        return self.sizes[-1]

    @property
    def best_step(self) -> int:
        """After this many merges the total is smallest: the table stops paying."""
        return self.sizes.index(min(self.sizes))

    @property
    def entropy(self) -> float:
        """Order 0, in bits per byte or character: the least for a code that takes each alone."""
        return merging.entropy(self.data, self.characters)

    @property
    def summary(self) -> list[str]:
        """The outcome, in sentences."""
        first = "character" if self.characters else "byte"
        lines = merging.outcome(self.sizes, self.stop_reason, self.unit)
        lines += [merging.HOW_SYMBOLS_COUNT] if self.characters else []
        lines += [
            f"A rule costs {encoder.RULE_SIZE} {self.unit}s, so it pays only if its pair occurs"
            f" {encoder.RULE_SIZE + 1} times or more.",
            f"Order-0 entropy: {self.entropy:.2f} bits a {first},"
            f" or {self.entropy * self.sizes[0] / 8:.1f} bytes, without a table of its own.",
        ]
        if greedy := self.greedy_sizes:
            same = min(len(self.steps), len(greedy) - 1)
            flagged = [str(step.number) for step in self.steps if not step.is_most_frequent]
            late = [step.number for step in self.steps if step.top_pairs[0][1] < 2]
            lines += [f"The method stops before step {n}: no pair occurs twice." for n in late[:1]]
            lines += [
                f"Not a most frequent pair: step {', '.join(flagged)}."
                if flagged
                else "Every choice was a most frequent pair.",
                f"Your total is {notation.amount(self.total_size, self.unit)}. The greedy total is"
                f" {greedy[same]} at step {same}"
                + (f", and {greedy[-1]} when it stops." if greedy[same + 1 :] else "."),
            ]
        return lines

    def to_dict(self) -> dict[str, Any]:
        """Everything, in types that JSON has."""
        derived = (
            "rules",
            "sizes",
            "total_size",
            "best_step",
            "entropy",
            "summary",
            "unit",
            "legend",
        )
        return {
            "text": notation.spell(self.symbols),
            "characters": self.characters,
            "steps": [
                asdict(step) | {"pair": step.pair, "total_size": step.total_size}
                for step in self.steps
            ],
            **{name: getattr(self, name) for name in ("encoded", "stop_reason", "greedy_sizes")},
            **{name: getattr(self, name) for name in derived},
        }

    def to_bpe(self) -> bytes:
        """A `.bpe` file with exactly these rules. A lettered code gets its letter's byte value."""
        if self.characters:
            raise ValueError("a .bpe file holds rules for bytes, so trace bytes and not characters")
        if not self.data:
            return encoder.write_frame([])
        letters = [ord(step.code) for step in self.steps if len(step.code) == 1]
        others = [v for v in reversed(encoder.unused_values(self.data)) if v not in letters]
        payload = encoder.write_segment(self.data, self._rules, self._symbols, letters + others)
        return encoder.write_frame([(Kind.BYTE_CODES, self.data, payload)])

    def to_html(self) -> str:
        """One page that needs no network."""
        from bpecompress.explain.page import render

        return render(self.to_dict(), self.symbols)

    def _repr_html_(self) -> str:
        from bpecompress.explain.page import framed

        return framed(self.to_html())
