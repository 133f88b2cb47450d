import os
from contextlib import contextmanager

import pytest

from tests.trees import make_tree


@pytest.fixture(autouse=True)
def usual_umask(here):
    old = os.umask(0o022)
    yield
    os.umask(old)


@pytest.fixture
def tree(usual_umask):
    make_tree()


@pytest.fixture
def unprivileged(here):
    """Within it, permissions bind. Only relative paths lead into the working directory."""

    @contextmanager
    def switch():
        if user := 0 if os.geteuid() else 54321:
            here.chmod(0o777)
            os.seteuid(user)
        try:
            yield
        finally:
            if user:
                os.seteuid(0)

    return switch
