"""Many small files are shared among processes, and nothing but the time may show it."""

import os
import signal
import subprocess
import time
from pathlib import Path

import pytest

import bpecompress
from tests import samples
from tests.cli.mishaps import run_patched
from tests.platforms import needs_posix
from tests.processes import command

pytestmark = needs_posix("fork")

TEXT = samples.prose(700_000)
CONTENTS = {f"{number:03}": TEXT[number : 3 * number] for number in range(400)} | {"200": TEXT}


@pytest.fixture
def tree(here):
    (here / "tree").mkdir()
    for name, content in CONTENTS.items():
        (here / "tree" / name).write_bytes(content)
    return here / "tree"


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def in_children(action):
    """A patch that runs `action` before a child gives one of the outputs its name."""
    return (
        "import signal, time\n"
        "def link(source, target, real=os.link, parent=os.getpid()):\n"
        f"    if os.getpid() != parent and target.endswith('/100.bpe'): {action}\n"
        "    real(source, target)\n"
        "os.link = link\n"
    )


def test_outputs_and_messages_are_those_of_one_process(bpe, tree):
    reports = []
    for threads in "-T1", "-T3":
        (tree / "077.bpe").write_bytes(b"in the way")
        done = bpe("-rv", threads, "tree", status=1)
        reports.append((done.stderr, files_in(tree)))
        for path in tree.glob("*.bpe"):
            path.unlink()
    assert reports[0] == reports[1]
    assert "399 files" in done.stderr and "1 failed" in done.stderr


def test_rm_both_ways(bpe, tree):
    bpe("-r", "-T3", "--rm", "tree")
    packed = {name + ".bpe": bpecompress.compress(content) for name, content in CONTENTS.items()}
    assert files_in(tree) == packed
    bpe("-dr", "-T3", "--rm", "tree")
    assert files_in(tree) == CONTENTS


def test_standard_output_gets_the_files_in_order(bpe, tree):
    assert bpecompress.decompress(bpe("-rc", "-T3", "tree").stdout) == b"".join(CONTENTS.values())


def test_a_limit_on_processes_costs_only_time(tree):
    patch = "def fork(): raise BlockingIOError\nos.fork = fork\n"
    assert run_patched(patch, "-rq", "-T3", "tree") == "0\n"
    assert len(list(tree.glob("*.bpe"))) == len(CONTENTS)


@pytest.mark.parametrize("death", ["SIGKILL", "SIGTERM"])
@pytest.mark.parametrize("flag", ["--keep", "--rm"])
def test_a_killed_process_costs_only_the_file_that_it_had(tree, death, flag):
    patch = in_children(f"os.kill(os.getpid(), signal.{death})")
    failure, totals, status = run_patched(patch, "-r", flag, "-T3", "tree").splitlines()
    assert failure == "bpe: tree/100: may not be done: the process that had it was killed"
    assert "399 files" in totals and "1 failed" in totals and status == "1"
    outputs = {path.stem: bpecompress.decompress(path.read_bytes()) for path in tree.glob("*.bpe")}
    assert outputs | {"100": (tree / "100").read_bytes()} == CONTENTS


def test_a_process_that_gets_two_signals_at_once_ends_quietly(tree):
    """Ctrl-C reaches it from the terminal, and SIGTERM from its parent."""
    both = "{signal.SIGINT, signal.SIGTERM}"
    patch = in_children(
        f"signal.pthread_sigmask(signal.SIG_BLOCK, {both}); [*map(signal.raise_signal, {both})];"
        f"signal.pthread_sigmask(signal.SIG_UNBLOCK, {both})"
    )
    failure, status = run_patched(patch, "-rq", "-T3", "tree").splitlines()
    assert failure.endswith("was killed") and status == "1"
    assert not list(tree.glob(".bpe-*"))


@pytest.mark.parametrize("death", ["SIGTERM", "SIGKILL"])
def test_no_process_or_partial_output_outlives_the_command(tree, death):
    number = getattr(signal, death)
    for name in CONTENTS:
        (tree / name).write_bytes(TEXT[:200_000])
    with subprocess.Popen(
        [command("bpe"), "-rv", "-9", "-T3", "tree"], stderr=subprocess.PIPE, text=True
    ) as process:
        while not Path("tree/001.bpe").exists():
            time.sleep(0.005)
        process.send_signal(number)
        report = process.communicate(timeout=60)[1]  # The children hold the pipe too.
    assert process.returncode == -number
    assert len(list(tree.glob("*.bpe"))) < len(CONTENTS) // 2
    assert not list(tree.glob(".bpe-*"))
    if number == signal.SIGTERM:  # Each child may have been stopped just after it made a file.
        assert report.count(" to ") >= len(list(tree.glob("*.bpe"))) - 3


def test_rm_takes_all_the_names_of_a_file(bpe, tree):
    for number in range(300):
        os.link(tree / "100", tree / f"100-{number}")
    bpe("-r", "-T3", "--rm", "tree")
    assert {path.suffix for path in tree.iterdir()} == {".bpe"}


def test_an_output_may_take_the_name_of_a_source_that_has_gone(bpe, tree):
    bpe("-r", "tree", "--rm")
    (tree / "063.bpe.bpe").write_bytes(bpecompress.compress(b"inner"))  # Another process's turn.
    bpe("-dr", "-T3", "--rm", "tree")
    assert files_in(tree) == CONTENTS | {"063.bpe": b"inner"}


def test_a_low_limit_on_open_files_costs_only_time(bpe, tree):
    from resource import RLIMIT_NOFILE, setrlimit

    for number in range(700):
        (tree / f"more{number}").write_bytes(b"more")
    bpe("-r", "-T8", "tree", preexec_fn=lambda: setrlimit(RLIMIT_NOFILE, (10, 10)))
    assert len(list(tree.glob("*.bpe"))) == len(CONTENTS) + 700


def test_a_closed_standard_input_is_still_an_error(bpe, tree):
    done = bpe("-r", "-T3", "-", "tree", status=1, stdin=None, preexec_fn=lambda: os.close(0))
    assert done.stdout == b"" and "Bad file descriptor" in done.stderr
