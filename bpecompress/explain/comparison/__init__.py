"""Five classic methods on the same input, each written to be read.

A method is a module with `encode(data)`, which gives real bits, and `decode(bits)`, which is told
nothing else. So a size leaves out nothing that a reader would need, except where the bits end.
"""

from bpecompress.explain.comparison.layout import report
from bpecompress.explain.comparison.results import MAX_SIZE, Result, compare

__all__ = ["MAX_SIZE", "Result", "compare", "report"]
