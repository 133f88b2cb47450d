"""Release 3.0.0 wrote these files with `python -m tests.frozen.version3.origin`.

Never rewrite one. The samples may change, so `contents.json` has the SHA-256 of what each holds.
Nothing is written unless every frame has the features that are listed with it, by the names
that `features.py` gives them.
"""

import hashlib
import io
import json
import random
import struct
import tempfile
from pathlib import Path

import bpecompress as bpe
from bpecompress import archives, tokenizers
from bpecompress.records import Table
from tests import cases_columns, samples, tabular
from tests.frozen.origin import BINARY, LINES, TEXT, VERSES
from tests.frozen.version2.origin import flushed_log
from tests.frozen.version3.features import features_of
from tests.frozen.version3.inputs import FOLDER, MEMBERS, RECORDS, SAMPLE, ids_from

CORPUS = [VERSES, *[SAMPLE.replace("<user>", "")] * 30]  # That token is added later.


def flushed(content):
    with bpe.open(sink := io.BytesIO(), "wb") as file:
        file.write(content)
        file.flush()
        file.write(content[:99])
    return sink.getvalue()


def picture():
    """Pixels of three bytes, in a pattern that recurs at other brightnesses."""
    rng, pixel, pixels = random.Random(1), [0, 0, 0], bytearray()
    strokes = [[[rng.randrange(-9, 9) for _ in pixel] for _ in range(12)] for _ in range(9)]
    for stroke in rng.choices(strokes, k=400):
        for steps in stroke:
            pixel = [(value + step) % 256 for value, step in zip(pixel, steps, strict=True)]
            pixels += bytes(pixel)
    return bytes(pixels)


def two_alphabets():
    words = random.Random(1).choices([b"a", b"bee", b"sea", b"deed"], [200, 9, 3, 1], k=1 << 17)
    half = b" ".join(words)[: 1 << 18]
    return half + half.translate(bytes(range(256))[::-1])


def guessable_table():
    """Each column is best guessed in a way of its own."""
    rng, rows, totals = random.Random(2), [], [10**6 * n for n in range(8)]
    names, height, stop = samples.prose(9000).decode().split()[:600], 1000, 0
    for _ in range(2000):
        city, start = rng.randrange(8), rng.randrange(10**5)
        totals[city] += rng.randrange(3)
        height += rng.randrange(-3, 4)
        stop = (stop + 1) % 23 if rng.randrange(30) else rng.randrange(23)
        by_city = names[city], "ABCDEFGH"[city] * 3, totals[city]
        by_height = height, names[height % 97], height**3 % 10007 + rng.randrange(9)
        span = start, start + rng.randrange(4)
        alone = names[99 + stop], rng.choice(names), 1000 * rng.randrange(9999)
        rows.append([str(cell).encode() for cell in (*by_city, *by_height, *span, *alone)])
    return tabular.joined(rows)


def long_table():
    """Its rows are long, so that few fill more than one piece."""
    notes = samples.prose(300).decode().replace("\n", " ")
    rows = ({"id": row[0], "time": row[1], notes: row[4]} for row in tabular.records(3200))
    return "\n".join(map(json.dumps, rows)).encode()


def handmade_columns():
    """The small valid cases, which have forms and guesses that the encoder does not choose."""
    cases = cases_columns.GOOD.values()
    return b"".join(packed for packed, raw in cases if len(packed) + len(raw) < 4000)


def far_copies():
    first, second = (samples.prose(2000, seed) * 33 for seed in (1, 2))
    first, second = (samples.edited(text, 150)[: 1 << 16] for text in (first, second))
    later = samples.edited(first[:-9000] + second[:-9000], 9000)
    return bpe.compress(first + second + later, block_size=1 << 16)


def archive():
    with tempfile.TemporaryDirectory() as folder:
        for name, content in MEMBERS.items():
            Path(folder, name).parent.mkdir(exist_ok=True)
            Path(folder, name).write_bytes(content)
        archives.create(sink := io.BytesIO(), ["songs"], folder=folder)
    return sink.getvalue()


def short_frames(table):
    numbers = struct.pack("<40q", *random.Random(1).sample(range(10**6), 40))
    yield "empty", bpe.compress(b""), "version 3"
    yield "short-stored", bpe.compress(samples.noise(99)), "short kind 0, short_end"
    yield "short-byte-codes", bpe.compress(numbers), "short kind 1, short_end"
    yield "short-shipped-table", bpe.compress(SAMPLE.encode() * 2), "short kind 7, label 1"
    yield "short-trained-table", bpe.compress(TEXT[:500], table=table), "trained table"
    yield "short-header-goes-on", flushed(samples.prose(9000)), "short kind 6, sync, index"


def coders_and_filters():
    letters = bytes(random.Random(1).choices(b"abcd", [99, 3, 2, 1], k=150_000))
    yield "mixed-codes", bpe.compress(BINARY + samples.prose(9000), 9), "coder MIXED_CODES, shapes"
    yield "ans", bpe.compress(letters), "transform 0, coder ANS, words, check"
    yield "new-tables", bpe.compress(two_alphabets()), "coder NEW_TABLES"
    yield "numbers", bpe.compress(picture()), "transform 1"
    yield "byte-planes", bpe.compress(samples.grid(16_000)), "transform 2"
    yield "x86", bpe.compress(samples.x86_program(16_000)), "transform 3"
    yield "arm", bpe.compress(samples.arm_program(16_000)), "transform 4"


