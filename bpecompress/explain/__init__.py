"""Byte pair encoding step by step, for teaching. The steps come from `reference.textbook`."""

from bpecompress.explain.comparison import compare
from bpecompress.explain.decoding import decode, undo
from bpecompress.explain.steps import Step, Trace
from bpecompress.explain.tracing import MAX_SIZE, trace

__all__ = ["MAX_SIZE", "Step", "Trace", "compare", "decode", "trace", "undo"]
