import math
import os
from functools import partial
from pathlib import Path

import pytest

import bpecompress as bpe
from tests import samples
from tests.platforms import needs_posix
from tests.processes import run

command = partial(run, "bpe-tokenizer")
NEWLINE = os.linesep.encode()


@pytest.fixture(autouse=True)
def trained(here):
    Path("corpus").write_bytes(samples.prose(9000))
    command("train", "corpus", "-o", "t.json", "--vocab-size", "400", "--special", "<s>")


def test_there_and_back():
    text = "\ufeffé <s>\r\n\x1b[2J".encode()
    for flags, expected in (["--exact"], text), ([], text[3:].replace(b"\r", b"")):
        ids = command("encode", "t.json", *flags, input=text).stdout
        assert command("decode", "t.json", input=ids).stdout == expected
    assert (
        command("encode", "t.json", "<s>", "--allow-special", "--tokens").stdout
        == b"0\t<s>" + NEWLINE
    )


@needs_posix("a pseudo-terminal")
def test_a_terminal_gets_no_escape_codes():
    ids = command("encode", "t.json", "\x1b[2J").stdout
    screen, terminal = os.openpty()
    command("decode", "t.json", input=ids, stdout=terminal)
    assert os.read(screen, 99) == b"\\x1b[2J\r\n"
    os.close(screen), os.close(terminal)


@needs_posix("a pseudo-terminal")
def test_one_ctrl_d_ends_typed_text():
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"rain\n\x04")
    typed = command("encode", "t.json", stdin=terminal).stdout
    assert typed == command("encode", "t.json", "rain\n").stdout
    os.close(keyboard), os.close(terminal)


def test_a_compressed_corpus_and_a_folder():
    Path("model").mkdir()
    packed = bpe.compress(Path("corpus").read_bytes())
    options = "--vocab-size", "400", "--special", "<s>"
    command("train", "-o", "model/tokenizer.json", *options, input=packed)
    assert Path("model/tokenizer.json").read_bytes() == Path("t.json").read_bytes()
    assert command("encode", "model", "<s>", "--allow-special").stdout == b"0" + NEWLINE


def test_a_corpus_may_spell_the_name_of_a_file():
    assert b"-> corpus" in command("train", "--trace", input=b"corpus").stdout


def test_compare():
    command("train", "corpus", "-o", "w.json", "--model", "wordpiece")
    tokens = len(command("encode", "t.json", "[bold]the end").stdout.split())
    shown = command("compare", "t.json", "w.json", "--text", "[bold]the end").stdout.decode()
    assert f"{13 * 8 / (tokens * math.log2(400)):.2f}" in shown and "[UNK]" in shown


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train corpus -o t.json", "use -f"),
        ("train corpus -fo corpus", "also an input"),
        ("train - -o u.json", "standard input: not UTF-8: invalid start byte at byte 1"),
        ("train corpus -o no/u.json", ": no: "),
        ("encode corpus a", "not a valid tokenizer.json"),
        ("encode no.json a", "no.json: No such file"),
        ("decode t.json 1 x", "'x' is not an id"),
        ("decode t.json 400", "id 400"),
    ],
)
def test_failures_take_one_line(arguments, message):
    [line] = command(*arguments.split(), input=b"a\xff", status=1).stderr.splitlines()
    assert message in line


def test_options_may_come_first_and_ids_may_be_one_long_json_list():
    ids = command("encode", "t.json", "--no-template", "the rain").stdout.split()
    assert command("decode", "t.json", "--keep-special", *ids).stdout == b"the rain"
    for padding in b"[", b"[ ", b"[  ":
        listed = padding + b",".join([b"101"] * 300_000) + b"]"
        assert command("decode", "t.json", input=listed).stdout == b"d" * 300_000


def test_training_takes_no_dash_for_a_file_name():
    assert "standard output" in command("train", "corpus", "-o", "-", status=1).stderr
    assert not Path("-").exists()
