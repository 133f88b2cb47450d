"""Expands a given table, as a student would by hand."""

from collections.abc import Iterable, Iterator, Mapping
from graphlib import CycleError, TopologicalSorter

from bpecompress.explain import notation
from bpecompress.explain.tracing import MAX_SIZE

Rules = str | Iterable[str] | Mapping[str, str]
Table = dict[str, list[str]]

_MOST_RULES = 255


def decode(encoded: str, rules: Rules, *, characters: bool = False) -> bytes:
    """`decode("XdXac", "Z=aa,Y=ab,X=ZY")` is `b"aaabdaaabac"`. `rules` may be a mapping too."""
    undone = undo(encoded, rules, characters=characters)
    return b"".join(map(notation.bytes_of, notation.split(undone[-1][1] if undone else encoded)))


def undo(encoded: str, rules: Rules, *, characters: bool = False) -> list[tuple[str, str]]:
    """Each rule from last to first, with the text once that rule is undone."""
    table = read_table(rules, characters)
    return [
        (f"{code} = {''.join(table[code])}", notation.spell(symbols))
        for code, symbols in expansions(notation.read_symbols(encoded, characters), table)
    ]


def tree(code: str, rules: Rules, *, characters: bool = False) -> list[str]:
    """The lines of a drawing of all that `code` stands for."""
    table = read_table(rules, characters)
    symbols = notation.read_symbols(code, characters)
    if len(symbols) != 1 or symbols[0] not in table:
        raise ValueError(f"no rule defines the code {code}")
    decode(code, rules, characters=characters)  # Refuses a tree that is too large.
    lines = []
    pending = [(symbols[0], "", "")]
    while pending:
        symbol, branch, indent = pending.pop()
        lines.append(branch + notation.readable(symbol) + _meaning(symbol, table))
        if symbol in table:
            left, right = table[symbol]
            pending += [
                (right, indent + "└─ ", indent + "   "),
                (left, indent + "├─ ", indent + "│  "),
            ]
    return lines


def _meaning(symbol: str, table: Table) -> str:
    """What a code stands for, if its leaves show characters only as bytes."""
    leaves, pending = [], [symbol]
    while pending:
        if (top := pending.pop()) in table:
            pending += reversed(table[top])
        else:
            leaves.append(top)
    if len(notation.whole_characters(leaves)) == len(leaves):
        return ""
    return f"  ({notation.readable(notation.spell(leaves))})"


def read_table(rules: Rules, characters: bool) -> Table:
    """In the order given, except that each rule is put after those that it uses."""
    if isinstance(rules, Mapping):
        rules = [f"{code}={pair}" for code, pair in rules.items()]
    table: Table = {}
    for code, equals, *pair in notation.read_list(rules, 4, "Z=ab", characters):
        if equals != "=":
            raise ValueError(f"the rule for {code} is not like Z=ab")
        if table.setdefault(code, pair) is not pair:
            raise ValueError(f"two rules define the code {code}")
    if len(table) > (most := MAX_SIZE if characters else _MOST_RULES):
        raise ValueError(f"a table has at most {most:,} rules")
    try:
        order = [code for code in TopologicalSorter(table).static_order() if code in table]
    except CycleError as error:
        raise ValueError(f"the rules go in a circle: {' -> '.join(error.args[1])}") from None
    place = {code: number for number, code in enumerate(table)}
    in_order = all(place.get(half, -1) < place[code] for code in table for half in table[code])
    return table if in_order else {code: table[code] for code in order}


def expansions(symbols: list[str], table: Table) -> Iterator[tuple[str, list[str]]]:
    """Each code from last to first, with the symbols once its rule is undone."""
    for code in reversed(table):
        symbols = [part for s in symbols for part in (table[code] if s == code else [s])]
        if len(symbols) > MAX_SIZE:
            raise ValueError(f"the rules expand to more than {MAX_SIZE:,} symbols; use fewer")
        yield code, symbols
