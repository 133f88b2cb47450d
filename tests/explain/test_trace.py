import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import bpecompress as bpe
from bpecompress import explain
from tests import cases, strategies

TEXTBOOK = b"aaabdaaabac"


def test_the_textbook_example():
    traced = explain.trace(TEXTBOOK)
    assert [step.rule for step in traced.steps] == ["Z = aa", "Y = ab", "X = ZY"]
    assert (traced.encoded, traced.sizes, traced.best_step) == ("XdXac", [11, 12, 13, 14], 0)
    first, second, third = traced.steps
    assert (first.count, first.matches, first.tied) == (2, [0, 5], ["aa", "ab"])
    assert "smaller right symbol" in first.reason
    assert "literals come before codes" in second.reason
    assert third.expansion == "aaab"
    assert traced.stop_reason == "no pair occurs twice"
    assert traced.entropy == pytest.approx(1.491, abs=0.001)
    assert traced.to_bpe() == cases.TEXTBOOK


def test_labels_avoid_the_text_and_go_on_with_numbers():
    text = "ABCDEFGHIJKLMNOPQRSTUVWXZ {1} abcabc"
    traced = explain.trace(text)
    assert list(traced.rules) == ["Y", "{1}"]
    assert traced.encoded.endswith(r"Z \x7b1} {1}{1}")


def test_it_stops_when_no_byte_value_is_free():
    traced = explain.trace(bytes(range(255)) + b"abcabc")
    assert len(traced.steps) == 1 and "no unused byte value" in traced.stop_reason


awkward = st.lists(st.sampled_from([*"ab,={}1\\nxZ ␣é\x1b", "{1}", "ABCDEFGHIJKLMNOPQRSTUVWXY"]))


@given(
    st.one_of(
        strategies.any_data.map(lambda d: d[:300]), awkward.map(lambda s: "".join(s).encode() * 2)
    )
)
def test_a_trace_can_be_saved_decoded_and_replayed(data):
    traced = explain.trace(data)
    assert bpe.decompress(traced.to_bpe()) == data
    assert explain.decode(traced.encoded, traced.rules) == data
    replayed = explain.trace(data, pairs=",".join(traced.rules.values()))
    assert replayed.steps == traced.steps
    assert json.loads(json.dumps(traced.to_dict()))["encoded"].isprintable()


def test_stopping_early():
    assert explain.trace(TEXTBOOK, merges=1).encoded == "ZabdZabac"
    assert explain.trace(TEXTBOOK, merges=0).steps == []


def test_marking_a_students_choices():
    traced = explain.trace(TEXTBOOK, pairs=["ab", "ac", "aa"])
    assert [step.is_most_frequent for step in traced.steps] == [True, False, True]
    assert (traced.total_size, traced.greedy_sizes) == (15, [11, 12, 13, 14])
    assert "stops before step 4" in str(explain.trace(TEXTBOOK, pairs="aa,ab,ZY,Xd").summary)
    assert "step 2" in traced.summary[-2] and "greedy total is 14" in traced.summary[-1]


@pytest.mark.parametrize(
    "rules", ["Z=aa,Y=ab,X=ZY", "X=ZY,Z=aa,Y=ab", {"Z": "aa", "Y": "ab", "X": "ZY"}]
)
def test_decoding(rules):
    assert explain.decode("XdXac", rules) == TEXTBOOK


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: explain.trace(bytes(4097)), "4,096 bytes; use an excerpt"),
        (lambda: explain.trace(TEXTBOOK, merges=-1), "at least 0"),
        (lambda: explain.trace(TEXTBOOK, pairs="aa,Yb"), "Yb does not occur at step 2"),
        (lambda: explain.trace(TEXTBOOK, pairs="aa,aab"), "item 2"),
        (lambda: explain.decode("Z", "Z=aY,Y=Zb"), "circle"),
        (lambda: explain.decode("Z", "Z=aa,Z=ab"), "two rules"),
        (lambda: explain.decode("Z", "Z = aa"), "a space is a symbol"),
        (lambda: explain.decode("Z", "Z:aa"), "not like Z=ab"),
        (lambda: explain.decode("{7}", ""), "no rule defines"),
        (
            lambda: explain.decode("{0}", {f"{{{n}}}": f"{{{n + 1}}}" * 2 for n in range(99)}),
            "more than 4,096",
        ),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_one_byte_is_singular():
    assert explain.trace("a").summary[1].startswith("1 byte became")


def test_characters_are_counted_as_symbols():
    traced = explain.trace("你好吗你好吗\u202e", characters=True)
    assert traced.rules == {"Z": "你好", "Y": "Z吗"}
    assert (traced.encoded, traced.sizes) == (r"YY\u202e", [7, 8, 9])
    assert "U+4F60 is below U+597D" in traced.steps[0].reason
    with pytest.raises(ValueError, match="not characters"):
        traced.to_bpe()
    with pytest.raises(ValueError, match="UTF-8, and the byte at offset 3"):
        explain.trace(b"caf\xe9", characters=True)


def test_characters_never_run_out_of_codes():
    text = "".join(map(chr, range(0x4E00, 0x4E00 + 300))) * 2
    traced = explain.trace(text, characters=True)
    assert len(traced.steps) == 299
    assert explain.decode(traced.encoded, traced.rules, characters=True) == text.encode()


@given(st.one_of(st.text(max_size=30), awkward.map("".join)))
def test_a_trace_of_characters_can_be_decoded_and_replayed(text):
    traced = explain.trace(text * 2, characters=True)
    assert explain.decode(traced.encoded, traced.rules, characters=True) == text.encode() * 2
    pairs = ",".join(traced.rules.values())
    assert explain.trace(text * 2, pairs=pairs, characters=True).steps == traced.steps


@given(st.lists(st.sampled_from(["a", "b", "é", "aaa", "abab"]), max_size=60), st.booleans())
def test_a_summary_makes_the_merges_of_a_trace(parts, characters):
    data = "".join(parts).encode()
    summary = explain.summarize(data, characters=characters)
    traced = explain.trace(data, characters=characters)
    assert [(rule.pair, rule.count, rule.expansion) for rule in summary.rules] == [
        (step.pair, step.count, step.expansion) for step in traced.steps
    ]
    assert (summary.sizes, summary.stop_reason) == (traced.sizes, traced.stop_reason)
    assert summary.file_sizes == {level: len(bpe.compress(data, level)) for level in (3, 6)}
