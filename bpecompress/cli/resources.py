"""How many threads the machine has room for."""

from bpecompress._frames.control_groups import memory_limits, system_text
from bpecompress._frames.levels import LEVELS, MIB, memory_of_thread
from bpecompress._frames.threads import usable_cores
from bpecompress.cli.options import CompressionOptions

# A thread holds two of the largest blocks, both compressed and decoded, and a table.
MEMORY_TO_DECODE = 80 * MIB
_ASSUMED_MEMORY = 4096 * MIB  # This is used where the system does not say.


def memory_to_encode(options: CompressionOptions) -> int:
    """A thread's memory grows with its blocks, but its tables do not shrink with them."""
    usual = memory_of_thread(options.level)
    return max(usual * options.recipe.block_size // LEVELS[options.level].block_size, usual // 8)


def threads_that_fit(memory_of_one: int) -> int:
    """One for each core, as long as they need at most a quarter of the available memory."""
    return max(1, min(usable_cores(), _available_memory() // 4 // memory_of_one))


def _available_memory() -> int:
    """The least that Linux or any enclosing control group allows."""
    kibibytes = system_text("/proc/meminfo").partition("MemAvailable:")[2].split()[:1]
    return min([*(int(n) << 10 for n in kibibytes), *memory_limits()], default=_ASSUMED_MEMORY)
