"""The arguments of `bpe`."""

import argparse
from typing import Literal

from bpecompress._format import SUFFIX
from bpecompress._frames.levels import DEFAULT_LEVEL, LEVELS
from bpecompress.cli.options import CompressionOptions, Parser, size

_DESCRIPTION = "Compress FILE to FILE.bpe, or back. With no FILE, or -, work as a filter."
_EPILOG = """\
levels:
  -1 -2 -3   Gage's method with nothing added: quick to write
  -4 ... -9  rules, repeats and filters: much smaller, slower to write (default: -6)
  --fast is -1, and --best is -9

exit status: 0 success, 1 a file failed or is damaged, 2 wrong usage,
or death by a signal (SIGPIPE for a closed pipe)"""


class Options(CompressionOptions):
    files: list[str]
    table_path: str | None
    range: slice | None
    stdout: bool
    output: str | None
    output_dir: str | None
    force: bool
    keep: bool
    no_sparse: bool
    remove: bool
    recursive: bool
    quiet: bool
    verbose: bool
    json: bool
    format: str
    byteorder: Literal["big", "little"] | None

    @property
    def is_gage(self) -> bool:
        return self.format == "gage"

    @property
    def suffix(self) -> str:
        return ".gage" if self.is_gage else SUFFIX


def _range(text: str) -> slice:
    if text.count(":") != 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not START:END, such as 1M:2M, :100 or -100:")
    bounds = [
        None if not bound else -size(bound[1:]) if bound[0] == "-" else size(bound)
        for bound in text.split(":")
    ]
    return slice(*bounds)


def _parser() -> Parser:
    parser = Parser("bpe", "bpe [options] [FILE ...]", _DESCRIPTION, _EPILOG)
    flag = parser.flag
    parser.add("files", nargs="*", help=argparse.SUPPRESS)
    flag("-d", "--decompress", "--uncompress", help="decompress")
    parser.add(
        "-z",
        "--compress",
        dest="decompress",
        action="store_false",
        default=False,
        help="compress (the default); the last of -z and -d counts",
    )
    flag("-t", "--test", help="decode every block, and name the damaged byte ranges")
    flag("-l", "--list", help="show sizes, ratio, blocks and content checksum")
    flag("--recover", help="decompress what is intact, leaving holes for what is lost")
    flag("--repair", help="restore a damaged file in place, from its parity")
    parser.add(
        "--range",
        type=_range,
        metavar="START:END",
        help="with -dc: only these bytes; -N counts from the end",
    )
    flag("--train", help="learn a table from the files, for short ones like them; needs -o")
    parser.add(
        "--table", dest="table_path", metavar="TABLE", help="write or read with this trained table"
    )
    flag("-c", "--stdout", "--to-stdout", help="write to standard output")
    parser.add("-o", "--output", metavar="OUT", help="write to this file")
    parser.add("--output-dir", metavar="DIR", help="write here, mirroring any folder")
    flag("-r", "--recursive", help="take the files in folders; links are not followed")
    flag("-f", "--force", help="replace an output that exists; with -dc, pass a plain file through")
    flag("--no-sparse", help="with -d: write runs of zeros, and leave no holes")
    flag("-n", "--no-name", help="ignored: no name or time is ever stored")
    flag("-k", "--keep", help="keep the source (the default); overrides --rm")
    flag("--rm", dest="remove", help="remove the source once the output is verified and on disk")
    parser.add(
        "--format", choices=["bpe", "gage"], default="bpe", help="gage: the 1994 format, as .gage"
    )
    parser.add("--byteorder", choices=["big", "little"], help="of gage (default: big)")
    flag("--json", help="report -t or -l as JSON")
    flag("-q", "--quiet", help="report only errors, and count what -r leaves out")
    flag("-v", "--verbose", help="report every file")
    parser.add_shared_options()
    return parser


def parse(arguments: list[str]) -> tuple[str, Options]:
    """Returns the name of the action, and its options."""
    parser = _parser()
    dashes = arguments.index("--") if "--" in arguments else len(arguments)
    words = arguments[:dashes]
    while "--range" in words[:-1]:  # A negative start would look like an option.
        at = words.index("--range")
        words[at : at + 2] = [f"--range={words[at + 1]}"]
    parser.check_levels(words, takes_value="o")
    options = Options(**vars(parser.parse_intermixed_args(words)))
    options.files = options.files + arguments[dashes + 1 :] or ["-"]

    actions = "test", "list", "recover", "repair", "train"
    chosen = [name for name in actions if getattr(options, name)]
    action = (*chosen, "decompress" if options.decompress else "compress")[0]
    inspecting = options.test or options.list
    outputs = [options.stdout, options.output is not None, options.output_dir is not None]
    is_gage = options.is_gage
    has_table, has_many = options.table_path is not None, options.files[1:] or options.recursive
    is_gage_level = LEVELS[options.level or DEFAULT_LEVEL].wide_codes is None
    shapes_frames = options.parity or options.rsyncable
    sizes_frames = (options.window, options.block_size) != (None, None)
    is_plain_read = action == "decompress" and options.stdout and not (options.force or is_gage)
    for is_wrong, message in [
        (len(chosen) > 1, "choose one of -t, -l, --recover, --repair and --train"),
        (sum(outputs) > 1, "choose one of -c, -o and --output-dir"),
        ("" in (options.output, options.output_dir), "the name of the output is empty"),
        (inspecting and any(outputs[1:]), "-t and -l write no file"),
        (options.repair and any(outputs), "--repair works in place, and writes no other output"),
        # With -d they are ignored, as levels are: tar -I passes the same options to unpack.
        (chosen and shapes_frames, "--parity and --rsyncable go with compressing"),
        (is_gage and shapes_frames, "the 1994 format has no room for --parity or --rsyncable"),
        (chosen and sizes_frames, "--window and --block-size go with compressing"),
        (is_gage and sizes_frames, "the 1994 format has no --window or --block-size"),
        (options.range and not is_plain_read, "--range goes with -dc, and without -f or --format"),
        (outputs[1] and has_many and not options.train, "-o takes one input file"),
        (options.train and not outputs[1], "--train needs -o, to name the table"),
        (options.train and (has_table or options.decompress), "--train takes no --table or -d"),
        (is_gage and (has_table or options.train), "the 1994 format has no trained tables"),
        (has_table and is_gage_level and action == "compress", "--table needs a level from -4 up"),
        (options.json and not inspecting, "--json goes with -t or -l"),
        (options.byteorder and not is_gage, "--byteorder goes with --format gage"),
        (is_gage and options.level and not options.decompress, "the 1994 format has no levels"),
        (is_gage and chosen, "the 1994 format has no checks for -t, -l, --recover or --repair"),
    ]:
        if is_wrong:
            parser.error(message)
    parser.check_shared_options(options)
    options.remove &= not (options.keep or chosen)
    return action, options
