"""Describes a block's templates and columns, for a dump."""

from collections.abc import Iterator

from bpecompress.explain import notation
from bpecompress.reference.columns import ColumnState, Step
from bpecompress.reference.constants import TEMPLATE_STREAM, Form, Role
from bpecompress.reference.description import Sequence
from bpecompress.reference.patterns import PLACE, PLAIN, TRIMMED, TRIMMED_TO_ONE, Pattern
from bpecompress.reference.streams import JoinedColumns

_TEMPLATES_SHOWN = 20
_STEPS_SHOWN = 40
_WORDS_SHOWN = 3
_TEXT_SHOWN = 32
_TRIMMING = {TRIMMED: "(trimmed)", TRIMMED_TO_ONE: "(trimmed to one digit)"}


def describe(block: JoinedColumns) -> Iterator[str]:
    """Users' text has no bare spaces, so a space sets it apart from our own."""
    templates, stream = block.joiner.templates, block.streams[TEMPLATE_STREAM]
    yield f"-- templates, in {notation.amount(stream.stored_size, 'byte')} with the description"
    for index, steps in enumerate(templates[:_TEMPLATES_SHOWN]):
        yield f"{index:7}  {_template(steps)}"
    if more := len(templates[_TEMPLATES_SHOWN:]):
        yield f"{'':7}  and {more:,} more"

    yield "-- columns"
    for index, state in enumerate(block.joiner.states):
        # A stream that has several users is divided by how much of it each one read.
        size = sum(
            bits / 8 * block.streams[number].stored_size / block.streams[number].size
            for number, bits in state.bits_read.items()
            if bits
        )
        values = notation.amount(state.value_count, "value" if index else "row")
        yield f"{index:7}  {values} in about {notation.amount(round(size), 'byte')}"
        yield from (f"{'':9}{line}" for line in _details(index, state))


def _details(index: int, state: ColumnState) -> Iterator[str]:
    column = state.column
    noun = "pattern" if column.has_numbers else "word" if index else "template"
    count = notation.amount(len(state.words), noun)
    if column.words.form == Form.NO_TOKENS:
        yield f"{count}: no tokens"
    else:
        yield f"{count}: {_tokens(column.words)}; guess: {_remembered(column.words)}"
    if index and state.words:
        examples = [_pattern(pattern) for pattern in state.patterns[:_WORDS_SHOWN]] or [
            _text(word) or "(empty)" for word in state.words[:_WORDS_SHOWN]
        ]
        yield "  " + "  ".join(examples) + ("  ..." if len(state.words) > _WORDS_SHOWN else "")
    if column.has_numbers:
        numbers, terms = column.numbers, []
        if numbers.role == Role.NUMBER_IS_BASE:
            terms.append(f"the number of column {numbers.partner}")
        if column.adds_memory:
            terms.append("the last difference from it" if terms else _remembered(numbers))
        if column.bias or not terms:
            terms.append(str(column.bias))
        scale = f"; scale {column.scale}" if column.scale > 1 else ""
        guess = " + ".join(terms).replace("+ -", "- ")
        yield f"numbers: {_tokens(numbers)}; guess: {guess}{scale}"


def _tokens(sequence: Sequence) -> str:
    return f"{sequence.form.name.lower()} tokens in stream {sequence.token_stream}"


def _remembered(sequence: Sequence) -> str:
    if sequence.role == Role.NO_PARTNER:
        return "the last"
    key = "word" if sequence.role == Role.WORD_IS_KEY else "number"
    slots = notation.amount(2**sequence.memory_bits, "slot")
    return f"the last for the {key} of column {sequence.partner} ({slots})"


def _template(steps: list[Step]) -> str:
    shown = [
        part
        for literal, column in steps[:_STEPS_SHOWN]
        for part in (_text(literal), f"<column {column}>" if column else "")
        if part
    ]
    if len(steps) > _STEPS_SHOWN:
        shown.append(f"... ({len(steps):,} steps)")
    return " ".join(shown) or "(empty)"


def _pattern(pattern: Pattern) -> str:
    if pattern.kind == PLAIN:
        return f"{_text(pattern.text)} (plain)".lstrip()
    texts = (_text(text).replace("#", r"\x23") for text in pattern.text.split(PLACE))
    return f"{'#'.join(texts)} {_TRIMMING.get(pattern.kind, '')}".rstrip()


def _text(text: bytes) -> str:
    shown = notation.visible(notation.spell_bytes(text[:_TEXT_SHOWN]))
    return shown + (f"... ({len(text):,} bytes)" if len(text) > _TEXT_SHOWN else "")
