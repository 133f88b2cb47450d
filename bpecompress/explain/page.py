"""The trace as one HTML page. The script builds it from JSON, and puts text only in text nodes."""

import html
import json
import zlib
from collections import Counter
from collections.abc import Iterator
from typing import Any

from bpecompress.explain import notation
from bpecompress.explain.document import asset
from bpecompress.reference import textbook

# The page runs these as one script, and each may use those before it.
_SCRIPTS = (
    "page.symbols.js",
    "page.panes.js",
    "page.figures.js",
    "page.picking.js",
    "page.questions.js",
    "page.served.js",
    "page.js",
)
# What a code stands for is cut to this many symbols in a sentence, and in a node of a tree.
_LONGEST_EXPANSION = 40
_LONGEST_LABEL = 5


def render(trace: dict[str, Any], symbols: list[str], served: dict[str, Any] | None = None) -> str:
    """With `served`, the page has forms that post `text`, `characters` and `pairs` to `/`.

    `served` holds the `text`, `characters` and `pairs` of the request, the `greedy_size` to beat,
    the `most_text` in bytes that the server takes, and an `error` to show. `pairs` has a
    `[position]` for each step that the student chose, or is None for the greedy trace.
    """
    steps = trace["steps"]
    expansions = {step["code"]: step["expansion"] for step in steps}
    shown = trace | {
        "steps": [
            _shown_step(step) | {"counts": counts, "answers": _answers(step, expansions)}
            for step, counts in zip(steps, _changed_counts(symbols, steps), strict=True)
        ],
        "symbols": symbols,
        "wide_characters": list(_wide_characters(symbols)),
        "restored": "".join(piece for piece, _ in notation.whole_characters(symbols)),
        "served": served,
    }
    # With no "<" in it, the data can neither end its element nor start a comment.
    data = json.dumps(shown).replace("<", "\\u003c")
    page = asset("page.html").replace("/* page.css */", asset("page.css"))
    page = page.replace("/* form-action */", "'self'" if served else "'none'")
    script = "\n".join(map(asset, _SCRIPTS))
    return page.replace("/* page.js */", script).replace("/* trace */", data)


def _shown_step(step: dict[str, Any]) -> dict[str, Any]:
    """The step with its text made readable. The script works out the encoded text itself."""
    return {name: value for name, value in step.items() if name not in ("encoded", "tied")} | {
        "pair": notation.readable(step["pair"]),
        "expansion": _abridged(step["expansion"]),
        "label": _abridged(step["expansion"], _LONGEST_LABEL),
        "top_pairs": [(notation.readable(pair), count) for pair, count in step["top_pairs"]],
        "tied_count": len(step["tied"]),
    }


def _abridged(spelled: str, most: int = _LONGEST_EXPANSION) -> str:
    """Readable, with an ellipsis in place of the middle if there are more than `most` symbols."""
    pieces = notation.split(notation.readable(spelled))
    if len(pieces) > most:
        pieces[most // 2 : -(most // 2)] = "…"
    return "".join(pieces)


def _changed_counts(
    symbols: list[str], steps: list[dict[str, Any]]
) -> Iterator[dict[str, tuple[int, int]]]:
    """Before each step, each pair's count and the number of its places, overlapping or not.

    All the counts of all the steps would take megabytes, so only those that changed are given.
    A key is the two symbols with a line feed between them, which no symbol's spelling holds.
    """
    names = list(dict.fromkeys([*symbols, *(step["code"] for step in steps)]))
    symbol_of = {name: chr(number) for number, name in enumerate(names)}
    text = "".join(symbol_of[name] for name in symbols)
    known: dict[str, tuple[int, int]] = {}
    for step in steps:
        places = Counter(map(str.__add__, text, text[1:]))
        now = {pair: (count, places[pair]) for pair, count in textbook.count_pairs(text).items()}
        yield {
            "\n".join(names[ord(half)] for half in pair): counts
            for pair, counts in now.items()
            if counts != known.get(pair)
        }
        known = now
        pair = symbol_of[step["left"]] + symbol_of[step["right"]]
        text = text.replace(pair, symbol_of[step["code"]])


def _answers(step: dict[str, Any], expansions: dict[str, str]) -> list[dict[str, Any]]:
    """What the step's code stands for, among the usual mistakes, each with its explanation."""
    halves = step["left"], step["right"]
    left, right = (expansions.get(half, half) for half in halves)
    rule = f"{step['code']} = {notation.readable(step['pair'])}"
    inner = "".join(
        f", and {half} stands for {_abridged(expansions[half])}"
        for half in dict.fromkeys(halves)
        if half in expansions
    )
    candidates = [
        (step["expansion"], f"{rule}{inner}."),
        (step["pair"], f"{rule}, but that still holds a code, which has a rule of its own."),
        (right + left, f"{rule}, and the left symbol comes first."),
        (left, f"{rule}, and that is only the left symbol's part."),
        (right, f"{rule}, and that is only the right symbol's part."),
    ]
    answers: dict[str, dict[str, Any]] = {}
    for spelled, why in candidates:
        text = _abridged(spelled)
        answers.setdefault(text, {"text": text, "is_right": not answers, "why": why})
    # A checksum shuffles them, so that the same trace always makes the same page.
    return [answers[text] for text in sorted(answers, key=lambda text: zlib.crc32(text.encode()))]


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
