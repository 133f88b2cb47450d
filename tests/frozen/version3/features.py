"""Names the parts of the format that a file uses, as the reference decoder meets them."""

from bpecompress.reference.constants import Coder
from bpecompress.reference.cursor import Cursor
from bpecompress.reference.decoder import read_file, split_short_word
from bpecompress.reference.far_copies import FarCopies
from bpecompress.reference.streams import JoinedColumns, split_part_header

BY_VALUE = {"version", "kind", "section kind", "transform", "label"}  # The rest count by name.


class Noting(Cursor):
    def __init__(self, packed, table):
        super().__init__(packed, self.note, table)
        self.features = set()

    def note(self, name, offset, field, value):
        if name == "short_word":
            kind, _, _ = split_short_word(int.from_bytes(field))
            self.features |= {"version 3", f"short kind {kind}"}
        elif name == "part_header":
            self.features.add(f"coder {Coder(split_part_header(value)[1]).name}")
        elif name == "label" and value is None:
            self.features.add("trained table")
        elif name in BY_VALUE:
            self.features.add(f"{name} {value}")
        else:
            self.features.add(name)

    def reveal(self, structure):
        if isinstance(structure, FarCopies) and structure.copies:
            self.features.add("far copies")
        elif isinstance(structure, JoinedColumns):
            for index, state in enumerate(structure.joiner.states):
                if state.value_count:
                    self.features.update(column_features(index, state))


def column_features(index, state):
    column = state.column
    sequences = {"words" if index else "templates": column.words}
    if column.has_numbers:
        sequences["numbers"] = column.numbers
        yield f"adds_memory {column.adds_memory}"
        yield from (f"pattern {pattern.kind.hex()}" for pattern in state.patterns)
        yield from ["bias"] * (column.bias != 0) + ["scale"] * (column.scale != 1)
    for name, sequence in sequences.items():
        yield f"{name} {sequence.form.name}"
        if sequence.role:
            yield f"{name} {'own ' * (sequence.partner == index)}{sequence.role.name}"


def features_of(packed, table=None):
    """`table` is in its stored form."""
    read_file(cursor := Noting(packed, table), None)
    return cursor.features
