import pytest

from tests import samples
from tests.core import sizes

# A table that lagged far behind a gain would let a later loss through.
MOST_UNRECORDED_GAIN = 0.02


@pytest.mark.parametrize("name", sizes.SAMPLES)
def test_no_level_has_become_worse(name):
    rows = zip(samples.LEVELS, sizes.recorded()[name], sizes.measure(name), strict=True)
    changes = [
        f"level {level} went from {before} to {now} bytes"
        for level, before, now in rows
        if not before * (1 - MOST_UNRECORDED_GAIN) <= now <= before
    ]
    assert not changes, f"{', '.join(changes)}. If that is meant, run `python -m tests.core.sizes`"
