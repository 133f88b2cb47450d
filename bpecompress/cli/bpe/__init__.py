"""The `bpe` command."""

import gc
import sys
from contextlib import closing

from bpecompress._progress import ProgressBar
from bpecompress.cli.terminal import run_command


def main() -> int:
    return run_command("bpe", _run)


def _run() -> int:
    # What the imports make lives to the end, so the collector need not search it, now or at exit.
    gc.disable()
    try:
        from bpecompress.cli.bpe.actions import load_action
        from bpecompress.cli.bpe.options import parse

        name, options = parse(sys.argv[1:])
        action = load_action(name)
    finally:
        gc.freeze()
        gc.enable()
    with closing(ProgressBar("", None, wanted=not options.quiet)) as bar:
        return action(options, bar).run()
