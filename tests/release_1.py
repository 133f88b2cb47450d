"""Runs `tokenizers` 1.x in a process of its own, since the tests import an earlier release."""

import json
import os
import subprocess
import sys

import pytest

_VARIABLE = "BPECOMPRESS_TOKENIZERS_1"
_PROGRAM = """
import json, sys, tokenizers
assert tokenizers.__version__.startswith("1."), tokenizers.__version__
document, texts = json.load(sys.stdin)
tokenizer = tokenizers.Tokenizer.from_str(document)
compiled = tokenizer.compile()
ids = [list(compiled.encode(text, padding=None, truncation=None).ids) for text in texts]
json.dump([tokenizer.to_str(), ids], sys.stdout)
"""


def save_and_encode(document, texts):
    """The tokenizer as that release saves it, and its ids for each text."""
    if _VARIABLE not in os.environ:
        pytest.skip(f"{_VARIABLE} does not name a folder with tokenizers 1.x")
    output = subprocess.check_output(
        [sys.executable, "-c", _PROGRAM],
        input=json.dumps([document, texts]).encode(),
        env=os.environ | {"PYTHONPATH": os.environ[_VARIABLE]},
    )
    return json.loads(output)
