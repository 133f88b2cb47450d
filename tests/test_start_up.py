"""A program loads only the code that it needs, and behaves as if it had loaded all."""

import pickle
import subprocess
import sys
from pathlib import Path

import pytest

import bpecompress
from bpecompress.cli.bpe.plan import Job
from tests import samples
from tests.processes import ROOT, run_python

FEATURES = {f"bpecompress.{name}" for name in ("_recovery", "archives", "records", "tokenizers")}
SLOW = FEATURES | {"concurrent", "dataclasses", "json", "pathlib", "rich", "shutil", "tempfile"}
THREADS_AND_TYPES = {"queue", "threading", "typing"}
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
        ("-dc b.bpe", ENCODERS | THREADS_AND_TYPES),
        ("-d b.bpe", ENCODERS | THREADS_AND_TYPES),
        ("-t b.bpe", ENCODERS | THREADS_AND_TYPES),
        ("-l b.bpe", ENCODERS),
        ("-c a", DECODERS | THREADS_AND_TYPES),
    ],
)
def test_an_action_imports_only_what_it_needs(imported_by, arguments, unwanted):
    code = f"sys.argv[1:] = {arguments.split()}\n"
    modules = imported_by(code + "from bpecompress.cli.bpe import main; assert main() == 0")
    assert "bpecompress._core" in modules
    assert not modules & (SLOW | unwanted)


@pytest.mark.parametrize(
    ("call", "unwanted"),
    [
        ("__version__", {"bpecompress._core", "xxhash"}),
        ("compress(b'a')", DECODERS),
        ("decompress(open('b.bpe', 'rb').read())", ENCODERS),
        ("open('b.bpe').read()", ENCODERS),
    ],
)
def test_a_call_imports_only_what_it_needs(imported_by, call, unwanted):
    modules = imported_by(f"import bpecompress; bpecompress.{call}")
    assert "bpecompress" in modules
    assert not modules & (SLOW | unwanted | {"re", "typing"})


def test_the_public_names_are_listed_before_they_are_loaded():
    listed = run_python("import bpecompress; print(*dir(bpecompress))").split()
    assert set(bpecompress.__all__) <= set(listed)


def test_a_file_that_an_exit_handler_opens_first_is_finished(tmp_path):
    script = """
        import atexit, logging, sys, bpecompress
        @atexit.register
        def save():
            logging.root.kept = bpecompress.open(sys.argv[1], "wb")
            logging.root.kept.write(b"last words")
    """
    run_python(script, str(tmp_path / "a.bpe"))
    assert bpecompress.decompress((tmp_path / "a.bpe").read_bytes()) == b"last words"


def test_the_stand_in_for_named_tuples_has_defaults_and_methods_and_can_be_pickled():
    job = pickle.loads(pickle.dumps(Job("a", "b", 1, None)._replace(source="-")))
    assert (job, job.name) == (("-", "b", 1, None, False), "standard input")
