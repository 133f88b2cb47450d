"""Tells grep's options from its files. Judging the options is left to grep."""

import re
from collections.abc import Iterator
from contextlib import ExitStack
from typing import NamedTuple

from bpecompress.cli.pipes import open_input
from bpecompress.cli.terminal import Refusal

# These map each long option that matters here to its key, which is its short form if it has one.
_WITH_VALUE = {
    "--regexp": "-e",
    "--file": "-f",
    "--max-count": "-m",
    "--after-context": "-A",
    "--before-context": "-B",
    "--context": "-C",
    "--directories": "-d",
    "--devices": "-D",
    "--binary-files": "--binary-files",
    "--group-separator": "--group-separator",
    "--label": "--label",
    "--include": "--include",
    "--include-dir": "--include-dir",
    "--exclude": "--exclude",
    "--exclude-dir": "--exclude-dir",
    "--exclude-from": "--exclude-from",
    "--table": "--table",  # This one is ours, and grep never sees it.
}
_LONG_OPTIONS = _WITH_VALUE | {
    "--binary": "-U",  # It would otherwise be taken for an abbreviation of --binary-files.
    "--text": "-a",
    "--null": "-Z",  # It would otherwise be taken for an abbreviation of --null-data.
    "--null-data": "-z",
    "--recursive": "-r",
    "--dereference-recursive": "-R",
    "--quiet": "-q",
    "--silent": "-q",
    "--no-messages": "-s",
    "--version": "-V",
    "--help": "--help",
}
_KEYS_WITH_VALUE = frozenset(_WITH_VALUE.values())


class Option(NamedTuple):
    key: str
    words: tuple[str, ...]  # The name as it was typed, and then any value.


class Arguments(NamedTuple):
    options: list[Option]  # A pattern that was given bare is here too, as -e.
    files: list[str]
    table_path: str | None = None

    def has(self, *keys: str) -> bool:
        return any(option.key in keys for option in self.options)

    def words(self, *keys: str) -> list[str]:
        """The options with these keys, or else all of them, to be passed to grep."""
        chosen = [option for option in self.options if option.key in keys or not keys]
        return [word for option in chosen for word in option.words]

    @property
    def is_recursive(self) -> bool:
        """The last of -r, -R and -d decides, and the value of -d may be abbreviated."""
        last = self.words("-r", "-R", "-d")[-1:]
        return bool(last) and last[0].startswith(("-", "rec"))

    @property
    def line_ends(self) -> bytes:
        """The bytes at which grep ends a line. A zero is one, unless binary data may be text."""
        if self.has("-z"):
            return b"\0"
        return b"\n" if self.has("-a", "--binary-files") else b"\n\0"

    def with_pattern_files_copied(self, cleanup: ExitStack) -> "Arguments":
        """grep runs many times, but a pipe, as in `-f -` or `-f <(...)`, can be read only once."""
        options = [
            Option(key, (words[0], _copy(words[1], cleanup)))
            if key in ("-f", "--exclude-from")
            else Option(key, words)
            for key, words in self.options
        ]
        return self._replace(options=options)


def parse(words: list[str]) -> Arguments:
    arguments, rest = Arguments([], []), iter(words)
    for word in rest:
        if word == "--":
            arguments.files.extend(rest)
        elif word.startswith("--"):
            arguments.options.append(_long_option(word, rest))
        elif word.startswith("-") and word != "-":
            arguments.options.extend(_short_options(word, rest))
        else:
            arguments.files.append(word)
    if arguments.files and not arguments.has("-e", "-f"):
        arguments.options.append(Option("-e", ("-e", arguments.files.pop(0))))
    table_path = (None, *arguments.words("--table"))[-1]
    options = [option for option in arguments.options if option.key != "--table"]
    return Arguments(options, arguments.files, table_path)


def _long_option(word: str, rest: Iterator[str]) -> Option:
    """An abbreviation is passed on as it was typed, so grep refuses one that is ambiguous."""
    name, equals, value = word.partition("=")
    full_name = min((full for full in _LONG_OPTIONS if full.startswith(name)), key=len, default="")
    key = _LONG_OPTIONS.get(full_name, name)
    if key not in _KEYS_WITH_VALUE:
        return Option(key, (word,))
    return Option(key, (name, value if equals else _value_of(name, rest)))


def _short_options(word: str, rest: Iterator[str]) -> Iterator[Option]:
    for letter in re.finditer(r"(?s)\d+|.", word[1:]):  # A run of digits is one option, -NUM.
        name = "-" + letter[0]
        if name == "--":
            raise Refusal(f"{word}: invalid option")
        if name in _KEYS_WITH_VALUE:
            yield Option(name, (name, word[1 + letter.end() :] or _value_of(name, rest)))
            return
        yield Option(name, (name,))


def _value_of(name: str, rest: Iterator[str]) -> str:
    if (value := next(rest, None)) is None:
        raise Refusal(f"{name} needs a value")
    return value


def _copy(path: str, cleanup: ExitStack) -> str:
    """Returns the name of a private copy, which lasts until `cleanup` closes."""
    import shutil
    import tempfile

    folder = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="bpegrep-"))
    with open_input(path) as source, open(f"{folder}/patterns", "wb") as copy:
        shutil.copyfileobj(source, copy)
    return copy.name
