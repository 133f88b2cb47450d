"""What went into those frozen files of this folder that are compared in full."""

from pathlib import Path

from tests.frozen.origin import BINARY, LINES, TEXT

FOLDER = Path(__file__).parent
MEMBERS = {"songs/bottles.txt": TEXT, "songs/data.bin": BINARY, "songs/empty": b""}
RECORDS = [*LINES, bytes(range(255, 0, -7))]  # The last is best stored.
# Each split pattern cuts this in its own way.
SAMPLE = "The camelCase wall isn't 1234567 (green) bottles.\n\n<user> tell us, ISN'T it? 🦀 é\n  "


def ids_from(tokenizer):
    pair = tokenizer.prepare([SAMPLE], ["green bottles"], allow_special=True)
    return {"text": tokenizer.encode(SAMPLE), **{name: list(pair[name][0]) for name in pair}}
