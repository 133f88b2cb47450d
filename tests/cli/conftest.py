from functools import partial

import pytest

from tests import samples
from tests.processes import run


@pytest.fixture
def bpe(here):
    """Runs the command in a folder that holds the text file `a`."""
    (here / "a").write_bytes(samples.prose(5000))
    return partial(run, "bpe")
