"""How many threads the machine has room for."""

import re
from contextlib import suppress

from bpecompress._frames.levels import MIB
from bpecompress._frames.threads import usable_cores

# A thread holds two of the largest blocks, both compressed and decoded, and a table.
MEMORY_TO_DECODE = 80 * MIB
_ASSUMED_MEMORY = 4096 * MIB  # This is used where the system does not say.


def threads_that_fit(memory_of_thread: int) -> int:
    """One for each core, as long as they need at most a quarter of the available memory."""
    return max(1, min(usable_cores(), _available_memory() // 4 // memory_of_thread))


def _available_memory() -> int:
    """The least that Linux or any enclosing control group allows."""
    limits = [int(n) << 10 for n in re.findall(r"MemAvailable: *(\d+)", _text("/proc/meminfo"))]
    for controllers, group in re.findall(r"(?m)^\d+:(memory|):(.*)", _text("/proc/self/cgroup")):
        name = "memory.limit_in_bytes" if controllers else "memory.max"
        parts = group.split("/")
        for depth in range(1, len(parts) + 1):
            limit = _text(f"/sys/fs/cgroup/{controllers}{'/'.join(parts[:depth])}/{name}")
            limits += map(int, re.findall(r"\d+", limit))
    return min(limits, default=_ASSUMED_MEMORY)


def _text(path: str) -> str:
    with suppress(OSError), open(path, errors="surrogateescape") as file:
        return file.read()
    return ""
