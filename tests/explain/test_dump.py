import pytest

import bpecompress as bpe
from bpecompress.explain.dump import dump
from tests import cases, cases_tables, handmade, tabular


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("open-example", ["4: open", "raw_size 16, payload_size 10", "count 4, length 3"]),
        ("mixed-example", ["3: streams, in their first form", "-- repeat table", "shape_classes"]),
        ("filter-width-does-not-divide", ["in byte planes", "width 2, big-endian, left"]),
        ("short-example", ["kind 0: stored, raw_size 3, payload_size 3", "short_end"]),
        ("skippable-alone", ["128: skippable"]),
        ("streams-mixed-example", ["6: streams", "0: none", "coder 1: mixed codes, coded_size 41"]),
        ("streams-smallest", ["-- part", "coder 0: stored"]),
        ("ans-example", ["2: ANS", "precision 2, state_bits 1", "frequencies", "states", "words"]),
        ("tokens-example", ["7: table codes", "shipped table 1", "in set 0", "symbol  hello"]),
        ("tokens-example", ["2 symbols for 7 bytes", "7  repeat  12 bytes from 7 back"]),
        ("far-example", ["window of 1,048,576 bytes", "8: far copies", "-- sources", "head_check"]),
        ("far-example", ["-- far copies: 1", "after 1 bytes, 4 bytes from 7 back"]),
        ("new-tables-first", ["coder 3: mixed codes with new tables", "-- repeat table"]),
        ("padding-of-whole-records", ["padding", "1,024 bytes"]),
    ],
)
def test_a_dump_explains_each_field(name, shown):
    lines = []
    dump(cases.GOOD[name][0], lines.append)
    assert [text for text in shown if text not in "\n".join(lines)] == []


def test_a_dump_stops_at_the_name_of_a_trained_table():
    (table, codes, raw), lines = cases_tables.GOOD["groups"], []
    with pytest.raises(bpe.WrongTableError):
        dump(table.frame(raw, codes), lines.append)
    assert lines[-1].endswith(f"trained table {table.label[:3].hex()}")


def dump_of_columns(raw, *streams):
    sizes = b"".join(handmade.varint(len(stream)) for stream in streams)
    parts = b"".join(handmade.stored_part(stream) for stream in streams if stream)
    payload = bytes([10, 5, len(streams)]) + sizes + handmade.varint(len(raw)) + parts
    lines = []
    dump(handmade.frame3(handmade.block(raw, payload, handmade.STREAMS)), lines.append)
    assert all(line.isprintable() for line in lines)
    start = next(i for i, line in enumerate(lines) if line.startswith("-- templates"))
    return [line.strip() for line in lines[start : lines.index("-- end marker")]]


def test_a_dump_describes_columns_and_escapes_their_text():
    description = bytes([4, 4, 1, 0])
    description += bytes([2, 1, 2, 1, 0, 2, 3, 0])  # Words, whose key is the template.
    description += bytes([1, 0, 3, 2, 2, 0, 1, 3, 5])  # Numbers, with a bias and a scale.
    description += bytes([1, 0, 3, 1, 2, 3, 2, 0, 0, 1])  # Numbers, whose base is column 2.
    batch = b"\2" + b"\0\1" + b"\2\x1b \2" + b"\1,\3" + b"\1\n\0"
    tokens, text = bytes([1, 1, 8, 8, 2, 2]), b"\x07\n\xe2\x80\xae\n" + b"2#\0.\0\n" + b"1\0\r\n"
    raw = b"\x07\x1b #1,3\r\n" + b"\xe2\x80\xae\x1b #2,5\r\n"
    assert dump_of_columns(raw, description + batch, b"", tokens, text) == [
        "-- templates, in 45 bytes with the description",
        r"0  <column 1> \x1b␣ <column 2> , <column 3> \n",
        "-- columns",
        "0  2 rows in about 0 bytes",
        "1 template: no tokens",
        "1  2 values in about 9 bytes",
        "2 words: narrow tokens in stream 2; guess: the last for the word of column 0 (4 slots)",
        r"\x07  \xe2\x80\xae",
        "2  2 values in about 9 bytes",
        "1 pattern: no tokens",
        r"\x23#.# (trimmed)",
        "numbers: wide tokens in stream 2; guess: the last - 2; scale 5",
        "3  2 values in about 7 bytes",
        "1 pattern: no tokens",
        r"#\r",
        "numbers: narrow tokens in stream 2; guess: the number of column 2",
    ]


@pytest.mark.parametrize("shape", ["commas", "indented json", "access log"])
def test_a_dump_shows_the_columns_that_the_encoder_found(shape):
    lines = []
    dump(bpe.compress(tabular.SHAPES[shape](600), 9), lines.append)
    assert "-- columns" in lines
    assert any(line.endswith("5: columns") for line in lines)
