"""Where the frozen files came from. Release 1.0.0 wrote them with `python -m tests.frozen.origin`.

Never rewrite one: every later release must read these very bytes. A new format adds new files.
"""

import io
from pathlib import Path

import bpecompress as bpe
from bpecompress import gage, tokenizers
from bpecompress.records import Column, Table

FOLDER = Path(__file__).parent
VERSES = "".join(
    f"{n} green bottle{'s' * (n != 1)} on the wall; {n * n % 97} fell — {n * 7919 % 1009} left\n"
    for n in range(300)
)
TEXT = VERSES.encode()
LINES = [*TEXT.splitlines()[:70], b"", bytes(range(256)), bytes(600)]
BINARY = bytes(range(256)) + TEXT[:3000] + bytes(5000)


def several_blocks_and_frames():
    sink = io.BytesIO()
    with bpe.open(sink, "wb", level=9) as file:
        for part in TEXT, bytes(range(256)), b"ab" * 30:
            file.write(part)
            file.flush()
    return sink.getvalue() + bytes(3) + bpe.compress(b"") + bpe.compress(b"end")


# name: (content, how it was written)
FRAMES = {
    "empty.bpe": (b"", lambda: bpe.compress(b"")),
    "stored.bpe": (bytes(range(256)), lambda: bpe.compress(bytes(range(256)))),
    "byte-codes.bpe": (TEXT, lambda: bpe.compress(TEXT, 3)),
    "escapes.bpe": (BINARY, lambda: bpe.compress(BINARY, 3)),
    "wide-codes.bpe": (TEXT + BINARY, lambda: bpe.compress(TEXT + BINARY, 9)),
    "several.bpe": (TEXT + bytes(range(256)) + b"ab" * 30 + b"end", several_blocks_and_frames),
}
TOKENIZERS = {
    "bpe": {},
    "classic": {"end_of_word": True},
    "wordpiece": {"model": "wordpiece"},
    "unigram": {"model": "unigram"},
}


def files():
    yield from ((name, write()) for name, (_, write) in FRAMES.items())
    yield "text.gage", gage.compress(TEXT)
    yield "lines.table", (table := Table.train(LINES)).to_bytes()
    yield "lines.packed", "".join(table.compress(line).hex() + "\n" for line in LINES).encode()
    yield "bytes.column", Column(LINES).__reduce__()[1][0]
    yield "text.column", Column(VERSES.splitlines()).__reduce__()[1][0]
    for name, options in TOKENIZERS.items():
        tokenizer = tokenizers.train([VERSES], vocab_size=320, **options)
        yield f"{name}.json", tokenizer.__reduce__()[1][0].encode()
        yield f"{name}.ids", " ".join(map(str, tokenizer.encode(VERSES[:200]))).encode()


if __name__ == "__main__":
    for name, data in files():
        if not (FOLDER / name).exists():
            (FOLDER / name).write_bytes(data)
