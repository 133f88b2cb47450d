"""`table=` on every call that writes or reads frames."""

import io
from pathlib import Path

import pytest

import bpecompress as bpe
from bpecompress.records import Table
from tests import samples
from tests.processes import run_python

LINES = samples.web_log(60_000).splitlines(keepends=True)
TABLE, OTHER = Table.train(LINES), Table.train(samples.prose(20_000).split())
RAW = b"".join(LINES[:3])
PACKED, PLAIN = bpe.compress(RAW, table=TABLE), bpe.compress(b"plain")
RELEASED = Table.from_bytes((Path(__file__).parent.parent / "frozen" / "lines.table").read_bytes())


def in_parts(raw, **options):
    compressor = bpe.BPECompressor(**options)
    return compressor.compress(raw) + compressor.flush()


def to_file(raw, mode="wb", **options):
    with bpe.open(sink := io.BytesIO(), mode, **options) as file:
        file.write(raw.decode() if "t" in mode else raw)
    return sink.getvalue()


def into(packed, **options):
    return (out := bytearray(9999))[: bpe.decompress_into(packed, out, **options)]


def after_a_seek(packed, **options):
    with bpe.BPEFile(io.BytesIO(PLAIN + packed), **options) as file:
        file.seek(len(b"plain"))
        return file.read()


def recovered(packed, **options):
    out = io.BytesIO()
    assert bpe.recover(io.BytesIO(packed), out, **options).complete
    return out.getvalue()


WRITERS = {
    "compress": bpe.compress,
    "threads": lambda raw, **options: bpe.compress(raw, threads=2, **options),
    "compressor": in_parts,
    "file": to_file,
    "text": lambda raw, **options: to_file(raw, "wt", encoding="ascii", newline="", **options),
}
READERS = {
    "decompress": bpe.decompress,
    "limit": lambda packed, **options: bpe.decompress(packed, max_output_size=None, **options),
    "threads": lambda packed, **options: bpe.decompress(packed, threads=2, **options),
    "into": into,
    "decompressor": lambda packed, **options: bpe.BPEDecompressor(**options).decompress(packed),
    "file": lambda packed, **options: bpe.open(io.BytesIO(packed), level=1, **options).read(),
    "seek": after_a_seek,
    "recover": recovered,
}
without_the_table = pytest.mark.parametrize("table", [None, OTHER], ids=["missing", "wrong"])


@pytest.mark.parametrize("name", WRITERS)
def test_every_writer_uses_the_table(name):
    assert WRITERS[name](RAW, table=TABLE) == PACKED and len(PACKED) < len(bpe.compress(RAW))


@pytest.mark.parametrize("name", READERS)
def test_every_reader_uses_the_table_where_it_is_needed(name):
    assert READERS[name](PACKED, table=TABLE) == RAW
    assert READERS[name](PLAIN, table=TABLE) == b"plain"


@without_the_table
@pytest.mark.parametrize("name", READERS)
@pytest.mark.parametrize("parity", [0, 50])
def test_a_missing_or_wrong_table_is_not_damage(name, parity, table):
    with pytest.raises(bpe.WrongTableError, match="needs the table") as caught:
        READERS[name](bpe.compress(RAW, parity=parity, table=TABLE), table=table)
    assert not isinstance(caught.value, bpe.CorruptDataError) and "parity" not in str(caught.value)


@pytest.mark.parametrize("call", [*WRITERS.values(), *READERS.values()])
def test_what_is_no_table_for_frames_is_refused(call):
    with pytest.raises(TypeError, match="table must be"):
        call(PACKED if call in READERS.values() else RAW, table=TABLE.to_bytes())
    with pytest.raises(ValueError, match="train a new one"):
        call(PACKED if call in READERS.values() else RAW, table=RELEASED)


@pytest.mark.parametrize("options", [{"table": "name"}, {"table": TABLE, "level": 3}])
def test_a_bad_table_fails_before_the_file_is_touched(options, tmp_path):
    (path := tmp_path / "a.bpe").write_bytes(PLAIN)
    with pytest.raises((TypeError, ValueError), match="table"):
        bpe.open(path, "wb", **options)
    assert path.read_bytes() == PLAIN


@without_the_table
def test_recovery_without_the_table_writes_nothing(table, tmp_path):
    for target in (out := io.BytesIO(), tmp_path / "out"):
        with pytest.raises(bpe.WrongTableError):
            bpe.recover(io.BytesIO(PLAIN + PACKED + PLAIN[:-3]), target, table=table)
    assert not out.getvalue() and not list(tmp_path.iterdir())


def test_a_nested_file_needs_no_table():
    content = samples.noise(500) + PACKED + samples.noise(500, 1)
    packed = bpe.compress(content, 1)
    assert PACKED in packed and recovered(packed) == content


@pytest.mark.parametrize("table", [TABLE, None], ids=["right", "missing"])
def test_no_damaged_byte_is_blamed_on_the_table(table):
    packed = PACKED if table else bpe.compress(RAW)
    for at in range(len(packed)):
        for bit in range(8):
            damaged = packed[:at] + bytes([packed[at] ^ 1 << bit]) + packed[at + 1 :]
            try:
                assert bpe.open(io.BytesIO(damaged), table=table).read() == RAW
            except (bpe.CorruptDataError, bpe.UnsupportedFormatError):
                bpe.recover(io.BytesIO(PLAIN + damaged), io.BytesIO(), table=table)


@pytest.mark.parametrize("table", [TABLE, None], ids=["right", "missing"])
def test_damage_gets_its_advice_with_or_without_the_table(table):
    damaged = bytearray(bpe.compress(RAW, parity=50, table=TABLE))
    damaged[8] ^= 1
    with pytest.raises(bpe.CorruptDataError, match="parity can repair this"):
        bpe.decompress(damaged, table=table)


@without_the_table
def test_mending_a_torn_end_needs_the_table(table, tmp_path):
    (path := tmp_path / "log.bpe").write_bytes(torn := PACKED + PACKED[:-1])
    with pytest.raises(bpe.WrongTableError):
        bpe.open(path, "ab", table=table)
    assert path.read_bytes() == torn
    with pytest.warns(RuntimeWarning, match="torn"), bpe.open(path, "ab", table=TABLE) as file:
        file.write(RAW)
    assert path.read_bytes() == PACKED * 3


def test_records_are_not_imported_without_a_table():
    run_python("""
        import sys, bpecompress as bpe
        from bpecompress.cli.bpe.actions import load_action
        load_action("compress"), load_action("decompress")
        bpe.decompress(bpe.compress(b"A short text."))
        assert "bpecompress.records" not in sys.modules
    """)
