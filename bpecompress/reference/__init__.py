"""The `.bpe` format in plain Python, written to be read. It shares no logic with the fast code.

Start with `textbook`, which is the algorithm. `encoder` puts its rules in a frame. The other
modules decode, and follow the sections of docs/format.md:

    Conventions             cursor
    Files to short frames   decoder, pieces
    Symbols and rules       limits
    Byte codes              byte_codes
    Wide codes              wide
    Streams                 streams
    ANS                     ans
    Mixed codes             mixed
    Filters                 filters
    The column transform    description, columns, patterns
    Table codes             table_codes
    Copies                  copies
    Far copies              far_copies
    Open blocks             open_block
"""

from bpecompress.reference.decoder import decompress
from bpecompress.reference.encoder import compress

__all__ = ["compress", "decompress"]
