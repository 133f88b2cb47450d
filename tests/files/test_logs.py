"""Nothing that was flushed is ever taken back, and a log goes on after any end of its writer."""

import gc
import io
import logging
import os
import subprocess
import sys
import tempfile
import textwrap
import threading
import warnings
from pathlib import Path

import pytest

import bpecompress as bpe
from bpecompress._files import locks
from tests import samples
from tests.processes import run_python
from tests.samples import BLOCK, DEFAULT_BLOCK

pytestmark = pytest.mark.usefixtures("here")
needs_posix = pytest.mark.skipif(os.name != "posix", reason="needs fork, signals and limits")
LOG = Path("log.bpe")
OLD = bpe.compress(b"old\n")


def in_a_process(script):
    prelude = f"import os, signal, sys, bpecompress as bpe; LOG = {str(LOG.resolve())!r}\n"
    return run_python(prelude + textwrap.dedent(script))


def content():
    return bpe.decompress(LOG.read_bytes())


def content_before_the_cut(packed):
    parts = []
    with pytest.raises(EOFError), bpe.open(io.BytesIO(packed)) as file:
        while part := file.read1():
            parts.append(part)
    return b"".join(parts)


def append(data):
    with bpe.open(LOG, "ab") as file:
        file.write(data)


def unfinished(lines, level=3):
    """What a killed writer leaves, and the file's size after each flush."""
    sink, ends = io.BytesIO(), []
    with bpe.open(sink, "wb", level=level) as file:
        for line in lines:
            file.write(line)
            file.flush()
            ends.append(sink.tell())
        return sink.getvalue(), ends


@pytest.mark.parametrize("error", [KeyError, KeyboardInterrupt, SystemExit(1)])
@pytest.mark.parametrize("size", [0, 9, DEFAULT_BLOCK + BLOCK])
@pytest.mark.parametrize("mode", ["wb", "wt", "ab", "at"])
def test_after_an_exception_all_that_was_written_is_in_the_file(mode, size, error):
    LOG.write_bytes(OLD)
    with (
        pytest.raises((KeyError, KeyboardInterrupt, SystemExit)),
        bpe.open(LOG, mode, level=1) as file,
    ):
        file.write("x" * size if "t" in mode else b"x" * size)
        raise error
    assert file.closed
    if "a" in mode:
        assert content() == b"old\n" + b"x" * size
    else:
        assert content_before_the_cut(LOG.read_bytes()) == b"x" * size


@pytest.mark.parametrize("action", ["raise", "close and raise", "close"])
@pytest.mark.parametrize("mode", ["wb", "ab"])
@pytest.mark.parametrize("level", [1, 4])
def test_a_signal_handler_at_any_line_loses_nothing(level, mode, action):
    """A trace function stands in for the handler, and runs at each line of ours in turn."""
    # Level 4 flushes the short parts as pieces of an open block.
    parts = [b"flushed\n", b"held\n", bytes(BLOCK if level == 1 else 9), b"last\n"]
    for moment in range(10_000):
        LOG.write_bytes(b"")
        file, accepted, countdown = bpe.open(LOG, mode, level=level), 0, moment

        def trace(frame, event, _, file=file):
            nonlocal countdown
            if event == "line" and "bpecompress" in frame.f_code.co_filename:
                countdown -= 1
                if countdown == -1 and "close" in action:
                    try:
                        file.close()
                    except OSError as error:
                        assert mode == "wb" and "left incomplete" in str(error)
                if countdown == -1 and "raise" in action:
                    raise KeyboardInterrupt
            return trace

        try:
            with file:
                sys.settrace(trace)
                try:
                    for part in parts:
                        accepted += file.write(part)
                        if part is not parts[1]:
                            file.flush()
                finally:
                    sys.settrace(None)
        except (KeyboardInterrupt, ValueError):
            pass
        try:
            saved = content()
        except EOFError:
            assert mode == "wb"
            saved = content_before_the_cut(LOG.read_bytes())
        assert len(saved) >= accepted and b"".join(parts).startswith(saved), moment
        if countdown >= 0:
            break
    assert 50 < moment < 9999


