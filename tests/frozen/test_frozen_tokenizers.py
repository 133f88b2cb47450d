import json

import pytest

from bpecompress.tokenizers import Tokenizer
from tests.frozen.origin import FOLDER
from tests.frozen.origin_tokenizers import NAMES, SAMPLE


@pytest.mark.parametrize("name", NAMES)
def test_the_ids_stay(name):
    ids = json.loads((FOLDER / f"{name}.ids").read_text())
    assert Tokenizer.from_file(FOLDER / f"{name}.json").encode(SAMPLE) == ids
