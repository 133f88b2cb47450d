import hashlib
import io
import json
import tarfile
from pathlib import Path

import pytest

import bpecompress as bpe
from bpecompress import reference
from bpecompress.archives import Archive
from bpecompress.records import Table
from bpecompress.tokenizers import Tokenizer
from tests.frozen.origin import TEXT
from tests.frozen.version3.inputs import FOLDER, MEMBERS, RECORDS, ids_from
from tests.independent import decoder as independent

DIGESTS = json.loads((FOLDER / "contents.json").read_text())
NEEDS_THE_TABLE = "short-trained-table.bpe"
TOKENIZERS = [
    *("gpt4", "llama3", "o200k", "own-pattern"),
    *("template", "pair-template", "with-tokens", "folder/tokenizer"),
]


@pytest.mark.parametrize("name", DIGESTS)
def test_frames(name):
    packed = (FOLDER / name).read_bytes()
    stored = (FOLDER / "checked.table").read_bytes() if name == NEEDS_THE_TABLE else None
    table = stored and Table.from_bytes(stored)
    content = bpe.decompress(packed, table=table)
    assert hashlib.sha256(content).hexdigest() == DIGESTS[name]
    assert reference.decompress(packed, table=table) == content
    assert independent.decode_file(packed, stored and independent.read_table(stored)) == content
    with bpe.open(FOLDER / name, table=table) as file:
        file.seek(len(content) * 3 // 4)
        assert file.read() == content[len(content) * 3 // 4 :]


def test_the_shipped_table_stays():
    stored = (Path(bpe.__file__).parent / "shipped" / "1.table").read_bytes()
    digest = "ad2ed29d996e22c3ca1669b3ce358c2ece01d4cec9a138a62e2a53268f998140"
    assert hashlib.sha256(stored).hexdigest() == digest


def test_a_frame_still_asks_for_its_table():
    with pytest.raises(bpe.WrongTableError):
        bpe.decompress((FOLDER / NEEDS_THE_TABLE).read_bytes())


def damaged(name):
    """In the payload of its first block."""
    packed = bytearray((FOLDER / name).read_bytes())
    packed[99] ^= 1
    with pytest.raises(bpe.BPEError):
        bpe.decompress(packed)
    return io.BytesIO(packed)


def test_parity_still_repairs():
    bpe.recover(damaged("parity.bpe"), saved := io.BytesIO())
    assert saved.getvalue() == TEXT


@pytest.mark.parametrize("name", ["checked", "unchecked"])
def test_records(name):
    stored = (FOLDER / f"{name}.table").read_bytes()
    packed = list(map(bytes.fromhex, (FOLDER / f"{name}.packed").read_text().splitlines()))
    assert list(map(Table.from_bytes(stored).decompress, packed)) == RECORDS
    table = independent.read_table(stored)
    assert [independent.decode_record(table, record) for record in packed] == RECORDS


def test_an_archive_gives_its_members():
    with Archive(FOLDER / "archive.tar.bpe") as archive:
        assert {name: archive.open(name).read() for name in MEMBERS} == MEMBERS
    with bpe.open(FOLDER / "archive.tar.bpe") as file, tarfile.open(fileobj=file) as tar:
        assert {name: tar.extractfile(name).read() for name in MEMBERS} == MEMBERS


def test_an_archive_is_listed_from_its_index_alone():
    with Archive(damaged("archive.tar.bpe")) as archive:
        assert archive.names() == ["songs", *MEMBERS]


@pytest.mark.parametrize("name", TOKENIZERS)
def test_the_ids_stay(name):
    ids = json.loads((FOLDER / f"{name}.ids").read_text())
    assert ids_from(Tokenizer.from_file(FOLDER / f"{name}.json")) == ids


def test_a_tokenizer_folder_keeps_its_roles(tmp_path):
    Tokenizer.from_pretrained(str(FOLDER / "folder")).save(tmp_path)
    config = json.loads((tmp_path / "tokenizer_config.json").read_text("utf-8"))
    assert (config["eos_token"], config["pad_token"]) == ("<user>", "<pad>")
