import argparse

from benchmarks import (
    archives,
    cliffs,
    codecs,
    command,
    corpus,
    encoding,
    files,
    folders,
    messages,
    numbers,
    packing,
    parity,
    records,
    rows,
    scaling,
    shapes,
    short_files,
    short_packages,
    small,
    system_files,
    training,
    unseen,
)

MODES = [
    corpus,
    system_files,
    unseen,
    short_packages,
    codecs,
    rows,
    folders,
    cliffs,
    small,
    short_files,
    shapes,
    numbers,
    files,
    command,
    parity,
    archives,
    records,
    messages,
    encoding,
    packing,
    training,
    scaling,
]

parser = argparse.ArgumentParser(prog="python -m benchmarks")
modes = parser.add_subparsers(required=True)
for module in MODES:
    name = module.__name__.removeprefix("benchmarks.")
    summary = module.__doc__ or ""
    mode = modes.add_parser(name, help=summary.replace("%", "%%"), description=summary)
    mode.add_argument("--rounds", type=int, default=5, help="turns that each job gets (default: 5)")
    module.add_arguments(mode)
    mode.set_defaults(run=module.run)
args = parser.parse_args()
args.run(args)
