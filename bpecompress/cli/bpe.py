"""The `bpe` command."""

import argparse
import sys
from pathlib import Path

import bpecompress
from bpecompress._format import SUFFIX
from bpecompress._frames.levels import DEFAULT_LEVEL, LEVELS


def main() -> int:
    parser = argparse.ArgumentParser(prog="bpe", description="Compress FILE to FILE.bpe.")
    parser.add_argument("file", nargs="?", default="-", metavar="FILE")
    parser.add_argument("-d", dest="decompress", action="store_true", help="decompress")
    parser.add_argument("-c", dest="stdout", action="store_true", help="write to standard output")
    parser.add_argument("-v", dest="verbose", action="store_true", help="report sizes")
    for level in LEVELS:
        parser.add_argument(f"-{level}", dest="level", action="store_const", const=level)
    args = parser.parse_args()
    try:
        data = sys.stdin.buffer.read() if args.file == "-" else Path(args.file).read_bytes()
        if args.decompress:
            result = bpecompress.decompress(data, max_output_size=None)
        else:
            result = bpecompress.compress(data, args.level or DEFAULT_LEVEL)
        if args.stdout or args.file == "-":
            sys.stdout.buffer.write(result)
        else:
            name = args.file.removesuffix(SUFFIX) if args.decompress else args.file + SUFFIX
            with open(name, "xb") as target:
                target.write(result)
    except (OSError, bpecompress.BPEError) as error:
        print(f"bpe: {args.file!r}: {error}", file=sys.stderr)
        return 1
    if args.verbose:
        print(f"{args.file!r}: {len(data):,} -> {len(result):,} bytes", file=sys.stderr)
    return 0
