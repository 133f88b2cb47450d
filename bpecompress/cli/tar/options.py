"""The arguments of `bpetar`."""

import argparse
import os
from itertools import takewhile

from bpecompress.archives.writing import Source
from bpecompress.cli.options import CompressionOptions, Parser

_USAGE = "bpetar -c|-t|-x|-d -f ARCHIVE [options] [NAME ...]"
_DESCRIPTION = "Keep folders in a .tar.bpe archive, with an index that finds a member at once."
_EPILOG = """\
examples:
  bpetar -cf docs.tar.bpe docs            bpetar -tvf docs.tar.bpe
  bpetar -xf docs.tar.bpe -C restored     bpetar -df docs.tar.bpe

levels: -1 or --fast to -9 or --best, as for bpe (default: -6)

exit status: 0 success, 1 a file failed, changed or differs, or the archive is damaged,
2 wrong usage, or death by a signal (SIGPIPE for a closed pipe)"""
_TAKE_VALUES = "fCT"


class Options(CompressionOptions):
    actions: list[str] | None
    file: str | None
    folders: list[str]
    exclude: list[str]
    verbose: bool
    quiet: bool
    owners: bool
    numeric_owner: bool
    rest: list[str]
    sources: list[Source]

    @property
    def folder(self) -> str:
        """As in tar, each -C starts from the one before."""
        return os.path.join("", *self.folders)


def _parser() -> Parser:
    parser = Parser("bpetar", _USAGE, _DESCRIPTION, _EPILOG)
    add = parser.add
    add("rest", nargs=argparse.REMAINDER, help=argparse.SUPPRESS)
    for action, names, help in [
        ("create", ["-c", "--create"], "archive the files and folders named"),
        ("list", ["-t", "--list"], "list the members"),
        ("extract", ["-x", "--extract"], "extract the members, over any files of their names"),
        ("compare", ["-d", "--diff", "--compare"], "name each difference from the folder"),
    ]:
        add(*names, dest="actions", action="append_const", const=action, help=help)
    add("-f", "--file", metavar="ARCHIVE", help="the archive, or - for standard input or output")
    add(
        "-C",
        "--directory",
        dest="folders",
        action="append",
        default=[],
        metavar="DIR",
        help="work in this folder; with -c, for the names that follow",
    )
    add("--exclude", action="append", default=[], metavar="PATTERN", help="leave out what matches")
    parser.flag("-v", "--verbose", help="name every member; with -t, show its mode, size and time")
    parser.flag("-q", "--quiet", help="show no progress bar and no remarks, but only problems")
    add(
        "--same-owner",
        dest="owners",
        action="store_true",
        default=hasattr(os, "geteuid") and os.geteuid() == 0,
        help="restore owners, set-id bits and devices (the default for root)",
    )
    add("--no-same-owner", dest="owners", action="store_false", help="restore none of those")
    parser.flag("--numeric-owner", help="store, show and restore owners by number alone")
    parser.flag("-p", "--preserve-permissions", help="ignored: modes are always restored")
    parser.add_shared_options()
    return parser


def parse(arguments: list[str]) -> tuple[str, str, Options]:
    """Returns the action, the archive and the options."""
    parser, options, arguments = _parser(), Options(sources=[]), _with_dashes(arguments)
    dashes = arguments.index("--") if "--" in arguments else len(arguments)
    rest = arguments[:dashes]
    parser.check_levels(rest, _TAKE_VALUES)
    # The parser stops at each run of names, since these belong to the -C before them.
    while True:
        parser.parse_args(rest, options)
        names = options.rest[:1]
        names += takewhile(lambda word: not word.startswith("-"), options.rest[1:])
        options.sources += [Source(options.folder, name) for name in names]
        if not (rest := options.rest[len(names) :]):
            break
    options.sources += [Source(options.folder, name) for name in arguments[dashes + 1 :]]

    if not options.actions or len(set(options.actions)) > 1:
        parser.error("choose one of -c, -t, -x and -d")
    if not options.file:
        parser.error("name the archive with -f, or use -f - for a pipe")
    action, sources = options.actions[0], options.sources
    if action == "create" and not sources:
        parser.error("name the files or folders to archive")
    if action == "create" and sources[-1].folder != options.folder:
        parser.error("with -c, -C goes before the names that it is for")
    if action != "create" and len({source.folder for source in sources}) > 1:
        parser.error("only -c takes names in several folders")
    if any(not source.path for source in sources):
        parser.error("a name is empty")
    parser.check_shared_options(options)
    return action, options.file, options


def _with_dashes(arguments: list[str]) -> list[str]:
    """Respell tar's old style, as in `cvf ARCHIVE`, where values follow in the letters' order."""
    if not arguments or not arguments[0].isalpha():
        return arguments
    respelled, rest = [], arguments[1:]
    for letter in arguments[0]:
        respelled.append(f"-{letter}")
        if letter in _TAKE_VALUES and rest:
            respelled.append(rest.pop(0))
    return respelled + rest
