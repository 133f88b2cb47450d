"""`bpe --train`, and `--table` on every action."""

import json
import os
import stat
from pathlib import Path

import pytest

from bpecompress import compress, decompress
from bpecompress.records import Table
from tests import samples
from tests.platforms import needs_posix
from tests.processes import run

LINES = samples.web_log(6000).splitlines(keepends=True)
TABLE, RAW = Table.train(LINES), b"".join(LINES[:3])


@pytest.fixture(autouse=True)
def files(here):
    (here / "samples").mkdir()
    for number, line in enumerate(LINES):
        (here / "samples" / f"{number:03}").write_bytes(line)
    (here / "t").write_bytes(TABLE.to_bytes())
    (here / "other").write_bytes(Table.train(samples.prose(5000).split()).to_bytes())
    (here / "b").write_bytes(RAW)


def everything():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_each_file_is_a_sample(bpe):
    assert f"{len(LINES)} samples" in bpe("--train", "-r", "samples", "-o", "new").stderr
    assert Path("new").read_bytes() == TABLE.to_bytes()
    bpe("--train", "a", "b", "-f", "--rm", "-o", "new")
    expected = Table.train([Path("a").read_bytes(), RAW])
    assert Path("new").read_bytes() == expected.to_bytes() and Path("b").exists()


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("--train a", 2, "needs -o"),
        ("--train a -o new --table t", 2, "takes no"),
        ("--train a -o new -t", 2, "choose one"),
        ("--table t -3 a", 2, "level"),
        ("--table t --format gage a", 2, "1994"),
        ("--train a -o t", 1, "exists"),
        ("--train a b -f -o b", 1, "also an input"),
        ("--train a missing -o new", 1, "missing"),
        ("--train samples -o new", 1, "is a folder"),
        ("--train -o new", 1, "nothing to train on"),
        ("--table missing a", 1, "missing"),
        ("--table b a", 1, "cannot be used as a table"),
        ("--table t -f -o t a", 1, "also an input"),
        ("--table t --rm t", 0, "table in use"),
    ],
)
def test_a_refusal_changes_no_file(bpe, arguments, status, message):
    before = everything()
    assert message in bpe(*arguments.split(), status=status).stderr
    assert everything() == before


@needs_posix("modes")
@pytest.mark.parametrize(("closed", "mode"), [("samples", 0o700), ("samples/007", 0o600)])
def test_a_table_is_no_more_open_than_any_sample(bpe, closed, mode):
    os.chmod(closed, mode)
    Path("public").mkdir()
    for name in ("public/new", "t"):
        bpe("--train", "-rf", "samples", "-o", name, umask=0o022)
        assert stat.S_IMODE(os.stat(name).st_mode) == 0o600


def test_every_action_takes_the_table(bpe):
    bpe("--table", "t", "--rm", "b")
    assert Path("b.bpe").read_bytes() == compress(RAW, table=TABLE)
    for action in ("-dc", "--recover -c", "-1 -dc"):
        assert bpe("--table", "t", *action.split(), "b.bpe").stdout == RAW
    bpe("--table", "t", "-t", "b.bpe")
    [listed] = json.loads(bpe("-l", "--json", "b.bpe").stdout)
    assert (listed["size"], listed["blocks"]) == (len(RAW), 1)
    long = samples.web_log(200_000)
    assert decompress(bpe("--table", "t", input=long).stdout, table=TABLE) == long


@pytest.mark.parametrize("table", [[], ["--table", "other"]], ids=["missing", "wrong"])
@pytest.mark.parametrize("action", ["-d --rm", "-t", "--repair", "--recover", "--recover -c"])
def test_a_missing_or_wrong_table_is_named_and_changes_nothing(bpe, action, table):
    Path("c.bpe").write_bytes(compress(RAW, table=TABLE)[:-1])
    before = everything()
    done = bpe(*action.split(), *table, "c.bpe", status=1)
    assert "needs the table" in done.stderr and "damage" not in done.stderr
    assert everything() == before and not done.stdout


def test_repair_takes_the_table(bpe):
    whole = compress(RAW, parity=50, table=TABLE)
    Path("c.bpe").write_bytes(damaged := whole[:8] + b"?" + whole[9:])
    assert "needs the table" in bpe("--repair", "c.bpe", status=1).stderr
    assert Path("c.bpe").read_bytes() == damaged
    [report] = json.loads(bpe("--table", "t", "-t", "--json", "c.bpe", status=1).stdout)
    assert report["repairable"]
    bpe("--table", "t", "--repair", "c.bpe")
    assert Path("c.bpe").read_bytes() == whole


@needs_posix("grep")
def test_bpegrep_takes_the_table():
    Path("once.bpe").write_bytes(once := compress(RAW, table=TABLE))
    Path("twice.bpe").write_bytes(compress(once))
    for name in ("once.bpe", "twice.bpe"):
        assert run("bpegrep", "--table", "t", "-c", "", name).stdout == b"3\n"
        assert "needs the table" in run("bpegrep", "-c", "", name, status=2).stderr
