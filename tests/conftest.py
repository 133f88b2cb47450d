import _thread
import os
import signal
import threading
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("quick")

# `pytest &` starts with SIGINT ignored. Child processes would inherit that, and a test that stops
# one with Ctrl-C would wait for ever.
if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)

# These need GNU grep, bash, FIFOs or owners, which Windows lacks.
POSIX_ONLY = ["archives", "cli/test_grep.py", "cli/test_tar.py", "test_docs.py"]
collect_ignore = [] if os.name == "posix" else POSIX_ONLY


@pytest.fixture
def corpora():
    if "BPECOMPRESS_CORPORA" not in os.environ:
        pytest.skip("BPECOMPRESS_CORPORA does not name the folder of public corpora")
    return Path(os.environ["BPECOMPRESS_CORPORA"])


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty working directory."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def started_threads(monkeypatch):
    """The threads that pools start. They use `_thread`, so `threading` would not count them."""
    threads = []

    def start(function, args):
        threads.append(threading.Thread(target=function, args=args, daemon=True))
        threads[-1].start()
        return threads[-1].ident

    monkeypatch.setattr(_thread, "start_new_thread", start)
    return threads


OPTIONAL = {"hub": "download published tokenizers", "slow": "take gigabytes or many minutes"}


def pytest_addoption(parser):
    for name, what in OPTIONAL.items():
        parser.addoption(f"--{name}", action="store_true", help=f"also run the tests that {what}")


def pytest_runtest_setup(item):
    for name in OPTIONAL:
        if item.get_closest_marker(name) and not item.config.getoption(name):
            pytest.skip(f"runs only with --{name}")
    if item.get_closest_marker("memory") and not Path("/proc/self/status").exists():
        pytest.skip("needs Linux's /proc")
