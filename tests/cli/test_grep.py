"""`bpegrep` does for compressed files what `grep` does for plain ones."""

import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import bpecompress

LINES = b"".join(b"line %d of -many\n" % number for number in range(40))
ODD = os.fsdecode(b"-$(touch x) \n'\xff")
COMPRESSED = {"a": LINES, "empty": b"", ODD: LINES, "d/-": LINES, "d/e/c.log": b"line 7"}
PLAIN = {"b": b"Line 7\r\n", "nothing": b"", "patterns": b"e 7\ne 9\n", "d/p.txt": LINES}
COMMAND = [sys.executable, "-m", "bpecompress.cli.grep"]


def bpegrep(*words, status=0, input=b"", **options):
    done = subprocess.run([*COMMAND, *words], input=input, capture_output=True, **options)
    done.stderr = done.stderr.decode()
    assert done.returncode == status and "Traceback" not in done.stderr, done.stderr
    return done


@pytest.fixture(autouse=True)
def trees(here):
    """The working folder, and its twin `../plain` in which nothing is compressed."""
    for name, content in (COMPRESSED | PLAIN).items():
        stored = bpecompress.compress(content) if name in COMPRESSED else content
        for path, data in (here / "plain" / name, content), (here / "mixed" / name, stored):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
    os.chdir("mixed")


@pytest.mark.parametrize(
    "line",
    [
        "7 a",
        "-n 7",
        "'' a empty nothing",
        "absent a b",
        "7 a - b --label=in",
        "a b -hie 'line 7' -e -many",
        "-Hbm2 7 a",
        "-c 7 a b empty nothing",
        "-l e.7 b a empty",
        "-L line a b empty",
        "-q 7 missing a",
        "-s 7 a missing",
        "-12 --color=always 'e 20' a",
        "--after 1 --max-count 1 --binary --reg 7 a",
        "-f patterns a b",
        "-cf - a b a",
        f"-Z -- -many a {shlex.quote(ODD)}",
        "-e '$(touch x)' -e -- a",
        "7 d a",
        "-d skip 7 d a",
        "-r 7 a",
        "-rc 7",
        "-d recurse 7 d --exclude-dir e",
        "-R --include '*.log' 7 . a",
        "-E '(' a b",
        "--no-such-option 7 a",
        "7 a -m",
        "",
    ],
    ids=ascii,
)
def test_it_agrees_with_grep(line):
    words = shlex.split(line)
    grep = subprocess.run(["grep", *words], cwd="../plain", input=LINES, capture_output=True)
    standard_input = LINES if "-cf" in words else bpecompress.compress(LINES)
    done = bpegrep(*words, input=standard_input, status=grep.returncode)
    order = sorted if line.startswith(("-r", "-R", "-d recurse")) else list
    assert order(done.stdout.split(b"\n")) == order(grep.stdout.split(b"\n"))
    assert bool(done.stderr) == bool(grep.stderr) and not os.path.exists("x")


def test_a_file_named_dash_in_a_folder():
    assert b"-:line 39 of -many\n" in bpegrep("-r", "39", cwd="d").stdout


def test_plain_standard_input():
    assert bpegrep("x", input=b"x").stdout == b"x\n"


@pytest.mark.parametrize("content", [bpecompress.compress(LINES)[:-1], LINES, b""], ids=len)
def test_damage_is_status_2(content):
    Path("bad.bpe").write_bytes(content)
    done = bpegrep("-s", "e 39", "bad.bpe", "a", status=2)
    assert done.stdout.endswith(b"a:line 39 of -many\n") and "bad.bpe: " in done.stderr
    bpegrep("-q", "absent", "bad.bpe", status=2)


def test_a_missing_grep_or_pattern_file_is_status_2():
    assert (
        "grep: No such file" in bpegrep("7", "a", env=os.environ | {"PATH": "d"}, status=2).stderr
    )
    assert "missing: No such file" in bpegrep("-f", "missing", "a", status=2).stderr


def test_stopping_early():
    Path("big.bpe").write_bytes(bpecompress.compress(LINES * 2000) * 20)
    for option, shown in ("-q", b""), ("-l", b"big.bpe\n"), ("-m1", b"line 0 of -many\n"):
        done = bpegrep(option, "line", "big.bpe")
        assert (done.stdout, done.stderr) == (shown, "")
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "line", "big.bpe", "a"], **pipes) as process:
        process.stdout.close()
        assert process.stderr.read() == b"" and process.wait() == -signal.SIGPIPE