@needs_posix
def test_a_full_disk_leaves_a_log_that_reads_normally():
    LOG.write_bytes(OLD)
    printed = in_a_process("""
        import resource
        file = bpe.open(LOG, "ab")
        file.write(b"flushed\\n"), file.flush()
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))
        for step in lambda: file.write(os.urandom(9000)), file.flush, file.close:
            try:
                step()
            except OSError as error:
                print(error.strerror)
    """)
    assert printed.count("too large") == 2 and content() == b"old\nflushed\n"


@needs_posix
def test_a_log_goes_on_once_the_disk_has_room_again():
    in_a_process("""
        import random, resource
        with bpe.open(LOG, "ab") as file:
            resource.setrlimit(resource.RLIMIT_FSIZE, (5000, -1))
            file.write(random.Random(0).randbytes(9000))
            try:
                file.flush()
            except OSError:
                resource.setrlimit(resource.RLIMIT_FSIZE, (-1, -1))
                file.write(b"more")
    """)
    assert content() == samples.noise(9000) + b"more"


@pytest.mark.parametrize("level", [3, 6])
@pytest.mark.parametrize("before", [b"", OLD], ids=["alone", "after a frame"])
@pytest.mark.parametrize("zeros", [0, 300], ids=["cut", "zeroed"])
def test_appending_goes_on_from_the_last_flush_wherever_the_file_is_torn(before, zeros, level):
    lines = [b"one\n", b"two\n" * 30, b"three\0"]
    packed, ends = unfinished(lines, level)
    for size in range(1, len(packed) + 1):
        LOG.write_bytes(before + packed[:size] + bytes(zeros))
        # A zero that was lost and reads as zero is no loss.
        whole = [end for end in ends if (packed[:size] + bytes(zeros)).startswith(packed[:end])]
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            append(b"new\n")
        assert content() == b"old\n"[: len(before)] + b"".join(lines[: len(whole)]) + b"new\n"
        dropped = size + zeros - max(whole, default=0)
        assert [f" {dropped} bytes" in str(w.message) for w in caught] == [True] * bool(dropped)
        with bpe.open(LOG) as file:
            assert file.seek(-4, io.SEEK_END) == len(content()) - 4


@pytest.mark.parametrize("zeros", [1, 300, 513, 99_999])
@pytest.mark.parametrize("frames", [1, 20])
@pytest.mark.parametrize("rest", [b"", OLD[:3]], ids=["alone", "before a torn header"])
def test_zeros_after_a_whole_frame_are_dropped_with_a_warning(frames, zeros, rest):
    LOG.write_bytes(OLD * frames + bytes(zeros) + rest)
    with pytest.warns(RuntimeWarning, match=f" {zeros + len(rest):,} bytes of zeros.* lost"):
        append(b"new\n")
    assert LOG.read_bytes() == OLD * frames + bpe.compress(b"new\n")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "before",
    [OLD + bytes(1024), OLD.ljust(512, b"\0"), bpe.compress(b"old\n", 3) + bytes(300)],
    ids=["whole records", "to a record", "after version 1"],
)
def test_zeros_that_readers_pass_over_stay(before):
    LOG.write_bytes(before)
    append(b"new\n")
    assert LOG.read_bytes().startswith(before) and content() == b"old\nnew\n"


@pytest.mark.parametrize("rest", [OLD, OLD[:-1]], ids=["whole", "torn"])
def test_zeros_before_another_frame_are_refused_untouched(rest):
    LOG.write_bytes(bad := OLD + bytes(300) + rest)
    with pytest.raises(bpe.CorruptDataError, match="not padding"):
        append(b"new\n")
    assert LOG.read_bytes() == bad


@pytest.mark.filterwarnings("ignore:.*torn")
@pytest.mark.parametrize(("level", "marker_size"), [(3, 9), (6, 2)])
def test_a_torn_end_marker_and_a_file_object_are_mended_too(level, marker_size):
    for missing in range(1, marker_size + 1):
        LOG.write_bytes(bpe.compress(b"old\n", level)[:-missing])
        with open(LOG, "ab") as inner, bpe.open(inner, "ab") as file:
            file.write(b"new\n")
        assert content() == b"old\nnew\n"


