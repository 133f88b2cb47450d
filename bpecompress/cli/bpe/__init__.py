"""The `bpe` command."""

import sys
from contextlib import closing

from bpecompress._progress import ProgressBar
from bpecompress.cli.bpe.actions import load_action
from bpecompress.cli.bpe.options import parse
from bpecompress.cli.terminal import run_command


def main() -> int:
    return run_command("bpe", _run)


def _run() -> int:
    name, options = parse(sys.argv[1:])
    with closing(ProgressBar("", None, wanted=not options.quiet)) as bar:
        return load_action(name)(options, bar).run()
