"""Where the later tokenizer files came from: `python -m tests.frozen.origin_tokenizers`.

Never rewrite one. `tokenizers` 1.0.1 saved those in format 2.0, and gave all of the ids.
"""

import json

from bpecompress import tokenizers
from tests import release_1
from tests.frozen.origin import FOLDER, TOKENIZERS, VERSES

SAMPLE = VERSES[:200] + " \u3000\xa0 é\t\n\n  🦀 "
NAMES = ["unigram-normalized", *(f"format-2-{name}" for name in TOKENIZERS)]


def files():
    for name, options in TOKENIZERS.items():
        ours = tokenizers.train([VERSES], vocab_size=320, **options).__reduce__()[1][0]
        theirs, [ids] = release_1.save_and_encode(ours, [SAMPLE])
        yield f"format-2-{name}", theirs, ids
        if name == "unigram":
            yield "unigram-normalized", ours, ids


if __name__ == "__main__":
    for name, document, ids in files():
        if not (FOLDER / f"{name}.json").exists():
            (FOLDER / f"{name}.json").write_text(document, "utf-8")
            (FOLDER / f"{name}.ids").write_text(json.dumps(ids))
