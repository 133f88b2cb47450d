import bpecompress as bpe
from bpecompress import reference
from tests.frozen.copies.origin import CONTENT, FILE
from tests.handmade import COPIES
from tests.independent import decoder as independent


def test_a_block_with_copies():
    packed = FILE.read_bytes()
    assert packed[7] == COPIES
    assert bpe.decompress(packed) == CONTENT
    assert reference.decompress(packed) == independent.decode_file(packed) == CONTENT
