"""What 3% of parity promises on a file of 10 MB, and `--repair` killed at any moment."""

import os
import random
import subprocess
import time
from pathlib import Path

import pytest

import bpecompress as bpe
from tests import damage, samples
from tests.processes import command

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("here")]


# The prose compresses to a file that is too small for 3% to be sure of six sectors.
CASES = [("noise", kind) for kind in damage.KINDS]
CASES += [("prose", kind) for kind in damage.KINDS if kind is not damage.six_sectors]


@pytest.mark.parametrize(("content", "kind"), CASES)
def test_1000_of_1000_trials_are_repaired(content, kind):
    """With noise the file has 10 MB, and with prose its content has."""
    rng = random.Random(14)
    packed = bpe.compress(
        {"noise": rng.randbytes, "prose": samples.prose}[content](10**7), parity=3
    )
    trials = 1 if kind is damage.cut_sector else 1000  # That one draws no random number.
    outcomes = (damage.repaired(damage.damaged(packed, kind, rng)) for _ in range(trials))
    assert sum(outcome == packed for outcome in outcomes) == trials


def test_a_kill_leaves_the_damaged_file_or_the_repaired_one():
    rng = random.Random(14)
    packed = bpe.compress(rng.randbytes(10**7), parity=3)
    hurt = damage.damaged(packed, damage.burst, rng)

    def run_for(seconds):
        for name in os.listdir():
            os.unlink(name)
        Path("a.bpe").write_bytes(hurt)
        start = time.monotonic()
        with subprocess.Popen([command("bpe"), "-q", "--repair", "a.bpe"]) as child:
            try:
                child.wait(seconds)
            except subprocess.TimeoutExpired:
                child.kill()
        return [hurt, packed].index(Path("a.bpe").read_bytes()), time.monotonic() - start

    whole = run_for(60)[1]
    assert {run_for(1.5 * whole * moment / 150)[0] for moment in range(150)} == {0, 1}
