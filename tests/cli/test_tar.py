import os
import pty
import resource
import shutil
import signal
import subprocess
import time
from functools import partial
from pathlib import Path

import pytest

from tests import samples
from tests.processes import command, run
from tests.trees import make_tree, member, packed, snapshot

has_gnu_tar = shutil.which("tar") and b"GNU" in subprocess.check_output(["tar", "--version"])
needs_gnu_tar = pytest.mark.skipif(not has_gnu_tar, reason="needs GNU tar")


@pytest.fixture
def bpetar(here):
    make_tree()
    return partial(run, "bpetar")


def tar(*arguments):
    call = ["tar", "-I", command("bpe"), *arguments]
    return subprocess.run(call, check=True, capture_output=True).stdout


def test_a_round_trip_in_the_spellings_of_tar(bpetar):
    stored = bpetar("-c3vf", "a.bpe", "--parity", "3", "tree", "--window=0").stdout
    assert b"\x1b" not in stored and b"tree/new\\nline\\x1b[2J\n" in stored
    assert bpetar("tf", "a.bpe").stdout == bpetar("xvfC", "a.bpe", "out").stdout == stored
    assert snapshot("out/tree") == snapshot("tree")
    assert bpetar("-df", "a.bpe").stderr == ""
    Path("tree/text").write_text("other")
    assert "size differs" in bpetar("--compare", "--file=a.bpe", status=1).stderr
    done = bpetar("-tf", "a.bpe", "tree/fixed/", "typo", "--exclude", "file", status=1)
    assert (done.stdout, done.stderr) == (b"tree/fixed/\n", "bpetar: typo: not in the archive\n")


def test_pipes_and_several_folders(bpetar):
    done = bpetar("-cvf", "-", "-C", "tree", "text", "-C", "fixed", "file", "-C..", "--", "-dash")
    assert done.stderr == "text\nfile\n-dash\n"
    bpetar("-xf", "-", "-C", "out", input=done.stdout)
    assert sorted(os.listdir("out")) == ["-dash", "file", "text"]
    bpetar("-tf", "/dev/stdin", input=bpetar("-cf", "/dev/stdout", "tree").stdout)
    assert "cut short" in bpetar("-tf", "-", input=done.stdout[:-1], status=1).stderr


@needs_gnu_tar
def test_gnu_tar_reads_ours(bpetar):
    bpetar("-cf", "a.bpe", "tree")
    os.mkdir("out")
    tar("-xpf", "a.bpe", "-C", "out")
    assert snapshot("out/tree") == snapshot("tree")
    names = "tree/text", "tree/shortcut", "tree/fifo"
    ours, theirs = bpetar("-tvf", "a.bpe", *names).stdout, tar("-tvf", "a.bpe", *names)
    assert ours.split() == theirs.split()


@needs_gnu_tar
@pytest.mark.parametrize("form", ["gnu", "pax"])
def test_we_read_gnu_tars_with_their_holes(bpetar, form):
    with open("tree/sparse", "wb") as file:
        for number in range(1, 9):
            file.seek(number << 16)
            file.write(b"data")
        file.truncate(1 << 20)
    tar("-cSf", "a.bpe", f"--format={form}", "--label=label", "tree")
    bpetar("-xf", "-", "-C", "out", input=Path("a.bpe").read_bytes())
    bpetar("-df", "a.bpe", "-C", "out")
    bpetar("-df", "a.bpe")
    assert form == "gnu" or snapshot("out/tree") == snapshot("tree")


def test_problems_are_harmless_text(bpetar):
    done = bpetar("-xf", "-", input=packed(member("../\x1b[2J"), member("good")), status=1)
    assert done.stderr.startswith("bpetar: ../\\x1b[2J: refused") and os.path.exists("good")


def test_a_forgotten_archive_name_costs_no_file(bpetar):
    assert "not a .bpe" in bpetar("-cf", "tree/text", "tree/fixed", status=1).stderr
    assert Path("tree/text").read_bytes() == samples.prose(20_000)


@pytest.mark.parametrize(
    "arguments",
    ["", "-cxf a b", "-c b", "-cf a", "-cf a b -C c", "-19 -cf a b", "-cf a b --block-size 1"],
)
def test_wrong_usage(here, arguments):
    assert "bpetar --help" in run("bpetar", *arguments.split(), status=2).stderr


def test_a_failed_write_leaves_nothing(bpetar):
    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (1000, 1000))
    assert "too large" in bpetar("-cf", "a.bpe", "tree", preexec_fn=limit, status=1).stderr
    assert os.listdir() == ["tree"]


def test_progress_shows_on_a_terminal_and_ctrl_c_leaves_nothing(here):
    with open("huge", "wb") as file:
        file.truncate(1 << 40)
    ours, theirs = pty.openpty()
    call, environment = [command("bpetar"), "-cf", "a.bpe", "huge"], os.environ | {"TERM": "xterm"}
    with subprocess.Popen(call, stderr=theirs, env=environment) as process:
        os.close(theirs)
        shown, deadline = b"", time.monotonic() + 60
        while b" MB" not in shown and time.monotonic() < deadline:
            shown += os.read(ours, 4096)
        process.send_signal(signal.SIGINT)
    os.close(ours)
    assert b" MB" in shown and process.returncode == -signal.SIGINT and os.listdir() == ["huge"]
