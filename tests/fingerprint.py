"""Prints a hash of what each kernel makes, to compare builds and CPUs."""

import hashlib
import pickle

import bpecompress as bpe
from bpecompress import gage, records, tokenizers
from tests import samples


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

text = samples.prose(99_999).decode() + "é漢字 " * 99
for model in "bpe", "wordpiece", "unigram":
    tokenizer = tokenizers.train([text], model, 1000)
    show(model, pickle.dumps((tokenizer, tokenizer.encode(text)), 4))
