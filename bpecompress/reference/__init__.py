"""The `.bpe` format in plain Python, written to be read. It shares no logic with the fast code.

Start with `textbook`, which is the algorithm. `encoder` puts its rules in a frame, and `decoder`
follows docs/format.md from top to bottom.
"""

from bpecompress.reference.decoder import decompress
from bpecompress.reference.encoder import compress

__all__ = ["compress", "decompress"]
