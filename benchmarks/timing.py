"""Timing and reporting that all benchmarks share."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

# Within a round, a quick job repeats for this long, which includes preparing its runs.
ROUND_SECONDS = 0.05
# A slow job sits out further rounds once it has used this long.
JOB_SECONDS = 3.0


def best_seconds(
    jobs: Mapping[str, Callable[..., object]],
    rounds: int,
    prepare: Mapping[str, Callable[[], object]] | None = None,
) -> dict[str, float]:
    """Each job's fastest run. Jobs take turns, so that a busy spell falls on all of them.

    With `prepare`, each run gets a fresh argument, made off the clock.
    """
    best = dict.fromkeys(jobs, float("inf"))
    spent = dict.fromkeys(jobs, 0.0)
    for _ in range(rounds):
        for name, job in jobs.items():
            until = time.perf_counter() + ROUND_SECONDS
            while spent[name] < JOB_SECONDS:
                arguments = [prepare[name]()] if prepare else []
                start = time.perf_counter()
                result = job(*arguments)
                seconds = time.perf_counter() - start
                del result  # Freed off the clock.
                best[name] = min(best[name], seconds)
                spent[name] += seconds
                if time.perf_counter() >= until:
                    break
    return best


def files_under(paths: Iterable[Path]) -> list[Path]:
    """The files named, and those in the folders named, that are not empty."""
    found = [file for path in paths for file in (sorted(path.rglob("*")) or [path])]
    return [file for file in found if not file.is_dir() and file.stat().st_size]


def markdown_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A table that also lines up as plain text. All columns but the first are numbers."""
    table = [header, *rows]
    widths = [max(3, *map(len, column)) for column in zip(*table, strict=True)]
    table.insert(1, ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])])
    return "".join(
        "| " + " | ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) + " |\n"
        for row in table
    )


def table_of_columns(corner: str, columns: Mapping[str, Mapping[str, str]]) -> str:
    """A Markdown table from each column's cells, by the names of the rows."""
    names = next(iter(columns.values()))
    rows = [[name, *(cells[name] for cells in columns.values())] for name in names]
    return markdown_table([corner, *columns], rows)


def check(holds: bool, what: str) -> None:
    if not holds:
        raise SystemExit(f"wrong result: {what}")
