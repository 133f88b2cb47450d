"""The `bpetar` command."""

import os
import sys
from contextlib import ExitStack, closing
from functools import partial
from typing import IO, TextIO

from bpecompress._errors import BPEError, CorruptDataError, NotBPEError
from bpecompress._files.locks import turn_at_standard_output
from bpecompress._format import MAGIC
from bpecompress._progress import ProgressBar
from bpecompress.archives.comparison import Comparison
from bpecompress.archives.extraction import Extraction
from bpecompress.archives.members import Member
from bpecompress.archives.names import Selection
from bpecompress.archives.problems import Watcher
from bpecompress.archives.reader import Reader
from bpecompress.archives.visiting import NOT_FOUND
from bpecompress.archives.writing import Writer
from bpecompress.cli.pipes import WaitingFile, is_terminal, open_input
from bpecompress.cli.resources import MEMORY_TO_DECODE, memory_to_encode, threads_that_fit
from bpecompress.cli.tar.listing import long_line, short_line
from bpecompress.cli.tar.options import Options, parse
from bpecompress.cli.terminal import Refusal, run_command, say

_PROGRAM = "bpetar"
_STANDARD = "-"


class _Printer(Watcher):
    """Shows the run as it goes."""

    def __init__(self, options: Options, names_to: TextIO | None) -> None:
        super().__init__()
        self._quiet, self._names_to = options.quiet, names_to if options.verbose else None
        # Names that go to a terminal show the progress themselves.
        shows_names = self._names_to is not None and self._names_to.isatty()
        self.bar = ProgressBar("", None, wanted=not (options.quiet or shows_names))
        self.total: int | None = None

    def begin(self, member: Member) -> None:
        if self._names_to:
            print(short_line(member), file=self._names_to)

    def advance(self, position: int) -> None:
        self.bar.update(position, f"{position // 10**6:,} MB", self.total)

    def note(self, name: str, remark: str) -> None:
        if not self._quiet:
            self.say(name, remark)

    def problem(self, name: str, reason: str) -> None:
        super().problem(name, reason)
        self.say(name, reason)

    def say(self, name: str, message: str) -> None:
        self.bar.close()
        say(_PROGRAM, f"{name}: {message}")


def main() -> int:
    return run_command(_PROGRAM, _run)


def _run() -> int:
    action, archive, options = parse(sys.argv[1:])
    writes_to_pipe = action == "create" and archive == _STANDARD
    printer = _Printer(options, sys.stderr if writes_to_pipe else sys.stdout)
    with closing(printer.bar):
        try:
            if action == "create":
                _create(archive, options, printer)
            else:
                _read(action, archive, options, printer)
        except BPEError as error:
            is_damage = isinstance(error, CorruptDataError) and not isinstance(error, NotBPEError)
            advice = "; bpe --recover gets what is intact" if is_damage else ""
            name = "standard input" if archive == _STANDARD else archive
            printer.problem(name, f"{error}{advice}")
    return 1 if printer.problems else 0


def _create(archive: str, options: Options, printer: _Printer) -> None:
    recipe = options.recipe
    threads = options.threads or threads_that_fit(memory_to_encode(options))
    overrides = {"user": "", "group": ""} if options.numeric_owner else {}
    writer = Writer(recipe, threads, Selection(None, options.exclude), printer, overrides)
    if archive != _STANDARD:
        _refuse_to_replace_other_data(archive)
        writer.write(archive, options.sources)
    elif is_terminal(1):
        raise Refusal("will not write an archive to a terminal")
    else:
        with turn_at_standard_output(True), WaitingFile(1, "w", closefd=False) as output:
            writer.write(output, options.sources)


def _refuse_to_replace_other_data(path: str) -> None:
    """With `bpetar -cf *`, the archive's name is forgotten and the first file would be lost."""
    if os.path.isfile(path):
        with open(path, "rb") as file:
            if file.read(len(MAGIC)) not in (MAGIC, b""):
                raise Refusal(f"{path} exists and is not a .bpe file, so it is not replaced")


def _read(action: str, archive: str, options: Options, printer: _Printer) -> None:
    selection = Selection([source.path for source in options.sources] or None, options.exclude)
    folder = options.folder or os.curdir
    with ExitStack() as stack:
        file: str | IO[bytes] = archive
        if archive == _STANDARD:
            if is_terminal(0):
                raise Refusal("will not read an archive from a terminal")
            file = stack.enter_context(open_input(_STANDARD))
        threads = options.threads or threads_that_fit(MEMORY_TO_DECODE)
        reader = stack.enter_context(closing(Reader(file, threads)))
        printer.total = reader.size
        if action == "extract":
            owners, by_number = options.owners, options.numeric_owner
            Extraction(reader, selection, printer, owners, by_number).run(folder)
        elif action == "compare":
            Comparison(reader, selection, printer).run(folder)
        else:
            _list(reader, selection, options, printer)


def _list(reader: Reader, selection: Selection, options: Options, printer: _Printer) -> None:
    line_of = partial(long_line, by_number=options.numeric_owner) if options.verbose else short_line
    for member in reader.members():
        if selection.takes(member.name):
            sys.stdout.write(line_of(member) + "\n")
    for name in selection.unmatched():
        printer.problem(name, NOT_FOUND)
