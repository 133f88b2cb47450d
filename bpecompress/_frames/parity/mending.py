"""Works out the damaged cells of a group. Each column is a Reed-Solomon code of its own."""

from collections import defaultdict
from itertools import islice

from bpecompress._core.parity.field import combine, divide, parity_factors
from bpecompress._format import HASH_SIZE, hash32
from bpecompress._frames.parity.groups import Group


def mend(group: Group, data: bytearray) -> tuple[list[slice], bool]:
    """Put right what can be, in the group's bytes. Returns those cells, and whether that is all.

    A cell is changed only to bytes that pass its check.
    """
    layout = group.layout
    if (found := layout.checks(data)) == group.checks:
        return [], True
    damaged_rows = defaultdict(list)
    for at in range(0, len(found), HASH_SIZE):
        if found[at : at + HASH_SIZE] != group.checks[at : at + HASH_SIZE]:
            row, number = divmod(at // HASH_SIZE, layout.columns)
            damaged_rows[number].append(row)
    columns = [_Column(group, data, number, rows) for number, rows in damaged_rows.items()]
    for column in columns:
        if len(column.damaged) > len(group.rows) > 1:
            column.mend_lone_bytes()
        if 0 < len(column.damaged) <= len(group.rows):
            column.solve()
    mended = [cell for column in columns for cell in column.mended]
    return mended, not any(column.damaged for column in columns)


class _Column:
    def __init__(self, group: Group, data: bytearray, number: int, damaged: list[int]) -> None:
        self._group, self._data, self._number = group, data, number
        self._width = group.layout.cell_size
        self.damaged = set(damaged)  # These are numbers of data rows.
        self.mended: list[slice] = []

    def solve(self) -> None:
        """Each parity row is one equation in the damaged cells' errors. Eliminate as Gauss did."""
        unknown = sorted(self.damaged)
        equations = [
            bytes(factors[row] for row in unknown) + syndrome
            for factors, syndrome in self._syndromes(len(unknown))
        ]
        size = len(equations[0])
        for i in range(len(unknown)):  # No pivot of a Cauchy matrix is ever 0.
            [pivot] = combine(equations[i], size, [bytes([divide(1, equations[i][i])])])
            equations = [combine(e + pivot, size, [bytes([1, e[i]])])[0] for e in equations]
            equations[i] = pivot
        for row, equation in zip(unknown, equations, strict=True):
            self._correct(row, equation[len(unknown) :])

    def mend_lone_bytes(self) -> None:
        """Mend flipped bits in more cells than there are equations.

        Where just one cell is wrong at some place, the ratio of two syndromes there names its row.
        """
        (first_factors, first), (second_factors, second) = self._syndromes(2)
        by_ratio = {divide(first_factors[row], second_factors[row]): row for row in self.damaged}
        errors: dict[int, bytearray] = defaultdict(lambda: bytearray(self._width))
        for place, ratio in enumerate(map(divide, first, second)):
            if (row := by_ratio.get(ratio)) is not None:
                errors[row][place] = divide(first[place], first_factors[row])
        for row, error in errors.items():
            self._correct(row, bytes(error))

    def _syndromes(self, count: int) -> list[tuple[bytes, bytes]]:
        """For `count` parity rows: the factors, and the sum of the errors times those factors."""
        data_rows, width = self._group.layout.data_rows, self._width
        cells = b"".join(self._padded(row) for row in range(data_rows))
        syndromes = []
        for number, parity in islice(self._group.rows.items(), count):
            factors, stored = parity_factors(number, data_rows), parity[self._cell(0)]
            syndromes.append((factors, combine(cells + stored, width, [factors + b"\1"])[0]))
        return syndromes

    def _correct(self, row: int, error: bytes) -> None:
        cell = self._cell(row)
        [content] = combine(self._padded(row) + error, self._width, [b"\1\1"])
        content = content[: len(self._data) - cell.start]
        if self._group.checks.startswith(hash32(content), cell.start // self._width * HASH_SIZE):
            self._data[cell] = content
            self.damaged.remove(row)
            self.mended.append(cell)

    def _padded(self, row: int) -> bytearray:
        return self._data[self._cell(row)].ljust(self._width, b"\0")

    def _cell(self, row: int) -> slice:
        start = row * self._group.layout.row_size + self._number * self._width
        return slice(start, start + self._width)
