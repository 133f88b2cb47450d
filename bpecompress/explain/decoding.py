"""Expands a given table, as a student would by hand."""

from collections.abc import Iterable, Iterator, Mapping
from graphlib import CycleError, TopologicalSorter

from bpecompress.explain import notation
from bpecompress.explain.tracing import MAX_SIZE

Rules = str | Iterable[str] | Mapping[str, str]
Table = dict[str, list[str]]

_MOST_RULES = 255


def decode(encoded: str, rules: Rules) -> bytes:
    """`decode("XdXac", "Z=aa,Y=ab,X=ZY")` is `b"aaabdaaabac"`. `rules` may be a mapping too."""
    undone = undo(encoded, rules)
    return b"".join(
        map(notation.bytes_of, notation.read_symbols(undone[-1][1] if undone else encoded))
    )


def undo(encoded: str, rules: Rules) -> list[tuple[str, str]]:
    """Each rule from last to first, with the text once that rule is undone."""
    table = read_table(rules)
    return [
        (f"{code} = {''.join(table[code])}", notation.spell(symbols))
        for code, symbols in _expansions(notation.read_symbols(encoded), table)
    ]


def tree(code: str, rules: Rules) -> list[str]:
    """The lines of a drawing of all that `code` stands for."""
    table = read_table(rules)
    symbols = notation.read_symbols(code)
    if len(symbols) != 1 or symbols[0] not in table:
        raise ValueError(f"no rule defines the code {code}")
    decode(code, rules)  # Refuses a tree that is too large.

    def draw(symbol: str, branch: str, indent: str) -> Iterator[str]:
        yield branch + notation.visible(symbol)
        if symbol in table:
            yield from draw(table[symbol][0], indent + "├─ ", indent + "│  ")
            yield from draw(table[symbol][1], indent + "└─ ", indent + "   ")

    return list(draw(symbols[0], "", ""))


def read_table(rules: Rules) -> Table:
    """In the order given, except that each rule is put after those that it uses."""
    if isinstance(rules, Mapping):
        rules = [f"{code}={pair}" for code, pair in rules.items()]
    table: Table = {}
    for code, equals, *pair in notation.read_list(rules, 4, "Z=ab"):
        if equals != "=":
            raise ValueError(f"the rule for {code} is not like Z=ab")
        if table.setdefault(code, pair) is not pair:
            raise ValueError(f"two rules define the code {code}")
    if len(table) > _MOST_RULES:
        raise ValueError(f"a table of byte codes has at most {_MOST_RULES} rules")
    try:
        order = [code for code in TopologicalSorter(table).static_order() if code in table]
    except CycleError as error:
        raise ValueError(f"the rules go in a circle: {' -> '.join(error.args[1])}") from None
    place = {code: number for number, code in enumerate(table)}
    in_order = all(place.get(half, -1) < place[code] for code in table for half in table[code])
    return table if in_order else {code: table[code] for code in order}


def _expansions(symbols: list[str], table: Table) -> Iterator[tuple[str, list[str]]]:
    for code in reversed(table):
        symbols = [part for s in symbols for part in (table[code] if s == code else [s])]
        if len(symbols) > MAX_SIZE:
            raise ValueError(f"the rules expand to more than {MAX_SIZE:,} bytes; use fewer")
        yield code, symbols
