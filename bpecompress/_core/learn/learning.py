"""The steps that turn a plain grammar into a good one.

`checkpoint` is called between steps, and may end the work by raising.
"""

from collections.abc import Callable

from bpecompress._core.learn.grammar import Grammar
from bpecompress._core.learn.learner import WideLearner
from bpecompress._core.learn.reparse import reparse
from bpecompress._core.settings import WideEffort


def learn(
    grammar: Grammar, effort: WideEffort, checkpoint: Callable[[], None] = lambda: None
) -> None:
    """Merge pairs while that pays, then undo the rules that turned out not to."""
    learner = WideLearner(grammar, effort)
    while learner.merge_batch():
        checkpoint()
    grammar.prune(effort.split_up_to)


def refine(
    grammar: Grammar, effort: WideEffort, checkpoint: Callable[[], None] = lambda: None
) -> None:
    """Parse the data afresh with the rules learned. That frees some rules and suggests others."""
    for parse in range(effort.parses):
        if parse:
            learn(grammar, effort, checkpoint)
        reparse(grammar)
        grammar.prune()
        checkpoint()
