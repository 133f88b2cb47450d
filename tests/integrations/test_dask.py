"""Partitions of one text file give what one reading of it gives."""

import csv
import io
import os
import re
from pathlib import Path

import dask
import distributed
import pandas as pd
import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

import bpecompress as bpe
from bpecompress.integrations.dask import read_csv, read_text
from bpecompress.records import Table
from tests import far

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


# Each text is a column's values, parted by "|". Some fit several types or date formats.
VALUES = [
    "1|00511",
    "00511|A1|",
    "1|0.5|",
    "True|False",
    "True|",
    "|04/08/2020|25/01/2020",
    "|04/08/2020|01/25/2020",
    "2020-01-02|2020-01-02 03:04",
    '"a,""é"""|NA|1',
    "1|-1|18446744073709551615",
    "007|x|12345678901234567890123",
]
OPTIONS = [
    {},
    {"index_col": 0},
    {"index_col": 0, "parse_dates": True},
    {"parse_dates": ["a"]},
    {"parse_dates": ["a"], "dayfirst": True},
    {"dtype": str},
    {"dtype": {"a": "category"}},
    {"dtype_backend": "numpy_nullable"},
    {"dtype_backend": "pyarrow"},
    {"parse_dates": True},
    {"usecols": ["a"]},
    {"header": None},
]


@st.composite
def tables(draw):
    """A text whose first rows fill the sample of 256 KiB, and a blocksize that parts the rest."""
    columns = [draw(st.sampled_from(VALUES)).split("|") for _ in range(2)]
    row = st.tuples(*map(st.sampled_from, columns)).map(",".join)
    early, late = (draw(st.lists(row, min_size=1, max_size=4)) for _ in range(2))
    header = draw(st.sampled_from(["a,b,c", "a,a,c", "\ufeffa,b,c", "a,c"]))
    rows = [f"{row},x" for row in early]
    rows += [f"{row},{'x' * 90_000}" for row in early[-1:] * 3 + late]
    end = draw(st.sampled_from(["\n", "\r\n", "\n\n"]))
    return end.join([header, *rows]), draw(st.sampled_from([90_000, 200_000, None]))


def assert_same_values(frame, expected):
    """A default index starts again in each partition, and categories come as they are met."""
    if expected.index.name is None and expected.index.equals(pd.RangeIndex(len(expected))):
        frame = frame.reset_index(drop=True)
    pd.testing.assert_frame_equal(frame, expected, check_exact=True, check_categorical=False)


@pytest.mark.filterwarnings("ignore")  # pandas warns of the date formats that it infers.
@settings(max_examples=100)
@given(tables(), st.sampled_from(OPTIONS), st.sampled_from(["c", "python", "pyarrow"]))
def test_csv_equals_pandas_or_is_refused(stored, table, options, engine):
    (text, blocksize), options = table, options | {"engine": engine}
    try:
        expected = pd.read_csv(io.BytesIO(text.encode()), **options)
    except (ValueError, TypeError, OverflowError):
        reject()
    try:
        frame = read_csv(stored(text), blocksize=blocksize, **options).compute()
    except ValueError as error:
        assert re.search("starts as|starts with no date|pyarrow engine|too large", str(error))
    else:
        assert_same_values(frame, expected)


@pytest.mark.filterwarnings("ignore:Parsing dates")
@pytest.mark.parametrize("blocksize", [100_000, None])
@pytest.mark.parametrize(
    ("start", "row", "options"),
    [
        ("id,v\n1,1\nA1,1\n", "00511,1\n", {"index_col": 0}),
        ("v\n1,1\nA1,1\n", "00511,1\n", {}),
        ("d,v\n,0\n25/01/2020,1\n", "02/06/2020,2\n", {"parse_dates": ["d"]}),
        ("a,a\nx,1\n", "007,200\n", {}),
        ("a,b\nx,1\n", "007,200\n", {"engine": "pyarrow"}),
        ("a,b\r1,1\rx,1\r", "007,200\r", {}),
        ("a,b\n" + ",1000000\n" * 30_000, "x,1\n", {"dtype": {"a": "category"}}),
        ("a;;b\nx;;1\n", "007;;20\n", {"sep": ";;", "engine": "python"}),
    ],
    ids=["index", "implicit index", "dates", "repeated titles", "pyarrow", "CR", "late", "python"],
)
def test_the_first_rows_settle_every_partition(stored, start, row, options, blocksize):
    text = start + row * 40_000
    frame = read_csv(stored(text), blocksize=blocksize, **options).compute()
    assert_same_values(frame, pd.read_csv(io.BytesIO(text.encode()), **options))


