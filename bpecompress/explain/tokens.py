"""Describes the tokens of a block in table codes, for a dump."""

from collections.abc import Iterator

from bpecompress.explain import notation
from bpecompress.reference.table_codes import Repeat, Tokens

_TOKENS_SHOWN = 40


def describe(decoded: Tokens) -> Iterator[str]:
    table, set_number, tokens = decoded
    sizes = [token.size for token in tokens if isinstance(token, Repeat)]
    spelled = [len(token) for token in tokens if isinstance(token, bytes)]
    rules = notation.amount(len(table.rules), "rule")
    yield f"-- tokens, in set {set_number} of a table with {rules}"
    for unit, each in ("symbol", spelled), ("repeat", sizes):
        yield f"{'':9}{notation.amount(len(each), unit)} for {notation.amount(sum(each), 'byte')}"
    position = 0
    for token in tokens[:_TOKENS_SHOWN]:
        if isinstance(token, Repeat):
            size, shown = token.size, f"repeat  {token.size:,} bytes from {token.distance:,} back"
        else:
            size, shown = len(token), f"symbol  {notation.readable(token)}"
        yield f"{position:7}  {shown}"
        position += size
    if more := tokens[_TOKENS_SHOWN:]:
        yield f"{'':9}and {len(more):,} more"
