"""Threads share the immutable objects. scripts/check-free-threading runs this without the GIL."""

import copy
import sysconfig
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import bpecompress as bpe
from bpecompress import gage, tokenizers
from bpecompress.records import Column, Table
from tests import samples, texts
from tests.processes import run_python

THREADS = 6
PROSE = samples.prose(60_000)
LINES = [PROSE[start : start + 60] for start in range(0, len(PROSE), 60)]
CORPUS = [PROSE.decode(), *texts.SCRIPTS]
RECIPES = {
    "byte-level": {},
    "end-of-word": {"end_of_word": True},
    "wordpiece": {"model": "wordpiece", "lowercase": True},
    "unigram": {"model": "unigram"},
}
IMPORT_EVERYTHING = """
import importlib, importlib.machinery, pathlib, sys
import bpecompress, regex, rich.progress, xxhash
package = pathlib.Path(bpecompress.__file__).parent
suffix = importlib.machinery.EXTENSION_SUFFIXES[0]
extensions = [path.relative_to(package.parent) for path in package.rglob("*" + suffix)]
assert extensions
for path in extensions:
    importlib.import_module(".".join(path.parts).removesuffix(suffix))
assert not sys._is_gil_enabled()
"""


def assert_threads_get(expected, job, *arguments):
    """The threads start together, so that they race to build whatever is built on first use."""
    start = threading.Barrier(THREADS)

    def run(_):
        start.wait()
        return job(*arguments)

    with ThreadPoolExecutor(THREADS) as pool:
        assert all(result == expected for result in pool.map(run, range(THREADS)))


def train(recipe):
    return tokenizers.train(
        CORPUS, vocab_size=1500, special_tokens=["<s>"], progress=False, **RECIPES[recipe]
    )


@pytest.mark.skipif(not sysconfig.get_config_var("Py_GIL_DISABLED"), reason="this build has a GIL")
def test_importing_leaves_the_gil_off():
    run_python(IMPORT_EVERYTHING)


@pytest.mark.parametrize("recipe", RECIPES)
def test_a_shared_tokenizer(recipe):
    inputs = [*texts.SCRIPTS, *(f"{line.decode()}<s>{n}" for n, line in enumerate(LINES[:200]))]

    def use(tokenizer):
        plain = [tokenizer.encode(text) for text in inputs]
        special = tokenizer.encode_batch(inputs, allow_special=["<s>"], threads=2)
        return plain, special, list(map(tokenizer.decode, plain + special)), tokenizer.vocab

    tokenizer = train(recipe)
    expected = use(tokenizer)
    for _ in range(3):
        assert_threads_get(expected, use, copy.copy(tokenizer))  # A copy's caches are empty.


@pytest.mark.parametrize("recipe", RECIPES)
def test_training_side_by_side(recipe):
    assert_threads_get(train(recipe).vocab, lambda: train(recipe).vocab)


def test_a_shared_table():
    def use(table):
        packed = list(map(table.compress, LINES[:20]))
        return packed, list(map(table.decompress, packed))

    table = Table.train(LINES)
    packed, _ = use(table)
    for _ in range(100):  # A table prepares to compress once, so each copy is one race.
        assert_threads_get((packed, LINES[:20]), use, copy.copy(table))


@pytest.mark.parametrize(
    "records", [LINES, [line.decode() for line in LINES]], ids=["bytes", "str"]
)
def test_a_shared_column(records):
    def use(column):
        return list(column), column[::-1], [column[number] for number in range(len(column))]

    assert_threads_get((records, records[::-1], records), use, Column(records))


@pytest.mark.parametrize("level", samples.LEVELS)
def test_compressing_side_by_side(level):
    packed = bpe.compress(PROSE, level)
    assert_threads_get(
        (packed, PROSE), lambda: (bpe.compress(PROSE, level), bpe.decompress(packed))
    )


def test_the_1994_format_side_by_side():
    packed = gage.compress(PROSE)
    assert_threads_get((packed, PROSE), lambda: (gage.compress(PROSE), gage.decompress(packed)))
