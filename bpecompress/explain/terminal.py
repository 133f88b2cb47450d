"""Traces and summaries as lines for a terminal. Text reaches them only through `notation`."""

from collections.abc import Iterable, Iterator
from itertools import groupby, zip_longest

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from bpecompress.explain import decoding, merging, notation
from bpecompress.explain.notation import readable, visible
from bpecompress.explain.steps import Step, Trace
from bpecompress.explain.summary import Rule, Summary

_INDENT = "  "
_MATCH_STYLE = "bold black on yellow"
_HOW_BYTES_SHOW = r"Bytes that spell a whole character are shown as it, others as \xNN."
_RULES_SHOWN = 5
_CURVE_ROWS = 5
_CURVE_COLUMNS = 60
_BARS = " ▁▂▃▄▅▆▇█"
_EIGHTHS = len(_BARS) - 1

# A piece of text, its style, and what to print beneath it.
_Cell = tuple[str, str, str]


def lesson(traced: Trace, tree: str | None, width: int) -> Iterator[Text]:
    """Every step, and the way back."""
    symbols, legend = traced.symbols, traced.legend
    yield Text.assemble(("Text: ", "bold"), readable(notation.spell(symbols)))
    if legend:
        entries = (f"{readable(spelled)} = {spelled}" for spelled in legend.values())
        yield Text.assemble(("Bytes: ", "bold"), ", ".join(entries))
        yield Text(_INDENT + _HOW_BYTES_SHOW)
    expansions: dict[str, str] = {}
    for step in traced.steps:
        yield from _choice(step, marked=traced.greedy_sizes is not None)
        yield from _rows(_matches(symbols, step.matches), width)
        symbols = notation.read_symbols(step.encoded, traced.characters)
        expansions[step.code] = step.expansion
        if legend:
            yield from _rows(_stretches(symbols, expansions), width)
        else:
            yield Text(_INDENT + readable(step.encoded))
        whole = [readable(spelled) for spelled in legend.values() if step.expansion in spelled]
        part = (
            f", part of {' or '.join(whole[:3])}"
            if whole and step.expansion not in legend.values()
            else ""
        )
        yield Text(
            f"{_INDENT}{step.code} stands for {readable(step.expansion)}{part}. Size:"
            f" {step.data_size} of data + {step.table_size} of table = {step.total_size}"
        )
    yield Text.assemble(("\nResult: ", "bold"), readable(traced.encoded))
    yield from (Text(_INDENT + sentence) for sentence in traced.summary)
    if traced.steps or tree:
        yield Text()
        yield from decompression(traced.encoded, traced.rules, tree, traced.characters)


def _choice(step: Step, marked: bool) -> Iterator[Text]:
    verdict = " ✓" if step.count > 1 else " (past the stop)"
    verdict = "" if not marked else verdict if step.is_most_frequent else " ✗ wrong"
    shown, exact = readable(step.pair), visible(step.pair)
    title = f"\nStep {step.number}: {step.code} = {shown}"
    title += f" ({exact})" if r"\x" in exact and shown != exact else ""
    yield Text(title + verdict, "bold cyan" if step.is_most_frequent else "bold red")
    counts = dict(step.top_pairs) | {step.pair: step.count}
    top = (f"{readable(p)} ({n}){verdict if p == step.pair else ''}" for p, n in counts.items())
    yield Text(f"{_INDENT}Top pairs: {', '.join(top)}")
    yield Text(_INDENT + step.reason, "" if step.is_most_frequent else "bold red")


def _matches(symbols: list[str], matches: list[int]) -> Iterator[_Cell]:
    """The text, with marks for those who see no colour. A character cut by a match shows bytes."""
    match_at = {start + half: start for start in matches for half in (0, 1)}
    numbered = enumerate(notation.disambiguate(symbols))
    for start, run in groupby(numbered, lambda item: match_at.get(item[0])):
        pieces = notation.whole_characters([symbol for _, symbol in run])
        for number, (piece, _) in enumerate(pieces):
            shown = visible(piece) if number else readable(piece)
            if start is None:
                yield shown, "", ""
            else:
                yield shown, _MATCH_STYLE, ("~" if number else "^") * cell_len(shown)


def _stretches(symbols: list[str], expansions: dict[str, str]) -> Iterator[_Cell]:
    """The text, cut only between characters, with the characters beneath each stretch of codes."""
    symbols = notation.disambiguate(symbols)
    spans = [notation.split(expansions.get(symbol, symbol)) for symbol in symbols]
    inside_character = [
        offset > 0
        for _, size in notation.whole_characters([byte for span in spans for byte in span])
        for offset in range(size)
    ]
    start = position = 0
    for end, span in enumerate(spans, 1):
        position += len(span)
        if position == len(inside_character) or not inside_character[position]:
            shown = readable("".join(symbols[start:end]))
            meaning = readable("".join(expansions.get(s, s) for s in symbols[start:end]))
            yield shown, "", "" if meaning == shown else meaning + " "
            start = end


