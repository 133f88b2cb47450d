"""Everyday use of `bpe`."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

import bpecompress
from tests import samples
from tests.platforms import needs_posix
from tests.processes import command

TEXT = samples.prose(5000)
POSIX_NAMES = [
    pytest.param(name, marks=needs_posix("any bytes in a name"))
    for name in (b"x\ny", b"\x1b[2J", b"\xff\xfe")
]


def listing(root="."):
    return sorted(str(path.relative_to(root)) for path in Path(root).rglob("*"))


def test_there_and_back(bpe):
    assert bpe("a").stderr == ""
    assert Path("a.bpe").read_bytes() == bpecompress.compress(TEXT)
    assert "a exists; use -f" in bpe("-d", "a.bpe", status=1).stderr
    os.unlink("a")
    assert "-> 5,000 bytes" in bpe("-dv", "a.bpe").stderr
    assert Path("a").read_bytes() == TEXT and listing() == ["a", "a.bpe"]


@pytest.mark.parametrize(
    "arguments", [["-9"], ["-c9", "-"], ["a", "-9cT2"], ["-1", "-9", "-c", "a"]]
)
def test_filters_and_levels(bpe, arguments):
    packed = bpe(*arguments, input=TEXT).stdout
    assert packed == bpecompress.compress(TEXT, 9)
    assert bpe("-9", "-d", input=packed).stdout == TEXT


def test_version_and_module(bpe):
    done = subprocess.run([sys.executable, "-m", "bpecompress", "--version"], capture_output=True)
    assert done.stdout == bpe("-V").stdout == f"bpe {bpecompress.__version__}{os.linesep}".encode()


@pytest.mark.parametrize(
    "arguments",
    [
        "-12 a",
        "-0 a",
        "-t -l a",
        "-o b a a",
        "-c -o b a",
        "--json a",
        "-T -1 a",
        "--bogus",
        "--format gage -6 a",
    ],
)
def test_wrong_usage(bpe, arguments):
    assert len(bpe(*arguments.split(), status=2).stderr.splitlines()) == 1
    assert listing() == ["a"]


def test_one_bad_file_does_not_stop_the_rest(bpe):
    Path("b").write_bytes(b"")
    with pytest.raises(FileNotFoundError) as missing:
        os.stat("missing")
    lines = bpe("a", "missing", "b", status=1).stderr.splitlines()
    assert lines[0] == f"bpe: missing: {missing.value.strerror}"
    assert "2 files" in lines[1] and "1 failed" in lines[1]
    assert listing() == ["a", "a.bpe", "b", "b.bpe"]


@pytest.mark.parametrize("name", [b"a b", b"-n", b"n" * 251, *POSIX_NAMES])
def test_awkward_names(bpe, name):
    os.rename(b"a", name)
    said = bpe("-v", "--rm", "--", name).stderr + bpe("-l", "--", name + b".bpe").stdout.decode()
    assert len(said.splitlines()) == 3 and "\x1b" not in said
    bpe("-d", "--", name + b".bpe")
    assert Path(os.fsdecode(name)).read_bytes() == TEXT


def test_unknown_files_get_advice(bpe):
    assert "--format gage" in bpe("-dc", "a", status=1).stderr
    assert "does not end in .bpe" in bpe("-d", "a", status=1).stderr
    assert "use -r" in bpe(".", status=1).stderr


@needs_posix("process substitution")
def test_links_and_pipes_as_input(bpe):
    bpe("a")
    Path("link").symlink_to("a.bpe")
    assert bpe("-dc", "link").stdout == TEXT
    script = f"{command('bpe')} -c <(echo a) | {command('bpe')} -d"
    assert subprocess.check_output(["bash", "-c", script]) == b"a\n"


@needs_posix("head")
def test_a_closed_pipe_ends_the_run_quietly(bpe):
    Path("b.bpe").write_bytes(bpecompress.compress(b"line\n" * 2_000_000))
    done = subprocess.run(f"{command('bpe')} -dc b.bpe | head -1", shell=True, capture_output=True)
    assert (done.stdout, done.stderr) == (b"line\n", b"")


def test_the_null_device_is_no_terminal(bpe):
    """On Windows, `isatty` says that it is."""
    assert (
        bpe("-c", "a", stdout=subprocess.DEVNULL).stderr == bpe("a", "-o", os.devnull).stderr == ""
    )
    assert bpe("-dcf", stdin=subprocess.DEVNULL).stdout == b""


@needs_posix("GNU tar")
def test_tar(bpe):
    program = f"{command('bpe')} -9"
    subprocess.run(["tar", "-I", program, "-cf", "a.tar.bpe", "a"], check=True)
    assert subprocess.check_output(["tar", "-I", program, "-xOf", "a.tar.bpe"]) == TEXT


@needs_posix("a pseudo-terminal")
def test_compressed_data_stays_off_the_terminal(bpe):
    screen, terminal = os.openpty()
    assert "terminal" in bpe("-cf", "a", stdout=terminal, status=1).stderr
    assert "terminal" in bpe("-d", stdin=terminal, status=1).stderr
    os.close(screen), os.close(terminal)


@needs_posix("a pseudo-terminal")
def test_long_work_shows_progress_on_a_terminal(bpe):
    screen, terminal = os.openpty()
    with subprocess.Popen(
        [command("bpe"), "-o", "b"],
        stdin=subprocess.PIPE,
        stderr=terminal,
        env={**os.environ, "TERM": "xterm"},
    ) as child:
        child.stdin.write(bytes(1 << 20))
        time.sleep(0.7)
        child.stdin.write(bytes(1 << 20))
    os.close(terminal)
    assert b"standard input" in os.read(screen, 1 << 16)
    os.close(screen)


def test_the_default_is_level_6(bpe):
    data = samples.prose(20_000)
    assert bpe(input=data).stdout == bpecompress.compress(data, 6)
    assert b"(default: -6)" in bpe("--help").stdout
