import pytest

import bpecompress as bpe
from bpecompress import gage, reference
from bpecompress.records import Column, Table
from bpecompress.tokenizers import Tokenizer
from tests.frozen.origin import FOLDER, FRAMES, LINES, TEXT, TOKENIZERS, VERSES
from tests.independent import decoder as independent


@pytest.mark.parametrize("name", FRAMES)
def test_frames(name):
    packed, content = (FOLDER / name).read_bytes(), FRAMES[name][0]
    assert bpe.decompress(packed) == reference.decompress(packed) == content
    assert independent.decode_file(packed) == content
    with bpe.open(FOLDER / name) as file:
        file.seek(len(content) // 2)
        assert file.read() == content[len(content) // 2 :]


def test_gage():
    assert gage.decompress((FOLDER / "text.gage").read_bytes()) == TEXT


def test_records():
    stored = (FOLDER / "lines.table").read_bytes()
    packed = list(map(bytes.fromhex, (FOLDER / "lines.packed").read_text().splitlines()))
    assert list(map(Table.from_bytes(stored).decompress, packed)) == LINES
    table = independent.read_table(stored)
    assert [independent.decode_record(table, record) for record in packed] == LINES
    for name, records in ("bytes.column", LINES), ("text.column", VERSES.splitlines()):
        assert list(Column.load(FOLDER / name)) == records
        assert independent.read_column((FOLDER / name).read_bytes()) == records


@pytest.mark.parametrize("name", TOKENIZERS)
def test_tokenizers(name):
    ids = list(map(int, (FOLDER / f"{name}.ids").read_text().split()))
    assert Tokenizer.from_file(FOLDER / f"{name}.json").encode(VERSES[:200]) == ids
