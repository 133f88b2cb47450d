r"""Rewrites a split pattern so that every reader of the saved file takes it the same way.

We run it with `regex`, `tokenizers` 0.23 with Oniguruma, and `tokenizers` 1.0 with Rust's engines.
They disagree on much, such as `\w`, `{1,3}+` and which letters are cases of each other. So only
known syntax gets through, with the meaning that it has in `regex`.
"""

import re
from functools import cache
from typing import NamedTuple, NoReturn

import regex

from bpecompress.tokenizers.base import limits
from bpecompress.tokenizers.text import scanners

# As an expression this would match little but itself, so it is taken for a misspelt name.
_NAME = r"[A-Za-z0-9][\w ./-]*"
_WORD = "\\p{Alphabetic}\\p{M}\\p{Nd}\\p{Pc}\u200c\u200d"
_AFTER_WORD, _AFTER_OTHER = f"(?<=[{_WORD}])", f"(?<![{_WORD}])"
_BEFORE_WORD, _BEFORE_OTHER = f"(?=[{_WORD}])", f"(?![{_WORD}])"
_ANCHORS = {
    "^": r"\A",
    "$": r"(?=\n?\z)",
    r"\A": r"\A",
    r"\z": r"\z",
    r"\Z": r"\z",
    r"\b": f"(?:{_AFTER_WORD}{_BEFORE_OTHER}|{_AFTER_OTHER}{_BEFORE_WORD})",
    r"\B": f"(?:{_AFTER_WORD}{_BEFORE_WORD}|{_AFTER_OTHER}{_BEFORE_OTHER})",
}
_CONTROLS = dict(zip("afnrtv", "\a\f\n\r\t\v", strict=True))
_SYNTAX = r"\.^$|?*+()[]{}-&~"
_END_OF_CASED = 0x20000  # No later character has a case.


def portable(pattern: str) -> str:
    """The expression to save in place of `pattern`."""
    if re.fullmatch(_NAME, pattern):
        raise ValueError(
            f"pattern must be one of {(*scanners.NAMED,)} or a regular expression, not {pattern!r}"
        )
    limits.check_pattern(pattern)
    try:
        regex.compile(pattern.encode().decode())  # A lone surrogate could not be saved.
        whole = _Reader(pattern).whole()
    except (regex.error, UnicodeError, RecursionError) as error:
        raise ValueError(f"the pattern is not a valid regular expression: {error}") from None
    if whole.may_be_empty:
        raise ValueError("the pattern can match an empty text, which engines treat differently")
    return whole.source


class _Piece(NamedTuple):
    source: str
    may_be_empty: bool = False


