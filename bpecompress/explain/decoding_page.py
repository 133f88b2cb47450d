"""A decoding as one HTML page.

The page of a trace cannot serve, since a given table may have rules that no trace would make.
"""

from collections.abc import Iterator
from itertools import groupby
from xml.etree.ElementTree import Element

from bpecompress.explain import decoding, document, notation
from bpecompress.explain.document import tag

_SYMBOLS_SHOWN = 300  # Of one step. More would not fit on a projector's screen.
_KEY = (
    "The arrow keys, or a click, uncover each step. Codes are boxed, and what a rule brought back"
    " is underlined. Symbols run from left to right in every script, and ␣ is a space."
)


def render(encoded: str, rules: decoding.Rules, characters: bool = False) -> str:
    """What `bpe-explain --decode --html` writes."""
    data = decoding.decode(encoded, rules, characters=characters)
    table = decoding.read_table(rules, characters)
    symbols = notation.read_symbols(encoded, characters)
    content = [
        tag("p", _KEY, "note"),
        tag("h2", "The rules"),
        tag("div", [_rule(code, table) for code in table], "rules"),
        tag("h2", "The codes"),
        *_row(symbols, table),
    ]
    for code, expanded in decoding.expansions(symbols, table):
        heading = tag("summary", [tag("span", "Undo"), _rule(code, table)])
        content.append(tag("details", [heading, *_row(symbols, table, undone=code)]))
        symbols = expanded
    content += [
        tag("details", [tag("summary", "The text"), _restored(data)]),
        tag("script", document.asset("decoding_page.js")),
    ]
    return document.render("Decompression, last rule first", content)


def _rule(code: str, table: decoding.Table) -> Element:
    parts = [*_boxes([code], table), tag("span", "="), *_boxes(table[code], table)]
    return tag("span", parts, "symbols")


def _row(symbols: list[str], table: decoding.Table, undone: str = "") -> Iterator[Element]:
    row = tag("div", kind="symbols row")
    for is_undone, run in groupby(symbols[:_SYMBOLS_SHOWN], lambda symbol: symbol == undone):
        if is_undone:
            row.extend([tag("mark", _boxes(table[code], table)) for code in run])
        else:
            row.extend(_boxes(list(run), table))
    yield row
    if left_out := symbols[_SYMBOLS_SHOWN:]:
        count = len(left_out) + left_out.count(undone)
        yield tag("p", f"… and {notation.amount(count, 'more symbol')}")


def _boxes(symbols: list[str], table: decoding.Table) -> list[Element]:
    boxes = []
    for are_codes, run in groupby(symbols, table.__contains__):
        pieces = run if are_codes else (piece for piece, _ in notation.whole_characters(list(run)))
        boxes += [tag("span", notation.readable(piece), "code" * are_codes) for piece in pieces]
    return boxes


def _restored(data: bytes) -> Element:
    """As its readers would write it, unless something in it could not be seen that way."""
    text = data.decode("utf-8", "surrogateescape")
    if text.replace("\n", "").isprintable():
        return tag("p", text, "restored", dir="auto")
    return tag("div", _boxes(notation.literals(data), {}), "symbols restored")