@pytest.mark.parametrize("level", [3, 6])
def test_damage_before_the_torn_end_is_refused_untouched(level):
    packed, ends = unfinished([b"one\n", b"two\n", b"three\n" * 9], level)
    torn = OLD + packed[:-1]
    # A lower bit would turn one version into another, under which these frames mean the same.
    damaged = [
        torn[:at] + bytes([torn[at] ^ 4]) + torn[at + 1 :] for at in range(len(OLD) + ends[1])
    ]
    damaged.append(bpe.compress(samples.noise(999))[:99] + OLD)  # Bytes are missing in the middle.
    for bad in damaged:
        LOG.write_bytes(bad)
        with pytest.raises(bpe.BPEError):
            append(b"new\n")
        assert LOG.read_bytes() == bad


@needs_posix
def test_a_killed_writer_gives_up_its_lock():
    script = f"""import bpecompress, os
file = bpecompress.open({str(LOG)!r}, "ab"); file.write(b"a"); file.flush(); os.kill(os.getpid(), 9)
"""
    for _ in range(2):
        assert subprocess.run([sys.executable, "-c", script]).returncode == -9
    append(b"b")
    assert content() == b"aab"


def test_appenders_take_turns():
    script = f"""import bpecompress
for number in range(150):
    with bpecompress.open({str(LOG)!r}, "ab") as file:
        file.write(b"<"), file.flush(), file.write(b">")
"""
    writers = [subprocess.Popen([sys.executable, "-c", script]) for _ in range(3)]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    assert content() == b"<>" * 450


@pytest.mark.parametrize("mode", ["ab", "wb"])
def test_an_appender_never_cuts_in_on_a_writer_that_is_alive(mode, monkeypatch):
    monkeypatch.setattr(locks, "PATIENCE_SECONDS", 0.05)
    with bpe.open(LOG, mode) as file:
        file.write(b"a"), file.flush()
        with pytest.raises(TimeoutError, match="another writer"):
            append(b"b")
        file.write(b"c")
    assert content() == b"ac"


@pytest.mark.parametrize(
    "script",
    [
        "import logging; logging.basicConfig(stream=bpe.open(LOG, 'at', newline=''), "
        "format='%(message)s'); logging.error('line')",
        "import logging; logging.root.kept = file = bpe.open(LOG, 'ab'); file.write(b'line\\n')",
        "import io; text = io.TextIOWrapper(bpe.open(LOG, 'ab'), newline='')\n"
        "text.write('line\\n')",
    ],
    ids=["flushed", "held by a module", "held back by a wrapper"],
)
def test_a_file_left_open_is_finished_at_exit(script):
    for count in 1, 2:
        in_a_process(script)
        assert content() == b"line\n" * count


def test_an_exit_handler_that_runs_after_ours_can_still_write():
    run_python(f"""
        import atexit, logging
        atexit.register(lambda: logging.root.kept.write(b"late"))
        import bpecompress
        logging.root.kept = bpecompress.open({str(LOG.resolve())!r}, "wb")
        logging.root.kept.write(b"early, ")
    """)
    assert content() == b"early, late"


@needs_posix
@pytest.mark.parametrize("status", [0, 1])
@pytest.mark.parametrize("target", ["LOG", "open(LOG, 'ab')"])
def test_a_forked_child_leaves_the_file_alone(target, status):
    printed = in_a_process(f"""
        with bpe.open({target}, "at", level=1, threads=2) as file:
            file.write("a" * 5_000_000)
            if os.fork() == 0:
                try:
                    file.write("child")
                except OSError as error:
                    print(error)
                file.flush()
                sys.exit({status})
            os.wait()
            file.write("b")
    """)
    assert "open it again" in printed and content() == b"a" * 5_000_000 + b"b"


def with_a_handler(moment, handler, work):
    """Run `handler` before the given line of ours. Returns false if `work` has no such line."""

    def trace(frame, event, _):
        nonlocal moment
        if event == "line" and "bpecompress" in frame.f_code.co_filename:
            moment -= 1
            if moment == -1:
                handler()
        return trace

    sys.settrace(trace)
    try:
        work()
    finally:
        sys.settrace(None)
    return moment < 0


