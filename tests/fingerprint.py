"""Prints a hash of what each kernel makes, to compare builds and CPUs."""

import hashlib
import pickle
import random

import bpecompress as bpe
from bpecompress import gage, records, tokenizers
from bpecompress._core.parity.field import combine
from bpecompress._core.transforms.filter import run_filter
from tests import cases_v3, samples, tabular, texts


def show(name, data):
    print(name, hashlib.sha256(data).hexdigest())


for kind, make in samples.KINDS.items():
    for data in make(333), make(99_999):
        for level in samples.LEVELS:
            show(f"{kind} {len(data)} level {level}", packed := bpe.compress(data, level))
            assert bpe.decompress(packed) == data
        show(f"{kind} {len(data)} gage", packed := gage.compress(data))
        assert gage.decompress(packed) == data
        lines = data.splitlines()
        table, column = records.Table.train(lines, check=False), records.Column(lines)
        show(f"{kind} {len(data)} records", pickle.dumps((table, column), 4))
        assert [table.decompress(table.compress(line)) for line in lines] == list(column) == lines
        table = records.Table.train(lines)
        show(f"{kind} {len(data)} checked", b"".join(checked := list(map(table.compress, lines))))
        assert list(map(table.decompress, checked)) == lines

# Short text gets table codes, by each parser and under each kind of table.
lines = samples.web_log(30_000).splitlines(keepends=True)
trained = records.Table.train(lines)
for data, table in ("\n".join(texts.SCRIPTS).encode(), None), (b"".join(lines[:20]), trained):
    for level in range(4, 10):
        show(f"table codes {len(data)} {level}", packed := bpe.compress(data, level, table=table))
        assert packed[4] >> 5 == 0b111  # A short header of kind 7.
        assert bpe.decompress(packed, table=table) == data

for shape in "ragged rows", "indented json", "json pairs", "access log":
    data = tabular.SHAPES[shape](2000)
    for level in 6, 9:
        show(f"{shape} level {level}", packed := bpe.compress(data, level))
        assert bpe.decompress(packed) == data

# Far copies are found by their marks, and a stream whose content changes gets new tables.
for make in samples.prose, samples.x86_program:
    data = make(99_999) + samples.edited(make(99_999))
    show(f"far {make.__name__}", packed := bpe.compress(data, 6, block_size=1 << 16))
    assert bpe.decompress(packed) == data
show("new tables", packed := bpe.compress(data := samples.changing_text(), 6))
assert bpe.decompress(packed) == data

# The samples above need not choose a filter, so these are named: x86 code, and then numbers of each
# width and byte order with differences to the left, above, and both, in short rows and long ones.
code = bytes(random.Random(0).choices(b"\xe8\x8b\x8d\x05\0\xff\x90", k=9999))
descriptions = [b"\3"] + [
    bytes([2, 3 * width, row, *[width - 1 | flags] * 3])
    for width in (1, 2, 4, 8)
    for flags, row in ((0x10, 1), (0x18, 1), (0x20, 70), (0x30, 2), (0x38, 70))
]
for description in descriptions:
    show(f"filter {description.hex()}", filtered := run_filter(description, code, 4096))
    assert run_filter(description, filtered, 4096, undo=True) == code
# Nor need they reach the twins of ANS, which take 16 or 32 states.
for states in 16, 32:
    for name in f"ans-{states}-states", f"ans-many-words-in-{states}-states":
        packed, content = cases_v3.GOOD[name]
        show(name, decoded := bpe.decompress(packed))
        assert decoded == content
show("parity", b"".join(combine(samples.noise(256 * 99), 99, [bytes(range(256))])))

text = samples.prose(99_999).decode() + "é漢字 " * 99
for model in "bpe", "wordpiece", "unigram":
    tokenizer = tokenizers.train([text], model, 1000)
    show(model, pickle.dumps((tokenizer, tokenizer.encode(text)), 4))
