"""A comparison as plain text: each method's tokens, then a table of sizes."""

from collections.abc import Iterator

from rich.cells import cell_len, set_cell_size

from bpecompress.explain import notation
from bpecompress.explain.comparison.bits import BYTE_WIDTH, Token
from bpecompress.explain.comparison.results import (
    METHODS,
    NOTES,
    Result,
    checked_comparison,
    yardsticks,
)

_INDENT = "  "
_ROW_WIDTH = 96
_ROWS_SHOWN = 3
_CHARACTERS_SHOWN = 20  # Of one token.
_KEY = r"Above each token is its text: ␣ is a space, and \xNN a byte that shows no character alone."


def report(data: bytes | str) -> str:
    """What `bpe-explain --compare` prints."""
    data = notation.to_bytes(data) if isinstance(data, str) else bytes(data)
    results = checked_comparison(data)
    lines = []
    for name, result in results.items():
        lines += [f"{name}: {METHODS[name].KEY}", *_token_rows(result.tokens), ""]
    return "\n".join([*lines, *_sizes(data, results), "", NOTES, _KEY])


def _token_rows(tokens: list[Token]) -> Iterator[str]:
    """The first tokens, each with its text above its label."""
    shown = 0
    for _ in range(_ROWS_SHOWN):
        texts = labels = ""
        for token in tokens[shown:]:
            text = _text_of(token)
            width = max(cell_len(text), len(token.label)) + 1
            if labels and len(labels) + width > _ROW_WIDTH:
                break
            texts += set_cell_size(text, width)
            labels += token.label.ljust(width)
            shown += 1
        if labels:
            yield from (_INDENT + texts.rstrip(" "), _INDENT + labels.rstrip(" "))
    if shown < len(tokens):
        yield f"{_INDENT}and {len(tokens) - shown:,} more"


def _text_of(token: Token) -> str:
    characters = token.data.decode("utf-8", "surrogateescape")
    start = notation.to_bytes(characters[:_CHARACTERS_SHOWN])
    return notation.readable(start) + ("…" if start != token.data else "")


def _sizes(data: bytes, results: dict[str, Result]) -> Iterator[str]:
    def row(name: str, total_bits: float, *parts: int) -> str:
        counts = "".join(f"{part:12,}" for part in parts)
        rate = f"{total_bits / len(data):.2f}" if data else "-"
        return f"{name:12}{counts:36}{total_bits:12,.0f}{rate:>13}"

    headings = ("tokens", "data bits", "table bits", "total bits")
    yield f"{'':12}{''.join(f'{heading:>12}' for heading in headings)}{'bits a byte':>13}"
    yield row("input", BYTE_WIDTH * len(data))
    for name, result in results.items():
        yield row(name, result.total_bits, len(result.tokens), result.data_bits, result.table_bits)
    for name, bits in yardsticks(data).items():
        yield row(name, bits)
