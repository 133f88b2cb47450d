"""A program loads only the code that it needs, and behaves as if it had loaded all."""

import inspect
import subprocess
import sys
import textwrap
import typing
from pathlib import Path

import pytest

import bpecompress
from tests import samples
from tests.processes import ROOT, command, run_python

FEATURES = {f"bpecompress.{name}" for name in ("_recovery", "archives", "records", "tokenizers")}
SLOW = FEATURES | {"concurrent", "dataclasses", "json", "pathlib", "rich", "shutil", "tempfile"}
THREADS = {"queue", "threading"}
ENCODERS = {
    "bpecompress._core.frame.builder",
    "bpecompress._core.grammar.learner",
    "bpecompress._core.select",
    "bpecompress._files.writer",
}
DECODERS = {"bpecompress._core.block.decoding", "bpecompress._files.reader"}


@pytest.fixture
def imported_by(here):
    """Without `site`, no hook of the environment's has imported anything first."""
    Path("a").write_bytes(samples.prose(5000))
    Path("b.bpe").write_bytes(bpecompress.compress(Path("a").read_bytes()))

    def modules(code):
        script = f"import sys; sys.path += {[str(ROOT), *sys.path]}\n{code}\n"
        script += "print(*sys.modules, file=sys.stderr)"
        done = subprocess.run([sys.executable, "-Sc", script], capture_output=True, check=True)
        return set(done.stderr.decode().split())

    return modules


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        ("-dc b.bpe", ENCODERS | THREADS),
        ("-d b.bpe", ENCODERS | THREADS),
        ("-t b.bpe", ENCODERS | THREADS),
        ("-l b.bpe", ENCODERS),
        ("-c a", DECODERS | THREADS),
    ],
)
def test_an_action_imports_only_what_it_needs(imported_by, arguments, unwanted):
    code = f"""
        import atexit
        atexit.register(lambda: print(*sys.modules, file=sys.stderr))  # It runs last.
        sys.argv[1:] = {arguments.split()}
        from bpecompress.cli.bpe import main
        assert main() == 0
    """
    modules = imported_by(textwrap.dedent(code))
    assert "bpecompress._core" in modules
    assert not modules & (SLOW | unwanted)


@pytest.mark.parametrize(
    ("call", "unwanted"),
    [
        ("__version__", {"bpecompress._core", "xxhash"}),
        ("compress(b'a')", DECODERS),
        ("decompress(open('b.bpe', 'rb').read())", ENCODERS),
        ("open('b.bpe').read()", {"bpecompress._frames.parity"}),
    ],
)
def test_a_call_imports_only_what_it_needs(imported_by, call, unwanted):
    modules = imported_by(f"import bpecompress; bpecompress.{call}")
    assert "bpecompress" in modules
    assert not modules & (SLOW | unwanted)


def test_the_public_names_are_listed_before_they_are_loaded():
    listed = run_python("import bpecompress; print(*dir(bpecompress))").split()
    assert set(bpecompress.__all__) <= set(listed)


@pytest.mark.parametrize("name", bpecompress.__all__)
def test_the_annotations_of_a_public_name_can_be_evaluated(name):
    public = getattr(bpecompress, name)
    members = vars(public).values() if inspect.isclass(public) else [public]
    typing.get_type_hints(public)
    for function in filter(inspect.isfunction, members):
        if function.__name__ == "__annotate__":  # Python 3.14 adds it to a class.
            continue
        parameters = set(inspect.signature(function).parameters) - {"self"}
        assert set(typing.get_type_hints(function)) == parameters | {"return"}


@pytest.mark.parametrize("as_module", [False, True])
def test_the_command_takes_no_module_from_its_working_directory(here, as_module):
    """With -m, Python itself has imported some from there before any of our code runs."""
    early = run_python("import runpy, sys; print(*sys.modules)").split() if as_module else []
    names = {*sys.stdlib_module_names, "xxhash"} - set(early)
    for name in names:
        Path(f"{name}.py").write_text("raise SystemExit('a file was run')")
    program = [sys.executable, "-m", "bpecompress"] if as_module else [command("bpe")]
    for arguments in "--rm --parity 5 typing.py", "-t --json typing.py.bpe", "-d typing.py.bpe":
        subprocess.run([*program, *arguments.split()], check=True)
    assert Path("typing.py").read_text() == "raise SystemExit('a file was run')"
