"""Runs grep: by name on plain files, and on a stream of the content of each of the others."""

import os
import signal
import socket
import subprocess
import sys
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager, suppress
from itertools import chain, groupby, islice
from typing import Any

from bpecompress._files.unwrapping import content_of, is_compressed
from bpecompress._format import Bytes
from bpecompress.cli.bpe.sources import Source
from bpecompress.cli.grep.arguments import Arguments
from bpecompress.cli.pipes import WaitingFile
from bpecompress.cli.resources import MEMORY_TO_DECODE, threads_that_fit
from bpecompress.cli.tables import load_table
from bpecompress.cli.terminal import FAILURES, describe, say

MATCH, NO_MATCH, TROUBLE = 0, 1, 2

_FILTERS = "--include", "--include-dir", "--exclude", "--exclude-dir", "--exclude-from"
_NAMES_AT_ONCE = 100  # Even the longest paths then fit in the system's limit on arguments.
# This much keeps grep busy while a block is decoded. Linux caps it at net.core.wmem_max.
_BACKLOG_SIZE = 4 << 20

File = str | None  # None is standard input, since a folder can hold a file named "-".


class Search:
    def __init__(self, arguments: Arguments) -> None:
        self._arguments, self._table = arguments, load_table(arguments.table_path)
        files = arguments.files
        has_many = len(files) > 1 or (arguments.is_recursive and all(map(os.path.isdir, files)))
        # -H goes first, so that the user's -h overrides it.
        self._options = ["-H"] * has_many + arguments.words()
        self._threads = threads_that_fit(MEMORY_TO_DECODE)
        self._statuses: set[int] = set()

    def run(self) -> int:
        """Returns the status that one grep would have given for all the files."""
        # A bad pattern or option is reported once, whether many files are searched or none.
        quietly = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        if run_grep(check := [*self._options, os.devnull], **quietly) == TROUBLE:
            return run_grep(check)  # The first run is quiet, or each warning would come twice.
        for status in self._search_each():
            if status == MATCH and self._arguments.has("-q"):
                return MATCH
            self._statuses.add(status)
        return TROUBLE if TROUBLE in self._statuses else min(self._statuses, default=NO_MATCH)

    def _search_each(self) -> Iterator[int]:
        for by_name, files in groupby(self._files(), _can_go_by_name):
            if by_name:
                while names := list(islice(files, _NAMES_AT_ONCE)):
                    yield run_grep([*self._options, "--", *map(str, names)])
            else:
                for file in files:
                    yield from self._search_content(file)

    def _files(self) -> Iterator[File]:
        arguments = self._arguments
        if not arguments.files:
            yield from self._chosen_by_grep([]) if arguments.is_recursive else [None]
        for name in arguments.files:
            if name == "-":
                yield None
            elif (arguments.is_recursive and os.path.isdir(name)) or (
                arguments.has(*_FILTERS) and os.path.isfile(name)
            ):
                yield from self._chosen_by_grep([name])
            else:
                yield name

    def _chosen_by_grep(self, roots: list[str]) -> list[str]:
        """The files that grep would search, so that its own rules on links and globs apply.

        The empty pattern matches any first line, so -l names the files that have content, and
        -L the rest. Devices are skipped, because a look at them would consume their content.
        """
        choice = self._arguments.words("-r", "-R", "-d", "-s", *_FILTERS)
        names = []
        for listing in ["-l"], ["-L", "-s"]:
            words = [*choice, *listing, "--null", "-D", "skip", "-e", "", "--", *roots]
            with _grep(words, stdout=subprocess.PIPE) as grep:
                names += grep.communicate()[0].split(b"\0")[:-1]
            if _status_of(grep) == TROUBLE:
                self._statuses.add(TROUBLE)
        return [os.fsdecode(name) for name in sorted(names)]

    def _search_content(self, file: File) -> Iterator[int]:
        """Yields grep's status if it ran, and TROUBLE if the file could not be read to its end."""
        name = "standard input" if file is None else file
        label = [] if file is None else [f"--label={file}"]
        try:
            source = Source(0 if file is None else file)
        except OSError as error:
            if not self._arguments.has("-s"):
                say("bpegrep", f"{name}: {describe(error, name)}")
            yield TROUBLE
            return
        with source, closing(self._content_of(source)) as content:
            lines = _WholeLines(content, self._arguments.line_ends)
            pieces = iter(lines)
            # -c and -L must say nothing of a file that could not be searched at all.
            if (first := next(pieces, None)) is not None:
                yield _run_grep_on(chain([first], pieces), [*self._options, *label, "-"])
        if lines.failure:
            say("bpegrep", f"{name}: {describe(lines.failure, name)}")
            yield TROUBLE

    def _content_of(self, source: Source) -> Generator[bytes, None, None]:
        """As a generator, it reads nothing until `_WholeLines` is there to catch a failure."""
        is_bpe = not source.is_plain()
        yield from content_of(source, str(source.name), is_bpe, self._threads, self._table)


