"""Trains a table to ship with the library, on the packages in table_packages.txt.

    python -m scripts.train_shipped_table FOLDER bpecompress/shipped/NUMBER.table

The packages are unpacked in FOLDER. Run apt-get update first. A released table is part of the
format, so a better one takes the next number. Read its symbols for names before it is released.
"""

import argparse
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from bpecompress.records.batch import gather
from bpecompress.records.training import Plan, train
from scripts.table_samples import LONG, SHORT, samples

# It must load in 2 ms, and three contexts of one set fit the first cache.
PLAN = Plan(
    least_uses=50,
    least_saving=400,
    longest_symbol=32,
    most_groups=128,
    most_states=45,
    most_sets=15,
    rounds=12,
    levels=(6, 7),
)
MOST_COPIES = 3  # Of one line, among all the samples.
LONGEST_COMMON_LINE = 8  # Without its blanks. Such lines are syntax, however often they occur.


def fresh_runs(drawn: list[bytes]) -> Iterator[bytes]:
    """Runs of lines, broken where a line is a repeat in its sample or is boilerplate."""
    copies = Counter[bytes]()
    for sample in drawn:
        run, seen = [], set()
        for line in sample.splitlines(keepends=True):
            is_stale = line in seen or copies[line] >= MOST_COPIES
            if is_stale and len(line.strip()) > LONGEST_COMMON_LINE:
                yield b"".join(run)
                run = [b"\n"]
            else:
                run.append(line)
            copies[line] += line not in seen
            seen.add(line)
        yield b"".join(run)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("table", type=Path)
    args = parser.parse_args()
    short, long = samples(args.folder, SHORT), samples(args.folder, LONG)
    # A few long files would fill the rules with their own words, but their repeats need codes.
    for_rules, _ = gather(run for run in fresh_runs(short) if len(run) > 1)
    for_codes, _ = gather(short + long)
    args.table.write_bytes(train(for_rules, for_codes, PLAN, check=False))


if __name__ == "__main__":
    main()