def columns():
    yield (
        "columns-table",
        bpe.compress(tabular.SHAPES["title"](600), 9),
        "coder STORED, templates NARROW, words NARROW, numbers WIDE, pattern 30, pattern 31, bias",
    )
    pairs = tabular.SHAPES["json pairs"](600)
    yield "columns-json", bpe.compress(pairs, 9), "pattern 32, pattern 33"
    log = tabular.access_log(600)
    yield "columns-log", bpe.compress(log, 9), "templates NO_TOKENS, words NO_TOKENS"
    yield "columns-in-pieces", bpe.compress(long_table(), 9), "share_size"
    yield (
        "columns-guesses",
        bpe.compress(guessable_table(), 9),
        "words WIDE, words WORD_IS_KEY, words own WORD_IS_KEY, words NUMBER_IS_KEY, "
        "numbers WORD_IS_KEY, numbers NUMBER_IS_KEY, numbers NUMBER_IS_BASE, "
        "adds_memory 0, adds_memory 1, scale",
    )
    yield (
        "columns-handmade",
        handmade_columns(),
        "templates WIDE, templates own WORD_IS_KEY, numbers NARROW, numbers own WORD_IS_KEY, "
        "numbers own NUMBER_IS_KEY, numbers own NUMBER_IS_BASE",
    )


def other_frames():
    twice = samples.noise(5000) * 5 + samples.walk(20_000) * 2
    yield "long-copies", bpe.compress(twice), "kind 5, section kind 6"
    yield "far-copies", far_copies(), "kind 8, far copies"
    yield "flushed", flushed_log(), "version 3, kind 4"
    yield "parity", bpe.compress(TEXT, parity=10), "version 3, kind 128"
    older = bpe.compress(TEXT, 3) + bpe.compress(BINARY, 3, parity=5)
    yield "all-versions", older + bpe.compress(TEXT), "version 1, version 2, version 3"
    yield "archive.tar", archive(), "version 3, kind 129"


def frames(table):
    listed = *short_frames(table), *coders_and_filters(), *columns(), *other_frames()
    for name, packed, features in listed:
        missing = set(features.split(", ")) - features_of(packed, table.to_bytes())
        assert not missing, f"{name} lacks {missing}"
        yield f"{name}.bpe", packed


def records(name, table):
    stored, packed = table.to_bytes(), list(map(table.compress, RECORDS))
    assert stored[4:6] == bytes([3, name == "checked"]), f"{name} has another version or is_checked"
    assert {record.startswith(b"\xff\xff") for record in packed} == {False, True}
    yield f"{name}.table", stored
    yield f"{name}.packed", "".join(record.hex() + "\n" for record in packed).encode()


def trained(**options):
    return tokenizers.train(CORPUS, vocab_size=360, **options)


def tokenizer_files():
    split = {name: trained(pattern=name) for name in ("gpt4", "llama3", "o200k")}
    split["own-pattern"] = trained(pattern=r"(?i:isn't)|\p{Lu}?\p{Ll}+|\d{1,2}|\s+")
    templated = {
        "template": trained(template="<s> $A </s>"),
        "pair-template": trained(model="wordpiece", template=("[CLS] $A", "[CLS] $A [SEP] $B:1")),
    }
    added = trained(model="unigram").with_tokens(["camelCase wall"])
    added = added.with_tokens(["<user>"], special=True)
    chat = templated["template"].with_tokens(["<user>", "<pad>"], special=True)
    assert all('"Split"' in text_of(each) for each in split.values())
    assert len({tuple(each.tokenize(SAMPLE)) for each in split.values()}) == len(split)
    assert all('"TemplateProcessing"' in text_of(each) for each in templated.values())
    assert {"camelCase wall", "<user>"} <= {*added.tokenize(SAMPLE, allow_special=True)}

    saved = {f"{name}.json": each for name, each in (split | templated).items()}
    saved["with-tokens.json"] = added
    yield from ((name, text_of(each).encode()) for name, each in saved.items())
    with tempfile.TemporaryDirectory() as folder:
        chat.save(folder, eos_token="<user>")
        for name in "tokenizer.json", "tokenizer_config.json":
            yield f"folder/{name}", Path(folder, name).read_bytes()
    for name, each in (saved | {"folder/tokenizer.json": chat}).items():
        yield name.replace(".json", ".ids"), (json.dumps(ids_from(each)) + "\n").encode()


def text_of(tokenizer):
    return tokenizer.__reduce__()[1][0]


def files():
    table, digests = Table.train(LINES), {}
    for name, packed in frames(table):
        digests[name] = hashlib.sha256(bpe.decompress(packed, table=table)).hexdigest()
        yield name, packed
    yield "contents.json", (json.dumps(digests, indent=2) + "\n").encode()
    yield from records("checked", table)
    yield from records("unchecked", Table.train(LINES, check=False))
    yield from tokenizer_files()


if __name__ == "__main__":
    for name, data in list(files()):
        if not (FOLDER / name).exists():
            (FOLDER / name).parent.mkdir(exist_ok=True)
            (FOLDER / name).write_bytes(data)