def test_text_stays_text_beyond_the_chunks_of_pandas(stored):
    text = "id" + ",v" * 63 + "\nA1\n" + "00511\n" * 20_000
    assert set(read_csv(stored(text)).id.compute()) == {"A1", "00511"}


def test_dask_does_not_turn_other_objects_into_text(stored):
    with dask.config.set({"dataframe.convert-string": True}):
        assert read_csv(stored("a,b\nTrue,x\n,y\n")).a.compute()[0] is True


def test_dates_that_start_late_are_refused(stored):
    path = stored("d,v\n" + ",1000000\n" * 30_000 + "02/06/2020,1\n")
    with pytest.raises(ValueError, match=r"column 'd' .*to_datetime"):
        read_csv(path, blocksize="100 kB", parse_dates=["d"]).compute()


@pytest.mark.parametrize("engine", ["python", "pyarrow"])
def test_stray_quotes_do_not_hide_a_quoted_newline(stored, engine):
    path = stored('a,b,c\n5" nail,"one\ntwo",6" nail\n')
    with pytest.raises(ValueError, match="quoted newline"):
        read_csv(path, blocksize=20, engine=engine, on_bad_lines="skip")


def test_text_that_pyarrow_makes_from_numbers_is_refused(stored):
    options = {"engine": "pyarrow", "parse_dates": ["d"], "date_format": "%d/%m/%Y"}
    with pytest.raises(ValueError, match="pyarrow engine"):
        read_csv(stored("d\n007\n008\n"), blocksize=4, **options)


@pytest.mark.parametrize("blocksize", [100_000, None])
@pytest.mark.parametrize("rows_before", [0, 60_000])
def test_an_integer_too_large_for_arrow_is_refused(stored, rows_before, blocksize):
    path = stored(text := "n\n" + "1000\n" * rows_before + "1" * 23 + "\n")
    options = {"dtype_backend": "pyarrow"}
    try:
        frame = read_csv(path, blocksize=blocksize, **options).compute()
    except ValueError as error:
        assert re.search("too large|starts as", str(error))
    else:  # Some versions of pandas read it as text.
        assert_same(frame, text, **options)
    assert_same(read_csv(path, blocksize=blocksize, dtype=str).compute(), text, dtype=str)


@pytest.mark.filterwarnings("ignore:Could not infer format")
@pytest.mark.parametrize("backend", [{}, {"dtype_backend": "numpy_nullable"}], ids=str)
@pytest.mark.parametrize("first", ["1" * 23, "0"])
def test_numbers_among_dates_behind_an_implicit_index(stored, first, backend):
    rows = [f"k,{value},{'x' * 90_000}\n" for value in [first] * 4 + ["x", "007"]]
    path, options = stored(text := "a,b\n" + "".join(rows)), {"parse_dates": ["a"], **backend}
    with pytest.raises(ValueError, match=r"column 'a' starts as .*dtype"):
        read_csv(path, blocksize=90_000, **options).compute()
    options |= {"dtype": {"a": str}}
    assert_same(read_csv(path, blocksize=90_000, **options).compute(), text, **options)


def test_dates_behind_an_implicit_index(stored):
    text = "n,d\n" + "1,2,2020-01-02\n" * 30_000
    frame = read_csv(stored(text), blocksize=100_000, parse_dates=["d"]).compute()
    assert_same_values(frame, pd.read_csv(io.StringIO(text), parse_dates=["d"]))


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
        assert lines.reduction("".join, "".join).compute() == text
        assert os.getpid() not in lines.map_partitions(lambda _: [os.getpid()]).compute()


def test_short_frames_and_a_trained_table(tmp_path):
    lines = [line.encode() for line in TABLE.splitlines(keepends=True)]
    table, path = Table.train(lines * 9), tmp_path / "t.bpe"
    path.write_bytes(b"".join(bpe.compress(line, table=table) for line in lines))
    assert "".join(read_text(path, blocksize=50, table=table).compute()) == TABLE
    assert_same(read_csv(path, blocksize=50, table=table).compute(), TABLE)
    with pytest.raises(bpe.WrongTableError):
        read_text(path).compute()


def test_a_partition_finds_the_sources_of_its_far_copies(tmp_path):
    text = far.TEXT.decode() * 3
    (path := tmp_path / "far.bpe").write_bytes(far.compress(text.encode()))
    lines = read_text(path, blocksize=100_000)
    assert lines.npartitions > 3 and "".join(lines.compute()) == text
