"""`bpetar` beside `tar -I zstd`, on a folder or on generated files. It needs tar and zstd."""

import argparse
import random
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.timing import best_seconds, check, table_of_columns

_TOOLS = {
    "bpetar": [sys.executable, "-m", "bpecompress.cli.tar"],
    "tar -I zstd": ["tar", "-I", "zstd"],
}
_POOL_SIZE = 64 << 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, nargs="?", help="without one, files are generated")
    parser.add_argument("--members", type=int, default=100_000, help="how many to generate")
    parser.add_argument("--gigabytes", type=float, default=5, help="their size in all")


def _generate(folder: Path, members: int, size: int) -> None:
    """Each file is a random stretch of one text, in which words have Zipf's frequencies."""
    rng = random.Random(0)
    words = [rng.randbytes(rng.randint(1, 5)).hex() for _ in range(20_000)]
    weights = [1 / rank for rank in range(1, len(words) + 1)]
    pool = " ".join(rng.choices(words, weights, k=_POOL_SIZE // 7)).encode()
    for number in range(members):
        path = folder / f"{number // 100:04}" / f"{rng.choice(words)}-{number}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        length = rng.randint(0, min(2 * size // members, len(pool)))
        start = rng.randint(0, len(pool) - length)
        path.write_bytes(pool[start : start + length])


def _measure(
    tool: list[str], tree: Path, scratch: Path, rounds: int, unpacks: bool
) -> dict[str, str]:
    archive, target = scratch / "archive", scratch / "target"

    def clear() -> None:
        shutil.rmtree(target, ignore_errors=True)
        target.mkdir()

    def call(*arguments: str | Path) -> bytes:
        return subprocess.check_output([*tool, "-f", archive, *arguments])

    seconds = best_seconds({"Create": partial(call, "-c", "-C", tree.parent, tree.name)}, rounds)
    seconds |= best_seconds({"List": partial(call, "-t"), "List, -v": partial(call, "-tv")}, rounds)
    names = call("-t").decode().splitlines()
    check(len(names) == 1 + len(list(tree.rglob("*"))), "the listing")
    extract = {"Extract the last member": lambda _: call("-x", "-C", target, names[-1])}
    if unpacks:
        extract["Extract all"] = lambda _: call("-x", "-C", target)
    seconds |= best_seconds(extract, rounds, dict.fromkeys(extract, clear))
    cells = {f"{job}, s": f"{time:.2f}" for job, time in seconds.items()}
    cells |= {"Members": f"{len(names):,}", "Size, MB": f"{archive.stat().st_size / 1e6:,.1f}"}
    archive.unlink()
    return cells


def run(args: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        tree = (args.folder or scratch / "tree").resolve()
        if not args.folder:
            _generate(tree, args.members, int(args.gigabytes * 1e9))
        # Generated files are not all extracted, which would take as much disk again.
        measure = partial(_measure, rounds=args.rounds, unpacks=bool(args.folder))
        columns = {title: measure(tool, tree, scratch) for title, tool in _TOOLS.items()}
    print(table_of_columns("", columns))
