"""Names are imported on first use. That must lose no data, wherever a program then is."""

import os
import textwrap

import pytest

import bpecompress
from tests import samples
from tests.platforms import needs_posix
from tests.processes import run_python

VERSIONS = samples.prose(150_000) * 3
FAR = {"threads": 2, "parity": 5, "block_size": 1 << 16}
# Each calls `work` at a time when an import may fail, or find a module half done.
OCCASIONS = {
    "exit handler": "atexit.register(work)",
    "shutdown": "Last.__del__ = lambda _: sys.is_finalizing() and work()",
    "signal handler": """
        signal.signal(signal.SIGINT, lambda *_: work())
        signal.raise_signal(signal.SIGINT)
    """,
}
IN_CHILD = {"fork": "os.wait() if os.fork() else work()"} if hasattr(os, "fork") else {}


def run_without_imports(preparation, occasion, path, data):
    """`preparation` defines `work`. From then on, no further module can be imported."""
    path.with_suffix(".in").write_bytes(data)
    start = """
        import atexit, gc, io, os, signal, sys, bpecompress
        class Last:
            pass
        last, path = Last(), sys.argv[1]
        gc.collect()  # In the oldest generation, `last` is finalized before any younger file.
        with open(sys.argv[2], "rb") as source:
            data = source.read()
    """
    parts = start, preparation, "sys.meta_path.clear()", occasion
    script = "\n".join(map(textwrap.dedent, parts))
    return run_python(script, str(path), str(path.with_suffix(".in")))


@pytest.mark.parametrize("occasion", OCCASIONS)
@pytest.mark.parametrize(
    ("size", "options"),
    [(0, {}), (300, {}), (300, {"level": 1}), (20_000, {"level": 9}), (len(VERSIONS), FAR)],
)
@pytest.mark.parametrize("ending", ["file.close()", "pass"])
def test_an_open_file_is_written_without_imports(tmp_path, occasion, size, options, ending):
    preparation = f"""
        file = bpecompress.open(path, "wb", **{options})
        def work():
            for part in data, data[:100]:
                file.write(part)
                file.flush()
            file.write(data[:7])
            {ending}
    """
    path, data = tmp_path / "a.bpe", VERSIONS[:size]
    run_without_imports(preparation, OCCASIONS[occasion], path, data)
    assert bpecompress.decompress(path.read_bytes()) == data + data[:100] + data[:7]


@pytest.mark.parametrize("occasion", OCCASIONS)
def test_a_name_that_was_looked_up_works_without_imports(tmp_path, occasion):
    preparation = f"""
        from bpecompress import BPECompressor, BPEFile, compress, decompress
        def work():
            compressor, inner = BPECompressor(), io.BytesIO()
            with BPEFile(inner, "wb", **{FAR}) as file:
                file.write(data)
            packed = compress(data) + compressor.compress(data) + compressor.flush()
            os.write(1, b"%d" % (decompress(packed + inner.getvalue()) == 3 * data))
    """
    assert run_without_imports(preparation, OCCASIONS[occasion], tmp_path / "a", VERSIONS) == "1"


@pytest.mark.parametrize("occasion", OCCASIONS | IN_CHILD)
def test_an_open_reader_seeks_and_reports_a_cut_without_imports(tmp_path, occasion):
    preparation = """
        file, error = bpecompress.open(path, threads=2), bpecompress.CorruptDataError
        cut = bpecompress.open(io.BytesIO(io.FileIO(path).read(9000)))
        def work():
            file.seek(-200_000, io.SEEK_END)
            os.write(1, b"%d" % (file.read() == data[-200_000:]))
            try:
                cut.read()
            except error as failure:
                os.write(1, failure.reason.encode())
    """
    (path := tmp_path / "a.bpe").write_bytes(bpecompress.compress(VERSIONS, **FAR))
    said = run_without_imports(preparation, (OCCASIONS | IN_CHILD)[occasion], path, VERSIONS)
    assert said == "1the data is cut short in a block"


@needs_posix("fork")
def test_a_fork_handler_from_before_the_first_file_can_replace_it(tmp_path):
    script = """
        import os, sys, bpecompress
        def reopen():
            global log
            log.close()
            log = bpecompress.open(sys.argv[2], "wb")
        os.register_at_fork(after_in_child=reopen)
        log = bpecompress.open(sys.argv[1], "wb")
        log.write(b"before, ")
        sys.meta_path.clear()
        is_parent = os.fork() and os.wait()
        log.write(b"parent" if is_parent else b"child")
    """
    paths = tmp_path / "parent.bpe", tmp_path / "child.bpe"
    run_python(script, *map(str, paths))
    assert [bpecompress.decompress(p.read_bytes()) for p in paths] == [b"before, parent", b"child"]


def test_a_finalizer_at_shutdown_can_be_the_first_to_use_a_name():
    script = """
        import os, bpecompress
        class Last:
            def __del__(self):
                os.write(1, bpecompress.compress(b"last words").hex().encode())
        last = Last()
    """
    assert bpecompress.decompress(bytes.fromhex(run_python(script))) == b"last words"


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


@needs_posix("fork")
def test_a_child_that_is_forked_during_another_threads_first_use_can_compress():
    script = """
        import os, signal, sys, threading, time, bpecompress
        half_done = threading.Event()
        def linger(event, arguments):
            if event == "import" and arguments[0] == "bpecompress._frames.writer":
                half_done.set()
                time.sleep(0.2)
        sys.addaudithook(linger)
        threading.Thread(target=lambda: bpecompress.compress).start()
        half_done.wait()
        if os.fork() == 0:
            signal.alarm(30)
            os._exit(bpecompress.decompress(bpecompress.compress(b"a")) != b"a")
        print(os.wait()[1])
    """
    assert run_python(script) == "0\n"


def test_threads_can_first_use_different_names_at_once():
    script = """
        import importlib, io, sys, threading, time, bpecompress as bpe
        from concurrent.futures import ThreadPoolExecutor
        uses = [
            lambda: bpe.decompress(bpe.compress(b"a")),
            lambda: bpe.decompress_into and bpe.BPEDecompressor().decompress(bpe.compress(b"a")),
            lambda: bpe.open(io.BytesIO(bpe.compress(b"a"))).read(),
            lambda: bpe.recover and bpe.BPEFile(io.BytesIO(bpe.compress(b"a"))).read(),
            lambda: importlib.import_module("bpecompress.archives") and b"a",
            lambda: importlib.import_module("bpecompress.records") and b"a",
        ]
        # Each import gives the other threads a turn.
        sys.addaudithook(lambda event, _: event == "import" and time.sleep(0.001))
        start = threading.Barrier(len(uses))
        with ThreadPoolExecutor(len(uses)) as pool:
            print(*pool.map(lambda use: (start.wait(), use())[1].decode(), uses))
    """
    assert run_python(script).split() == ["a"] * 6
