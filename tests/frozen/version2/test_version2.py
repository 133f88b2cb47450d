import hashlib
import io
import json
from pathlib import Path

import pytest

import bpecompress as bpe
from bpecompress import reference
from bpecompress.records import Column, Table
from tests.frozen.origin import LINES, TEXT, VERSES
from tests.independent import decoder as independent

FOLDER = Path(__file__).parent
DIGESTS = json.loads((FOLDER / "contents.json").read_text())


@pytest.mark.parametrize("name", DIGESTS)
def test_frames(name):
    packed = (FOLDER / name).read_bytes()
    content = bpe.decompress(packed)
    assert hashlib.sha256(content).hexdigest() == DIGESTS[name]
    assert reference.decompress(packed) == independent.decode_file(packed) == content
    with bpe.open(FOLDER / name) as file:
        file.seek(len(content) // 2)
        assert file.read() == content[len(content) // 2 :]


def test_parity_still_repairs():
    damaged, saved = bytearray((FOLDER / "parity.bpe").read_bytes()), io.BytesIO()
    damaged[99] ^= 1
    bpe.recover(io.BytesIO(damaged), saved)
    assert saved.getvalue() == TEXT


def test_checked_records():
    stored = (FOLDER / "checked.table").read_bytes()
    packed = list(map(bytes.fromhex, (FOLDER / "checked.packed").read_text().splitlines()))
    assert list(map(Table.from_bytes(stored).decompress, packed)) == LINES
    table = independent.read_table(stored)
    assert [independent.decode_record(table, record) for record in packed] == LINES


def test_a_column_with_nulls():
    cells = [None if "7" in verse else verse for verse in VERSES.splitlines()[:70]]
    assert list(Column.load(FOLDER / "nulls.column")) == cells
    assert independent.read_column((FOLDER / "nulls.column").read_bytes()) == cells
