"""The limits that Linux's control groups set on this process, as in a container."""

from collections.abc import Iterator
from contextlib import suppress


def cpu_limits() -> Iterator[int]:
    """Each quota of processor time, in cores, rounded up."""
    for folder in _folders("cpu"):
        names = "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"  # Version 1 has the last two.
        words = " ".join(system_text(f"{folder}/{name}") for name in names).split()
        if len(words) == 2 and all(map(str.isdecimal, words)):  # No quota is "max" or -1.
            quota, period = map(int, words)
            yield -(-quota // period)


def memory_limits() -> Iterator[int]:
    """Each limit, in bytes."""
    for folder in _folders("memory"):
        for name in "memory.max", "memory.limit_in_bytes":
            yield from map(int, filter(str.isdecimal, system_text(f"{folder}/{name}").split()))


def system_text(path: str) -> str:
    """It is empty if this system has no such file."""
    with suppress(OSError), open(path, "rb") as file:
        return file.read().decode(errors="surrogateescape")
    return ""


def _folders(controller: str) -> Iterator[str]:
    """Those of the process's group and all that enclose it, since each may set a limit."""
    lines = system_text("/proc/self/cgroup").split("\n")
    for _, controllers, group in (line.split(":", 2) for line in lines if line.count(":") > 1):
        # Version 2 has one tree, which names no controller.
        if not controllers or controller in controllers.split(","):
            top = f"/sys/fs/cgroup/{controller}" if controllers else "/sys/fs/cgroup"
            parts = group.rstrip("/").split("/")
            yield from (top + "/".join(parts[: depth + 1]) for depth in range(len(parts)))
