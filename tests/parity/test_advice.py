"""A failed read, `bpe -t` and `bpe --repair` agree on what can be repaired."""

import io
import json
import tracemalloc
from pathlib import Path

import pytest

import bpecompress as bpe
from tests import samples
from tests.damage import flipped, repaired
from tests.files.test_logs import unfinished
from tests.processes import run

pytestmark = pytest.mark.usefixtures("here")

PATH = Path("a.bpe")
PROMISE = "its parity can repair this"
TEXT = samples.noise(700)
PROTECTED = bpe.compress(TEXT, parity=10)
PLAIN = bpe.compress(b"tuesday\n" * 99)
LINES = [b"one\n", b"two\n" * 30, b"three\n"]
FILES = {
    "an append without parity": PROTECTED + PLAIN + PROTECTED,
    "nested, with parity": bpe.compress(PROTECTED + samples.noise(900, 1), 3, parity=10),
    "nested, without parity": bpe.compress(PROTECTED + samples.noise(900, 1), 3),
    "a killed appender": PROTECTED + unfinished(LINES, 6)[0],
    "damage that parity does not cover": PROTECTED + flipped(PLAIN, len(PLAIN) // 2),
}


def read_error(data):
    try:
        bpe.decompress(data)
    except bpe.BPEError as error:
        return str(error)
    return None


@pytest.mark.parametrize("name", FILES)
def test_a_read_promises_a_repair_just_if_parity_gives_one(name):
    packed = FILES[name]
    for place in range(0, len(packed), 3):
        data = flipped(packed, place, place % 8)
        if error := read_error(data):
            result = repaired(data)
            assert result is not None or PROMISE not in error, place
            if result is not None and result[place : place + 1] == packed[place : place + 1]:
                # A read that meets the unfinished end first says nothing about parity.
                assert PROMISE in error or "cut short" in error, place


@pytest.mark.parametrize(
    ("data", "said"),
    [
        (PROTECTED[1:], "more than its parity can repair"),
        (PLAIN + PROTECTED[:99] + PROTECTED[100:], "more than its parity can repair"),
        (PROTECTED[:99] + b"?" + PROTECTED[99:], "more than its parity can repair"),
        (PROTECTED + flipped(PLAIN, 9) + PROTECTED, "no parity was found"),
        (flipped(FILES["nested, without parity"], 99), "no parity was found"),
        (
            flipped(PROTECTED, 99) + flipped(PLAIN, len(PLAIN) // 2),
            "also damage at offset",
        ),
        (PROTECTED + b"?" * 21, "no parity was found"),
        (PROTECTED + flipped(PLAIN, 0), "no parity was found"),
        (PROTECTED + unfinished(LINES, 6)[0] + bytes(99), "runs on as zeros"),
        (bpe.compress(samples.noise(400_000), 1)[:300_000], "cut short"),
    ],
    ids=range(10),
)
def test_a_refusal_names_the_true_obstacle(data, said):
    PATH.write_bytes(data)
    assert said in run("bpe", "--repair", PATH, status=1).stderr and PATH.read_bytes() == data
    [report] = json.loads(run("bpe", "-t", "--json", PATH, status=1).stdout)
    assert report["repairable"] is False
    for error in report["error"], read_error(data):
        assert PROMISE not in error and ("more than" in error) == ("more than" in said)


@pytest.mark.parametrize("level", [3, 6])
def test_repair_keeps_every_flushed_line_wherever_an_append_stopped(level):
    append, ends = unfinished(LINES, level)
    for size in range(1, len(append) + 1):
        result = repaired(flipped(PROTECTED, 99) + append[:size])
        assert result.startswith(PROTECTED)
        assert bpe.decompress(result) == TEXT + b"".join(LINES[: sum(e <= size for e in ends)])


def test_repair_keeps_the_whole_pieces_of_a_torn_block():
    data = PROTECTED + bpe.compress(samples.prose(400_000))[:-999]
    bpe.recover(io.BytesIO(data), out := io.BytesIO())
    saved = out.getvalue().rstrip(b"\0")
    assert bpe.decompress(repaired(data)) == saved and len(saved) > 200_000


@pytest.mark.parametrize("stray", [b"\n", b"\0", b"\0\0?", b"\x89B", b"?" * 14])
@pytest.mark.parametrize("packed", [PROTECTED, PLAIN], ids=["parity", "none"])
def test_repair_drops_a_few_stray_bytes(packed, stray):
    assert repaired(packed + stray) == packed
    assert repaired(packed + bytes(512) + b"?") == packed + bytes(512)


def test_the_commands_agree_on_an_unfinished_log_and_say_what_is_dropped():
    PATH.write_bytes(unfinished(LINES, 6)[0][:-2])
    [report] = json.loads(run("bpe", "-t", "--json", PATH, status=1).stdout)
    assert report["repairable"] and "parity" not in report["error"]
    said = run("bpe", "--repair", "-q", PATH).stderr
    assert "torn bytes" in said and "cut short" in said
    assert bpe.decompress(PATH.read_bytes()) == b"".join(LINES[:2])


def test_a_cut_is_reported_though_parity_rebuilds_its_frame():
    cut = PROTECTED + PROTECTED[:-7]
    report = bpe.recover(io.BytesIO(cut), out := io.BytesIO())
    assert (report.lost, out.getvalue()) == ([(1400, 1400)], TEXT * 2)
    said = run("bpe", "--recover", input=cut, status=1).stderr
    assert "cut" in said and "unknown length" in said and "restored all" not in said


@pytest.mark.parametrize(
    "filler",
    [
        lambda: bpe.compress(samples.noise(1 << 20), 1) * 70,
        lambda: bpe.compress(b"a line\n", parity=3) * 30_000,
        lambda: bpe.compress(bytes(16 << 20), 4) * 20,
    ],
    ids=["much input", "many frames", "much content"],
)
def test_a_large_file_gets_advice_on_the_damage_that_the_read_met(filler):
    filler = filler()
    nested = FILES["nested, with parity"], FILES["nested, without parity"]
    for hurt, said in [
        (flipped(nested[0], 99), PROMISE),
        (flipped(nested[1], 99), None),
        (PROTECTED + flipped(PLAIN, 9), None),
        (PROTECTED[:50] + bytes(600) + PROTECTED[650:], "more than its parity can repair"),
    ]:
        with pytest.raises(bpe.CorruptDataError) as caught:
            bpe.open(io.BytesIO(hurt + filler)).read(9999)
        assert said in str(caught.value) if said else "parity" not in str(caught.value)


def test_advice_needs_little_memory():
    source = io.BytesIO(flipped(PROTECTED, 99) + bpe.compress(b"a line\n", parity=3) * 200_000)
    tracemalloc.start()
    with pytest.raises(bpe.CorruptDataError, match=PROMISE):
        bpe.open(source).read(1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 16 << 20