class _Reader:
    """Reads an expression that `regex` has compiled, so its brackets are balanced."""

    def __init__(self, source: str) -> None:
        self._source, self._at = source, 0

    def whole(self) -> _Piece:
        return self._alternatives(any_case=bool(self._take(r"\(\?i\)")), is_behind=False)

    def _take(self, syntax: str) -> re.Match[str] | None:
        if found := re.compile(syntax, re.DOTALL).match(self._source, self._at):
            self._at = found.end()
        return found

    def _refuse(self, what: str) -> NoReturn:
        raise ValueError(
            f"the pattern has {what}, which not every reader of a tokenizer.json takes the same "
            f"way; it comes after {self._source[: self._at][-20:]!r}"
        )

    def _alternatives(self, any_case: bool, is_behind: bool) -> _Piece:
        """Read up to and including the bracket that ends the group."""
        branches: list[list[_Piece]] = [[]]
        while not self._take(r"\)|\Z"):
            if self._take(r"\|"):
                branches.append([])
            elif is_behind:
                branches[-1].append(self._character(any_case))
            else:
                branches[-1].append(self._repeated(self._atom(any_case)))
        return _Piece(
            "|".join("".join(piece.source for piece in branch) for branch in branches),
            any(all(piece.may_be_empty for piece in branch) for branch in branches),
        )

    def _repeated(self, atom: _Piece) -> _Piece:
        found = self._take(r"(?:([*+?])|\{(?!\})([0-9]*)(,[0-9]*)?\})([?+]?)")
        if not found:
            return atom
        if atom.may_be_empty:
            self._refuse("a repeat of something that can be empty")
        sign, least, most, mode = found.groups("")
        if sign:
            return _Piece(atom.source + sign + mode, sign != "+")
        count = int(least or 0)
        source = f"{atom.source}{{{count}{most}}}"
        # To Oniguruma, `{1,3}+` and `{3}?` are repeats of repeats.
        if mode == "+":
            source = f"(?>{source})"
        elif most:
            source += mode
        return _Piece(source, count == 0)

    def _atom(self, any_case: bool) -> _Piece:
        if found := self._take(r"\\[AzZbB]|[$^]"):
            return _Piece(_ANCHORS[found[0]], may_be_empty=True)
        if found := self._take(r"\((?:\?(?:(<?[=!]|>)|(i?):|P?<\w+>)|(?![?*]))"):
            kind = found[1] or ":"  # Nothing may refer to a group, so none needs to capture.
            inner = self._alternatives(any_case or bool(found[2]), kind.startswith("<"))
            return _Piece(f"(?{kind}{inner.source})", inner.may_be_empty or kind not in ":>")
        return self._character(any_case)

    def _character(self, any_case: bool) -> _Piece:
        """Read something that matches exactly one character."""
        if self._take(r"(?=[(*+?{$^])"):
            self._refuse(f"{self._source[self._at :][:4]!r}")
        if self._take(r"\."):
            return _Piece(".")
        if self._take(r"\\W"):
            return _Piece(f"[^{_WORD}]")
        if opening := self._take(r"\[\^?"):
            members = self._member(any_case, in_class=True)
            while not self._take(r"\]"):
                members += self._member(any_case, in_class=True)
            return _Piece(f"{opening[0]}{members}]")
        members = self._member(any_case, in_class=False)
        is_one = re.fullmatch(r"\\[pP]\{\w+\}|\\?.", members, re.DOTALL)
        return _Piece(members if is_one else f"[{members}]")

    def _member(self, any_case: bool, in_class: bool) -> str:
        """Read a character, a range or a property, and write it as it stands inside brackets."""
        if in_class and self._take(r"(?=\[|&&|--|~~|.--)"):
            self._refuse("a nested class or an operation on sets (escape it if it is plain text)")
        if found := self._take(r"\\[sSdDw]"):
            return _WORD if found[0] == r"\w" else found[0]
        if found := self._take(r"\\([pP])(?:\{([A-Za-z_]+)\}|([A-Z]))"):
            name = found[2] or found[3]
            if any_case:
                self._refuse("a property where case is ignored")
            if not (_is_value("General_Category", name) or _is_value("Script", name)):
                self._refuse("a property that is neither a general category nor a script")
            return f"\\{found[1]}{{{name}}}"
        members = _escaped(self._literal())
        if in_class and self._take(r"-(?!\])"):
            members += f"-{_escaped(self._literal())}"
        return members + _other_cases(members) if any_case else members

    def _literal(self) -> str:
        if found := self._take(r"\\(?:x(\w{2})|u(\w{4})|U(\w{8}))"):
            return chr(int(found[1] or found[2] or found[3], 16)).encode().decode()
        if found := self._take(r"\\([afnrtv])"):
            return _CONTROLS[found[1]]
        if found := self._take(r"\\[^A-Za-z0-9]|[^\\]"):
            return found[0][-1]
        self._refuse(self._source[self._at :][:2])


def _escaped(character: str) -> str:
    return f"\\{character}" if character in _SYNTAX else character


def _is_value(property_name: str, value: str) -> bool:
    try:
        regex.compile(rf"\p{{{property_name}={value}}}")
    except regex.error:
        return False
    return True


def _other_cases(members: str) -> str:
    return "".join(regex.findall(f"(?![{members}])(?i:[{members}])", _cased()))


@cache
def _cased() -> str:
    return "".join(regex.findall(r"\p{Cased}", "".join(map(chr, range(_END_OF_CASED)))))
