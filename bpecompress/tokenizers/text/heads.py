"""The first words of a long text, found without reading the rest.

A compiled stage looks only a short way past the run of characters that it is in. So the start of a
text has the same words as the whole text, but for the last few, which are dropped.
"""

from bpecompress.tokenizers.base import _words, unicode
from bpecompress.tokenizers.text._cutting import Cutter, DropEnd
from bpecompress.tokenizers.text._normalizing import Replace
from bpecompress.tokenizers.text.patterns import Stage

_LEAST_LETTERS = 32  # This covers a contraction, a grapheme cluster and a syllable to compose.
_LETTERS_OF_A_BYTE = 6  # At worst, NFKC makes 18 characters of the 3 bytes of U+FDFA.


def end_dropper(pipeline: list[Stage]) -> Stage | None:
    """The stage that drops what more text could change, or None if that has no bound."""
    letters = _LEAST_LETTERS
    for stage in pipeline:
        if not isinstance(stage, _words.Stage):
            return None  # A regular expression may look any distance ahead.
        if isinstance(stage, Cutter):
            letters += _LETTERS_OF_A_BYTE * stage.longest
        if isinstance(stage, Replace):
            old, new = stage.rule
            if any(map(str.isalnum, (old + new).decode())):
                return None  # The letters that come out are then no measure of the text.
            letters += _LETTERS_OF_A_BYTE * len(old)
    return DropEnd(unicode.kinds(), letters)