class _WholeLines:
    """Holds back the start of a line until its end comes, so that damage leaves no half line."""

    def __init__(self, pieces: Iterator[bytes], line_ends: bytes) -> None:
        self._pieces, self._line_ends = pieces, line_ends
        self.failure: BaseException | None = None

    def __iter__(self) -> Iterator[Bytes]:
        held: list[bytes] = []
        try:
            for piece in self._pieces:
                end = 0
                for line_end in self._line_ends:
                    end = max(end, piece.rfind(line_end, end) + 1)
                if end:
                    yield from held
                    yield memoryview(piece)[:end]
                    held.clear()
                held.append(piece[end:])
        except FAILURES as error:
            self.failure = error
        else:
            yield from held


def _run_grep_on(pieces: Iterator[Bytes], words: list[str]) -> int:
    inlet, outlet = _channel()
    with inlet, outlet, _grep(words, stdin=outlet) as grep:
        outlet.close()  # Only then does a write fail once grep has left.
        with suppress(BrokenPipeError, ConnectionResetError):  # It may, with -q, -l or -m.
            for piece in pieces:
                inlet.write(piece)
        inlet.close()
    return _status_of(grep)


def _channel() -> tuple[WaitingFile, WaitingFile]:
    """The end to write to, and the end for grep to read.

    Linux moves data through a pair of sockets in larger pieces than through a pipe, and lets
    more of it wait there.
    """
    if sys.platform == "linux":
        receiver, sender = socket.socketpair()
        sender.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _BACKLOG_SIZE)
        reading, writing = receiver.detach(), sender.detach()
    else:
        reading, writing = os.pipe()
    return WaitingFile(writing, "w"), WaitingFile(reading)


def _can_go_by_name(file: File) -> bool:
    """Whether grep can be left to open it: it is a plain file, or a folder to skip or refuse."""
    if file is None or file == "-":
        return False
    if os.path.isfile(file):
        with suppress(OSError), Source(file) as source:  # The search will report the failure.
            return source.is_plain() and not is_compressed(source, file)
    return os.path.isdir(file)


def run_grep(words: list[str], **streams: Any) -> int:
    with _grep(words, **streams) as grep:
        grep.wait()
    return _status_of(grep)


@contextmanager
def _grep(words: list[str], **streams: Any) -> Iterator["subprocess.Popen[bytes]"]:
    """Inherited descriptors stay open, for names such as /dev/fd/3. Python's own are not passed."""
    with subprocess.Popen(["grep", *words], close_fds=False, **streams) as grep:
        try:
            yield grep
        except BaseException:
            grep.kill()  # It would take the closing of its input for the end of the file.
            raise


def _status_of(grep: "subprocess.Popen[bytes]") -> int:
    if os.name == "posix" and grep.returncode == -signal.SIGPIPE:
        raise BrokenPipeError
    return grep.returncode if grep.returncode in (MATCH, NO_MATCH) else TROUBLE
