"""Partitions of one text file give what one reading of it gives."""

import csv
import io
import os
from pathlib import Path

import dask
import distributed
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import bpecompress as bpe
from bpecompress.integrations.dask import read_csv, read_text

ROWS = "".join(f'{n},{n or 0.5},{"00" if n else "x"}{n},"a,""é"""\n' for n in range(12))
TABLE = "n,x,code,quoted\n" + ROWS


@pytest.fixture(autouse=True, scope="module")
def in_this_thread():
    with dask.config.set({"scheduler": "sync", "dataframe.convert-string": False}):
        yield


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    def store(text, encoding="utf-8"):
        path.write_bytes(bpe.compress(text.encode(encoding), 1))
        return path

    path = tmp_path_factory.mktemp("dask") / "t[1].bpe"
    return store


def assert_same(frame, text, **options):
    expected = pd.read_csv(io.BytesIO(text.encode()), **options)
    pd.testing.assert_frame_equal(frame.reset_index(drop=True), expected.reset_index(drop=True))


@given(st.text("ab\n\ré\ufeff", max_size=30), st.integers(1, 12) | st.none())
def test_every_line_comes_once(stored, text, blocksize):
    expected = list(io.StringIO(text.removeprefix("\ufeff"), newline=None))
    assert read_text(stored(text), blocksize=blocksize).compute() == expected


@pytest.mark.parametrize("blocksize", [7, 50, None])
@pytest.mark.parametrize(
    ("text", "options"),
    [
        (TABLE, {}),
        ("\ufeff\r\n" + TABLE.replace("\n", "\r\n\r\n").rstrip(), {}),
        (TABLE.replace("\n", "\r"), {}),
        ("\ufeff" + ROWS, {"header": None}),
        (ROWS, {"names": list("abcd"), "usecols": ["a", "c"], "dtype": {"a": "float32"}}),
        ("title\n# note\n" + TABLE + "# end\n", {"skiprows": 1, "comment": "#"}),
        (TABLE, {"index_col": "n", "dtype": str}),
        ("a,b\n", {}),
        ('a\n5" nail\n6" nail\n', {"quoting": csv.QUOTE_NONE}),
        ('a\n"5\\" nail"\n"6\\" nail"\n', {"escapechar": "\\"}),
    ],
    ids=range(10),
)
def test_csv_as_people_save_it(stored, text, options, blocksize):
    assert_same(read_csv(stored(text), blocksize=blocksize, **options).compute(), text, **options)


def test_quoted_newlines_are_refused_or_read_right(stored):
    text = "a,b\n" + "x,y\n" * 70_000 + 'x,"one\nx,two"\n' + "x,y\n" * 9
    table = read_csv(stored(text), blocksize=text.index("x,two"))
    for partition in table.partitions:
        with pytest.raises(ValueError, match="blocksize=None"):
            partition.compute()
    assert_same(read_csv(stored(text), blocksize=None).compute(), text)


def test_a_type_that_changes_late_is_named(stored):
    path = stored(text := "n\n" + "1000\n" * 60_000 + "0.5\n")
    with pytest.raises(ValueError, match="column 'n'"):
        read_csv(path, blocksize="100 kB").compute()
    assert_same(read_csv(path, blocksize="100 kB", dtype={"n": float}).compute(), text)


@pytest.mark.parametrize(
    "options", [{"nrows": 3}, {"skiprows": [2]}, {"blocksize": 0}, {"encoding": "utf-16"}], ids=str
)
def test_what_cannot_be_split_is_refused(stored, options):
    with pytest.raises(ValueError, match=r"partitions|blocksize"):
        read_csv(stored(TABLE), **options)


def test_utf_16_in_one_partition(stored):
    path, options = stored(TABLE, "utf-16"), {"blocksize": None, "encoding": "utf-16"}
    assert "".join(read_text(path, **options).compute()) == TABLE
    assert_same(read_csv(path, **options).compute(), TABLE)


def test_a_file_that_changed_is_refused(stored):
    lines = read_text(stored(TABLE))
    stored(ROWS)
    with pytest.raises(OSError, match="changed"):
        lines.compute()


def test_on_two_worker_processes(here):
    text = TABLE + ROWS * 20_000
    with (
        dask.config.set(scheduler="dask.distributed"),
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, processes=True, dashboard_address=None
        ) as cluster,
        distributed.Client(cluster),
    ):
        os.mkdir("elsewhere")
        os.chdir("elsewhere")
        Path("t.bpe").write_bytes(bpe.compress(text.encode(), 4))
        table, lines = read_csv("t.bpe", blocksize=300_001), read_text("t.bpe", blocksize=300_001)
        assert table.npartitions == lines.npartitions > 10
        assert_same(table.compute(), text)
        assert "".join(lines.compute()) == text
        assert os.getpid() not in lines.map_partitions(lambda _: [os.getpid()]).compute()