@pytest.mark.parametrize("action", ["raise", "close and raise", "close"])
@pytest.mark.parametrize("spooled", [False, True])
def test_a_signal_handler_during_close_loses_nothing(spooled, action):
    def handler():
        if "close" in action:
            file.close()
        if "raise" in action:
            raise KeyboardInterrupt

    for moment in range(10_000):
        with tempfile.SpooledTemporaryFile() if spooled else open(LOG, "w+b") as inner:
            file = bpe.open(inner, "ab", level=1)
            file.write(b"held\n")
            try:
                if not with_a_handler(moment, handler, file.close):
                    break
            except KeyboardInterrupt:
                file.close()
            inner.seek(0)
            assert bpe.decompress(inner.read()) == b"held\n", moment
    assert 50 < moment < 9999


def test_a_line_that_a_signal_handler_logs_is_kept_and_flushed(monkeypatch):
    monkeypatch.setattr(logging, "raiseExceptions", False)

    def log(message):
        handler.handle(logging.makeLogRecord({"msg": message}))

    for moment in range(10_000):
        with bpe.open(sink := io.BytesIO(), "at", level=1, newline="") as file:
            handler = logging.StreamHandler(file)
            if not with_a_handler(moment, lambda: log("signal"), lambda: log("main")):
                break
            assert content_before_the_cut(sink.getvalue()) == b"main\nsignal\n", moment
    assert 50 < moment < 9999


@needs_posix
@pytest.mark.parametrize("replaced", [False, True])
def test_an_appender_that_waited_follows_a_rotation(replaced, monkeypatch):
    waiting, sleep = threading.Event(), locks.time.sleep
    monkeypatch.setattr(locks.time, "sleep", lambda seconds: (waiting.set(), sleep(seconds)))
    with bpe.open(LOG, "ab") as file:
        file.write(b"rotated\n")
        (waiter := threading.Thread(target=append, args=[b"new\n"])).start()
        waiting.wait()
        rotated = LOG.rename("log.1.bpe")
        if replaced:
            LOG.write_bytes(OLD)
    waiter.join()
    assert bpe.decompress(rotated.read_bytes()) == b"rotated\n"
    assert content() == b"old\n" * replaced + b"new\n"


@needs_posix
def test_output_that_the_shell_appends_goes_on_once_the_disk_has_room_again():
    LOG.write_bytes(OLD)
    in_a_process("""
        import random, resource
        with bpe.open(open(os.open(LOG, os.O_WRONLY | os.O_APPEND), "wb", 0), "wb") as file:
            resource.setrlimit(resource.RLIMIT_FSIZE, (5000, -1))
            file.write(random.Random(0).randbytes(9000))
            try:
                file.flush()
            except OSError:
                resource.setrlimit(resource.RLIMIT_FSIZE, (-1, -1))
    """)
    assert content() == b"old\n" + samples.noise(9000)


@pytest.mark.parametrize("first_mode", ["wt", "at"])
@pytest.mark.parametrize("encoding", ["utf-16", "UTF32", "utf_8_sig", "utf-16-be", "utf-8"])
def test_a_text_log_has_one_byte_order_mark_at_most(encoding, first_mode):
    for mode in first_mode, "at":
        with bpe.open(LOG, mode, encoding=encoding, newline="\r\n") as file:
            file.write("é\n")
    assert content() == "é\r\né\r\n".encode(encoding)
    with bpe.open(LOG, "rt", encoding=encoding) as file:
        assert list(file) == ["é\n", "é\n"]


def test_text_that_a_reconfigured_file_holds_back_is_saved():
    with bpe.open(LOG, "wt") as file:
        file.reconfigure(write_through=False)
        file.write("held")
    assert content() == b"held"


@pytest.mark.filterwarnings("ignore::ResourceWarning")
def test_a_file_that_is_collected_in_a_cycle_is_finished_before_its_inner_file_closes():
    cycle = [bpe.open(LOG.open("wb"), "wb")]
    cycle[0].write(b"held")
    cycle.append(cycle)
    del cycle
    gc.collect()
    assert content() == b"held"
