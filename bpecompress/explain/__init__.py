"""Byte pair encoding step by step, for teaching. The steps come from `reference.textbook`."""

from bpecompress.explain.comparison import compare
from bpecompress.explain.decoding import decode, undo
from bpecompress.explain.steps import Step, Trace
from bpecompress.explain.summary import MAX_SUMMARY_SIZE, Summary, summarize
from bpecompress.explain.tracing import MAX_SIZE, trace

__all__ = [
    "MAX_SIZE",
    "MAX_SUMMARY_SIZE",
    "Step",
    "Summary",
    "Trace",
    "compare",
    "decode",
    "summarize",
    "trace",
    "undo",
]
