"""The trace as one HTML page. The script builds it from JSON, and puts text only in text nodes."""

import html
import json
from collections.abc import Iterator
from importlib.resources import files
from typing import Any

from bpecompress.explain import notation

# The page runs these as one script, and each may use those before it.
_SCRIPTS = ("page.symbols.js", "page.panes.js", "page.figures.js", "page.js")


def render(trace: dict[str, Any], symbols: list[str]) -> str:
    def asset(name: str) -> str:
        return files(__package__).joinpath(name).read_text("utf-8")

    shown = trace | {
        "steps": [_shown_step(step) for step in trace["steps"]],
        "symbols": symbols,
        "wide_characters": list(_wide_characters(symbols)),
    }
    # With no "<" in it, the data can neither end its element nor start a comment.
    data = json.dumps(shown).replace("<", "\\u003c")
    page = asset("page.html").replace("/* page.css */", asset("page.css"))
    script = "\n".join(map(asset, _SCRIPTS))
    return page.replace("/* page.js */", script).replace("/* trace */", data)


def _shown_step(step: dict[str, Any]) -> dict[str, Any]:
    """The step with its text made readable. The script works out the encoded text itself."""
    return {name: value for name, value in step.items() if name not in ("encoded", "tied")} | {
        "pair": notation.readable(step["pair"]),
        "expansion": notation.readable(step["expansion"]),
        "top_pairs": [(notation.readable(pair), count) for pair, count in step["top_pairs"]],
    }


def _wide_characters(symbols: list[str]) -> Iterator[dict[str, Any]]:
    """The visible characters beyond ASCII. Offsets and lengths count symbols."""
    offset = 0
    for piece, length in notation.whole_characters(symbols):
        if not piece.isascii():
            text, encoded = notation.readable(piece), piece.encode()
            yield {"offset": offset, "length": length, "text": text, "hex": encoded.hex(" ")}
        offset += length


def framed(page: str) -> str:
    """For a notebook, whose own styles and keys must not mix with the page's."""
    return (
        '<iframe title="Byte pair encoding, step by step" sandbox="allow-scripts" '
        f'style="width:100%;height:46rem;border:0" srcdoc="{html.escape(page)}"></iframe>'
    )
