import dataclasses
import random
import subprocess

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bpecompress import explain
from bpecompress.explain.comparison import MAX_SIZE, report
from tests.processes import command

WOODCHUCK = "how much wood would a woodchuck chuck if a woodchuck could chuck wood"
NOISE = random.Random(0).randbytes(4097)


def labels(data, method):
    return [token.label for token in explain.compare(data)[method].tokens]


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.binary(max_size=60) | st.text("abé", max_size=200).map(str.encode))
@example(b"")
@example(b"a" * 511)
@example(bytes(range(256)) * 5)
@example(bytes(range(254)) * 5)
@example(NOISE + NOISE[:40])
def test_each_method_decodes_its_bits_and_counts_them_all(data):
    results = explain.compare(data)
    assert list(results) == ["run-length", "Huffman", "LZ77", "LZW", "pair coding"]
    for result in results.values():
        assert dataclasses.replace(result, tokens=[]).decode() == data
        assert b"".join(token.data for token in result.tokens) == data
        assert set(result.bits) <= {"0", "1"}
        assert result.table_bits + result.data_bits == result.total_bits == len(result.bits)


def test_sizes_worked_out_on_paper():
    results = explain.compare("aaabdaaabac").values()
    assert [(result.table_bits, result.data_bits) for result in results] == [
        (0, 7 * 16),
        (4 * 9 + 3, 7 * 1 + 2 * 2 + 3 + 3),
        (0, 5 * 9 + 2 * 17),
        (0, 8 + 8 * 9),  # a aa b d aa a b a c
        (8, 11 * 8),
    ]


def test_tokens():
    assert labels("a" * 256 + "b", "run-length") == ["255", "1", "1"]
    assert labels("abababab", "LZ77") == ["-", "-", "(2,6)"]
    assert labels("abababa", "LZW") == ["97", "98", "256", "258"]
    assert labels("abababab!", "pair coding") == ["Z", "Z", "Z", "Z", "-"]


def test_lz77_reaches_to_the_edge_of_its_window():
    filler = b"." * 4093
    assert labels(b"abc" + filler + b"abc", "LZ77")[-1] == "(4096,3)"
    assert labels(b"abc." + filler + b"abc", "LZ77")[-3:] == ["-"] * 3


def test_the_sizes_agree_with_a_trace():
    results, traced = explain.compare(WOODCHUCK), explain.trace(WOODCHUCK)
    assert results["pair coding"].total_bits == 8 + 8 * min(traced.sizes)
    assert traced.entropy <= results["Huffman"].data_bits / len(WOODCHUCK) < traced.entropy + 1


def test_too_much_input_is_refused():
    with pytest.raises(ValueError, match="at most 65,536 bytes"):
        explain.compare(bytes(MAX_SIZE + 1))


@pytest.mark.parametrize("data", ["", "\x1b[2J\u202e\x85\u2028" * 9, bytes(3000), NOISE[:999]])
def test_a_report_is_short_and_printable(data):
    text = report(data)
    assert text.replace("\n", "").isprintable()
    assert text.count("\n") < 60


def test_the_command_shows_whole_characters(here):
    (here / "text").write_bytes("你好".encode() * 8)
    arguments = [command("bpe-explain"), "--compare", "--file", "text"]
    printed = subprocess.check_output(arguments, encoding="utf-8")
    assert printed == report("你好" * 8) + "\n"
    assert "你好" in printed and "gzip -9" in printed and "entropy" in printed
