"""The options that `bpe` and `bpetar` share: those that say how to compress."""

import argparse
import re
from typing import NoReturn

from bpecompress import __version__
from bpecompress._frames.levels import DEFAULT_LEVEL, LEVELS
from bpecompress._frames.recipe import DEFAULT_WINDOW, Recipe, make_recipe
from bpecompress._frames.tables import SharedTable
from bpecompress.cli.terminal import say

_SHIFTS = {"": 0, "K": 10, "M": 20, "G": 30}


class CompressionOptions(argparse.Namespace):
    level: int
    parity: float
    rsyncable: bool
    window: int | None
    block_size: int | None
    threads: int
    table: SharedTable | None = None  # An action loads it, so that a failure is not wrong usage.

    @property
    def recipe(self) -> Recipe:
        window = DEFAULT_WINDOW if self.window is None else self.window
        return make_recipe(
            self.level, self.parity, self.rsyncable, self.table, window, self.block_size
        )


def size(text: str) -> int:
    """A number of bytes, or with K, M or G of KiB, MiB or GiB."""
    if not (match := re.fullmatch(r"(?ai)(\d+)(?:([KMG])(?:i?B)?)?", text)):
        raise argparse.ArgumentTypeError(f"{text!r} is not a size, such as 4096, 64K, 16M or 1G")
    return int(match[1]) << _SHIFTS[(match[2] or "").upper()]


class Parser(argparse.ArgumentParser):
    def __init__(self, program: str, usage: str, description: str, epilog: str) -> None:
        super().__init__(
            program,
            usage,
            description,
            epilog,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
            add_help=False,
        )
        # A parser checks each argument with a formatter, whose imports are slow. A group does not.
        self.add = self.add_argument_group("options").add_argument
        self.add("-h", "--help", action="help", help="show this help message and exit")

    def error(self, message: str) -> NoReturn:
        say(self.prog, f"{message} (see {self.prog} --help)")
        raise SystemExit(2)

    def flag(self, *names: str, help: str, dest: str | None = None) -> None:
        self.add(*names, action="store_true", help=help, dest=dest)

    def add_shared_options(self) -> None:
        add = self.add
        add(
            "--parity", type=float, default=0.0, metavar="PERCENT", help="add this much, for repair"
        )
        self.flag(
            "--rsyncable", help="cut blocks by content, so that a small edit changes little output"
        )
        add("--window", type=size, metavar="SIZE", help="copy from this far back (default: 128M)")
        add(
            "--block-size", type=size, metavar="SIZE", help="4K to 16M; small ones make seeks cheap"
        )
        add(
            "-T",
            "--threads",
            type=int,
            default=0,
            metavar="N",
            help="default 0: as many cores as fit in a quarter of the available memory",
        )
        add("-V", "--version", action="version", version=f"{self.prog} {__version__}")
        level_names = {f"-{level}": level for level in LEVELS}
        for name, level in (level_names | {"--fast": min(LEVELS), "--best": max(LEVELS)}).items():
            add(name, dest="level", action="store_const", const=level, help=argparse.SUPPRESS)

    def check_levels(self, arguments: list[str], takes_value: str) -> None:
        """-19 would pass for -1 -9. Digits may follow the letters that `takes_value` lists."""
        for argument in arguments:
            is_no_level = re.match(r"-[a-z]*(0|\d\d)", argument)
            if is_no_level and not re.match(rf"-\w*?[{takes_value}]", argument):
                self.error(f"{argument}: levels go from -1 to -9")

    def check_shared_options(self, options: CompressionOptions) -> None:
        """It also fills in the default level."""
        options.level = options.level or DEFAULT_LEVEL
        if options.parity and not 1 <= options.parity <= 100:
            self.error("--parity takes 0, or 1 to 100 percent")
        if options.threads < 0:
            self.error("-T must not be negative")
        try:
            _ = options.recipe
        except ValueError as error:  # Its message starts with the name of the parameter.
            self.error("--" + str(error).replace("_", "-"))