def _rows(cells: Iterable[_Cell], width: int) -> Iterator[Text]:
    """Cells in pairs of lines that stay aligned, whatever the width of their characters."""
    line, under, used = Text(_INDENT), _INDENT, len(_INDENT)
    for text, style, note in cells:
        size = max(cell_len(text), cell_len(note))
        if used + size > width and used > len(_INDENT):
            yield from (line, Text(under.rstrip(), "yellow"))
            line, under, used = Text(_INDENT), _INDENT, len(_INDENT)
        line.append(text + " " * (size - cell_len(text)), style)
        under += note + " " * (size - cell_len(note))
        used += size
    yield from (line, Text(under.rstrip(), "yellow"))


def decompression(
    encoded: str, rules: decoding.Rules, tree: str | None, characters: bool
) -> Iterator[Text]:
    yield Text("Decompression, last rule first:", "bold")
    undone = [
        (*rule.split(" = ", 1), text)
        for rule, text in decoding.undo(encoded, rules, characters=characters)
    ]
    for code, pair, text in undone:
        yield Text(f"{_INDENT}{readable(code)} = {readable(pair)}  gives  {readable(text)}")
    if tree or undone:
        drawing = decoding.tree(tree or undone[0][0], rules, characters=characters)
        yield Text(f"\nThe tree under {drawing[0].split()[0]}:", "bold")
        yield from (Text(_INDENT + line) for line in drawing)


def overview(summary: Summary, width: int) -> Iterator[Text]:
    """With one more line for a hint, this fits 24 lines of 80 columns."""
    first = "character" if summary.characters else "byte"
    yield Text.assemble(
        ("Text: ", "bold"),
        f"{notation.amount(summary.sizes[0], first)}, with an order-0 entropy of"
        f" {summary.entropy:.2f} bits a {first}.",
    )
    if summary.rules:
        yield Text(f"Data plus table, in {summary.unit}s:", "bold")
        yield from _curve(summary.sizes, width)
        yield from _rule_columns(summary.rules, width)
        if not summary.characters and any(r"\x" in rule.expansion for rule in summary.rules):
            yield Text(_INDENT + _HOW_BYTES_SHOW)
    yield Text()
    yield from map(Text, merging.outcome(summary.sizes, summary.stop_reason, summary.unit))
    if summary.characters:
        yield Text(merging.HOW_SYMBOLS_COUNT)
    yield Text("Real files, headers included:", "bold")
    (gage, gage_size), (default, default_size) = summary.file_sizes.items()
    yield Text(f"{_INDENT}bpe -{gage}: {gage_size:,} bytes, with a new table for each segment")
    yield Text(f"{_INDENT}bpe -{default}: {default_size:,} bytes, the default")


def _curve(sizes: list[int], width: int) -> Iterator[Text]:
    """Bars that rise from zero, so that their heights compare truly."""
    top, merges = max(sizes), len(sizes) - 1
    margin = len(_INDENT + f"{top:,}")
    columns = max(2, min(_CURVE_COLUMNS, width - margin - 2))
    sampled = [sizes[round(column * merges / (columns - 1))] for column in range(columns)]
    heights = [round(size * _CURVE_ROWS * _EIGHTHS / top) for size in sampled]
    labels = {_CURVE_ROWS - 1: f"{top:,}", 0: "0"}
    for row in reversed(range(_CURVE_ROWS)):
        bars = "".join(_BARS[max(0, min(height - row * _EIGHTHS, _EIGHTHS))] for height in heights)
        yield Text.assemble(f"{labels.get(row, ''):>{margin}} │", (bars.rstrip(), "cyan"))
    yield Text(f"{'':{margin}}  0{notation.amount(merges, 'merge'):>{columns - 1}}")


def _rule_columns(rules: list[Rule], width: int) -> Iterator[Text]:
    def column(title: str, chosen: list[Rule]) -> list[str]:
        return [title, *(_rule_line(rule, half - 1) for rule in chosen[:_RULES_SHOWN])]

    half = max(width // 2, 30)
    longest = sorted(rules, key=lambda rule: -len(notation.split(rule.expansion)))
    lines = zip_longest(column("First rules (uses):", rules), column("Longest rules:", longest))
    for number, (left, right) in enumerate(lines):
        yield Text(set_cell_size(left, half) + right, "" if number else "bold")


def _rule_line(rule: Rule, width: int) -> str:
    head, tail = f"{_INDENT}{rule.code} = ", f" ({rule.count:,})"
    text = Text(readable(rule.expansion))
    text.truncate(width - len(head + tail), overflow="ellipsis")
    return head + text.plain + tail
