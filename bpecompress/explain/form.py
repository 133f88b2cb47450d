"""What a student submits, and the page that answers it. Nothing here knows of sockets."""

import json
from urllib.parse import parse_qsl

from bpecompress.explain import page
from bpecompress.explain.tracing import trace

# The work grows with the square of this many bytes, and a whole class may ask for it at once.
# Each step shortens the text, so this bounds the number of steps too.
MAX_TEXT_SIZE = 512
TOO_LONG = f"the text may have at most {MAX_TEXT_SIZE} bytes as UTF-8; use an excerpt"


def answer(body: bytes) -> tuple[str, bool]:
    """The page for a submitted form, and whether the form was in order."""
    text, characters = "", False
    try:
        fields = _fields(body)
        # A browser sends each line end as CRLF, though the student typed one character.
        text, characters = fields.get("text", "").replace("\r\n", "\n"), "characters" in fields
        positions = _positions(fields["pairs"]) if "pairs" in fields else None
        return render(text, characters, positions), True
    except ValueError as error:
        return render(text, characters, error=str(error)), False


def render(text: str, characters: bool, positions: list[int] | None = None, error: str = "") -> str:
    """Without `positions`, the choices are the greedy ones."""
    fits = len(text.encode()) <= MAX_TEXT_SIZE
    if not fits and not error:
        raise ValueError(TOO_LONG)
    # A text that is too long stays in its field, so that the student can shorten it.
    traced = trace(text if fits else "", positions=positions, characters=characters)
    if positions is not None and len(traced.steps) < len(positions):
        positions = positions[: len(traced.steps)]
        error = f"there can be no step {len(positions) + 1}, since {traced.stop_reason}"
    served = {
        "text": text,
        "characters": characters,
        "pairs": None if positions is None else [[position] for position in positions],
        "greedy_size": min(traced.greedy_sizes or traced.sizes),
        "most_text": MAX_TEXT_SIZE,
        "error": error and f"{error[0].upper()}{error[1:]}.",
    }
    return page.render(traced.to_dict(), traced.symbols, served)


def _fields(body: bytes) -> dict[str, str]:
    try:
        return dict(parse_qsl(body.decode(), keep_blank_values=True, errors="strict"))
    except UnicodeDecodeError:
        raise ValueError("the form must be sent as UTF-8") from None


def _positions(pairs: str) -> list[int]:
    try:
        steps = json.loads(pairs)
    except (ValueError, RecursionError):
        steps = None
    if isinstance(steps, list) and all(map(_is_step, steps)):
        return [position for [position] in steps]
    raise ValueError("the chosen pairs must be a list of positions, such as [[0], [2]]")


def _is_step(step: object) -> bool:
    return isinstance(step, list) and [type(part) for part in step] == [int]
