"""The `bpe` command: its start beside bare Python's, and `-dc` beside `zstd -dc`. Needs POSIX."""

import argparse
import compileall
import os
import random
import subprocess
import sysconfig
import tempfile
import time
import venv
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import bpecompress
from benchmarks.timing import check, markdown_table

# Pip writes this for an entry point.
SCRIPT = """\
import re
import sys
from bpecompress.cli.bpe import main
sys.argv[0] = re.sub(r"(-script\\.pyw|\\.exe)?$", "", sys.argv[0])
sys.exit(main())
"""
TINY_SIZE = 1000
STARTS_A_ROUND = 4  # A start is so short that it needs more turns.
# Settings such as PYTHONDONTWRITEBYTECODE would change what is measured.
ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}

Command = Sequence[str | Path]


class Seconds(NamedTuple):
    wall: float
    cpu: float  # User and system time, of all threads.


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("tar", type=Path, help="of a folder of about 130 MB")


def run(args: argparse.Namespace) -> None:
    content = args.tar.read_bytes()
    noise = random.Random(0).randbytes(len(content))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        python, _ = bpe = install(folder)
        tiny, tar, unshrunk = folder / "tiny", folder / "tar", folder / "noise"
        for path, data in (tiny, content[:TINY_SIZE]), (tar, content), (unshrunk, noise):
            path.write_bytes(data)
            subprocess.run([*bpe, path], check=True)
            subprocess.run(["zstd", "-q", "-9", path], check=True)
            check(subprocess.check_output([*bpe, "-dc", f"{path}.bpe"]) == data, path.name)

        def readers(path: Path) -> dict[str, Command]:
            return {"bpe": [*bpe, "-dc", f"{path}.bpe"], "zstd": ["zstd", "-dc", f"{path}.zst"]}

        starters = {"python": [python, "-c", "pass"], "-c": [*bpe, "-c", tiny], **readers(tiny)}
        start = best_of(starters, STARTS_A_ROUND * args.rounds)
        bare = start["python"].wall
        rows = [
            row(f"Wall time of {label} on a tiny file, ours / bare Python's", ours.wall, bare)
            for label, ours in (("-c", start["-c"]), ("-dc", start["bpe"]))
        ]
        for output, to_pipe in ("the null device", False), ("a pipe", True):
            best = best_of(readers(tar), args.rounds, to_pipe)
            zstd, ours = (best[name].cpu for name in ("zstd", "bpe"))
            rows.append(row(f"CPU for the tar to {output}, zstd's / ours", zstd, ours))
            best = best_of(readers(unshrunk), args.rounds, to_pipe)
            zstd, ours = (best[name].cpu - start[name].cpu for name in ("zstd", "bpe"))
            rows.append(row(f"CPU for noise to {output}, once started, zstd's / ours", zstd, ours))
    print(markdown_table(["", "Milliseconds", "Quotient"], rows))


def install(folder: Path) -> tuple[Path, Path]:
    """A Python and a script as a user has them. An editable install slows every start."""
    package, top = Path(bpecompress.__file__).parent, folder / "venv"
    venv.create(top, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(top)}))
    (packages / "bpe.pth").write_text(f"{package.parent}\n{sysconfig.get_path('platlib')}\n")
    compileall.compile_dir(package, quiet=1)
    (script := top / "bin" / "bpe").write_text(SCRIPT)
    return top / "bin" / "python", script


def best_of(
    commands: Mapping[str, Command], rounds: int, to_pipe: bool = False
) -> dict[str, Seconds]:
    """The least times of each command. They take turns, so that a busy spell falls on all."""
    turns = [[timed(command, to_pipe) for command in commands.values()] for _ in range(rounds)]
    return {
        name: Seconds(min(each.wall for each in runs), min(each.cpu for each in runs))
        for name, runs in zip(commands, zip(*turns, strict=True), strict=True)
    }


def timed(command: Command, to_pipe: bool) -> Seconds:
    output, start = subprocess.PIPE if to_pipe else subprocess.DEVNULL, time.perf_counter()
    with subprocess.Popen(command, stdout=output, env=ENVIRONMENT) as child:
        if to_pipe:
            subprocess.run(["cat"], stdin=child.stdout, stdout=subprocess.DEVNULL, check=True)
        _, status, usage = os.wait4(child.pid, 0)
        seconds = Seconds(time.perf_counter() - start, usage.ru_utime + usage.ru_stime)
    check(status == 0, f"{command} failed")
    return seconds


def row(label: str, dividend: float, divisor: float) -> list[str]:
    return [label, f"{dividend * 1e3:.1f} / {divisor * 1e3:.1f}", f"{dividend / divisor:.2f}"]
