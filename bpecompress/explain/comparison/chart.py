"""A comparison as one HTML page: the sizes as bars, then each method's tokens under the text."""

from collections.abc import Iterator
from itertools import accumulate
from xml.etree.ElementTree import Element

from bpecompress.explain import document, notation
from bpecompress.explain.comparison.bits import BYTE_WIDTH
from bpecompress.explain.comparison.results import (
    METHODS,
    NOTES,
    Result,
    checked_comparison,
    yardsticks,
)
from bpecompress.explain.document import tag

_BYTES_SHOWN = 256
_KEY = "A token begins at a dark edge, and covers the text above it. ␣ is a space."


def to_html(data: bytes) -> str:
    """What `bpe-explain --compare --html` writes."""
    results = checked_comparison(data)
    content = [
        tag("h2", "Total bits: the data is solid, and a table is striped"),
        _bars(data, results),
        tag("h2", "Tokens"),
        *_tokens(data, results),
        tag("p", _KEY, "note"),
        *(tag("p", f"{name}: {METHODS[name].KEY}", "note") for name in results),
        tag("p", NOTES, "note"),
    ]
    return document.render("Five methods on one text", content)


def _bars(data: bytes, results: dict[str, Result]) -> Element:
    rows: dict[str, dict[str, float]] = {
        "input": {"yardstick": BYTE_WIDTH * len(data)},
        **{name: {"data": r.data_bits, "table": r.table_bits} for name, r in results.items()},
        **{name: {"yardstick": bits} for name, bits in yardsticks(data).items()},
    }
    longest = max(sum(parts.values()) for parts in rows.values())
    smallest = min(results, key=lambda name: results[name].total_bits)
    table = tag("table", kind="sizes")
    for name, parts in rows.items():
        # The bars stop short of the full width, so that rounding cannot wrap the longest.
        bars = [
            tag(
                "span", "", f"bar {part}", style=f"width:{99 * n / longest:.2f}%", title=f"{n:,.0f}"
            )
            for part, n in parts.items()
        ]
        cells = [
            tag("th", name),
            tag("td", f"{sum(parts.values()):,.0f}", "total"),
            tag("td", bars),
        ]
        table.append(tag("tr", cells, "smallest" * (name == smallest)))
    return table


def _tokens(data: bytes, results: dict[str, Result]) -> Iterator[Element]:
    labels = list(map(_labels_by_offset, results.values()))
    row_names = {"data-rows": "\n".join(["text", *results])}
    characters, offset = [], 0
    for piece, size in notation.whole_characters(notation.literals(data)):
        if offset >= _BYTES_SHOWN:
            break
        cells = [
            tag("span", row.get(at, ""), "start" * (at in row))
            for row in labels
            for at in range(offset, offset + size)
        ]
        text, columns = tag("b", notation.readable(piece)), f"repeat({size},auto)"
        style = f"grid-template-columns:{columns}"
        characters.append(tag("div", [text, *cells], "character", style=style, **row_names))
        offset += size
    yield tag("div", characters, "tokens")
    if offset < len(data):
        yield tag("p", f"… and {notation.amount(len(data) - offset, 'more byte')}")


def _labels_by_offset(result: Result) -> dict[int, str]:
    starts = accumulate((len(token.data) for token in result.tokens), initial=0)
    return {start: token.label for start, token in zip(starts, result.tokens, strict=False)}
