import json
import os
from functools import partial
from pathlib import Path

import pytest

import bpecompress
from tests import samples
from tests.processes import run, run_python

explain = partial(run, "bpe-explain")
pytestmark = pytest.mark.usefixtures("here")


def test_start_up_loads_no_page():
    loaded = run_python("import sys, bpecompress.cli.explain; print(*sys.modules)").split()
    assert not {"bpecompress.explain.document", "xml", "http"} & set(loaded)


def test_json():
    assert json.loads(explain("aaabdaaabac", "--json").stdout)["encoded"] == "XdXac"
    decoded = explain("--decode", "XdXac", "--rules", "Z=aa,Y=ab,X=ZY", "--json")
    assert json.loads(decoded.stdout)["text"] == "aaabdaaabac"


def test_colour_comes_from_us_and_never_from_the_text():
    text = "[bold]x[/bold] :smile: \x1b[2J\x07\u202e é"
    shown = explain(text, env={**os.environ, "FORCE_COLOR": "1", "TERM": "xterm"}).stdout.decode()
    assert r"[bold]x[/bold]␣:smile:␣\x1b[2J\x07\xe2\x80\xae␣é" in shown
    assert "\x1b[1m" in shown and "\x1b[2J" not in shown and "\x07" not in shown


def test_save_and_html_do_not_overwrite():
    explain("abab", "--save", "a.bpe", "--html", "a.html")
    assert run("bpe", "-dc", "a.bpe").stdout == b"abab"
    assert Path("a.html").read_text().startswith("<!doctype html>")
    assert "use -f" in explain("cdcd", "--save", "a.bpe", status=1).stderr
    explain("--file", "a.bpe", "--save", "a.bpe", "-f", status=1)
    assert run("bpe", "-dc", "a.bpe").stdout == b"abab"


def test_a_bom_and_crlf_are_named():
    said = explain("--file", "-", input=b"\xef\xbb\xbfab\r\nab\r\n").stderr
    assert "byte order mark" in said and "CRLF" in said


def test_separate_accents_are_named():
    assert "NFC" in explain("cafe\u0301", "--characters").stderr
    assert explain("café", "--characters").stderr == ""


@pytest.mark.parametrize(
    ("level", "size", "field"), [(3, 20_000, b"rule_count"), (9, 70_000, b"step_code")]
)
def test_dump(level, size, field):
    packed = bpecompress.compress(samples.prose(size), level)
    assert field in explain("--dump", "-", input=packed).stdout
    done = explain("--dump", "-", input=packed[:-1], status=1)
    assert b"frame_size" in done.stdout and "cut short" in done.stderr


@pytest.mark.parametrize(
    "arguments", ["--file /dev/zero", "--dump /dev/zero", "ab --tree Q", "--file no"]
)
def test_failures_take_one_line(arguments):
    assert len(explain(*arguments.split(), status=1).stderr.splitlines()) == 1


def shown(*arguments, **options):
    environment = {**os.environ, "COLUMNS": "80"}
    return explain(*arguments, env=environment, **options).stdout.decode().replace(os.linesep, "\n")


def test_whole_characters_are_shown_with_their_bytes():
    lesson = shown("café café")
    assert "Text: café␣café\nBytes: é = \\xc3\\xa9\n" in lesson and "stands for café." in lesson
    lesson = shown("你好你好")
    assert ", part of " in lesson and "(你好)" in lesson


def test_marks_line_up_under_wide_characters():
    lesson = shown("a你好b你好", "--characters")
    assert "  a你好b你好\n   ^^~~ ^^~~\n  aZbZ\n" in lesson and "Sizes count symbols" in lesson
    assert "Text: 你好你好" in shown("--decode", "ZZ", "--rules", "Z=你好", "--characters")


@pytest.mark.parametrize("view", ["--steps", "--summary"])
@pytest.mark.parametrize("start", [[], ["--characters"]])
def test_invisible_characters_are_escapes(view, start):
    invisible = "\x1b\x7f\x9b\xa0\xad\u061c\u200b\u200f\u202e\u2028\u2066\u3164\ufe0f\U000e0041"
    assert not set(shown(invisible * 4, view, *start)) & set(invisible)


def test_long_input_gets_one_screen():
    lines = shown("--file", "-", "--characters", input=samples.prose(20_000)).splitlines()
    assert len(lines) < 24 and max(map(len, lines)) <= 80
    assert "--steps" in lines[-1] and "excerpt" in lines[-1]
    text = "abc" * 100
    assert "Longest rules" in shown(text) and "Step 1" in shown(text, "--steps")
    assert json.loads(shown(text, "--json"))["steps"]
    assert json.loads(shown(text, "--json", "--summary"))["sizes"][0] == 300


def test_a_wrong_choice_is_marked_even_outside_the_top_five():
    lesson = shown("aaabdaaabacefgh", "--pairs", "ab,gh")
    assert "Step 1: Z = ab ✓" in lesson and "Step 2: Y = gh ✗ wrong" in lesson
    assert "gh (1) ✗ wrong" in lesson


def test_a_dash_is_standard_output():
    assert shown("--file", "-", "--html", "-", input=b"abab").startswith("<!doctype html>")
    assert bpecompress.decompress(explain("abab", "--save", "-").stdout) == b"abab"
    assert not os.listdir()


@pytest.mark.parametrize(
    "options", ["--tree Q --html a", "--summary --pairs ab", "--compare --json", "--html - --json"]
)
def test_no_option_is_ignored(options):
    assert options.split()[0] in explain("abab", *options.split(), status=2).stderr.splitlines()[-1]
    assert not os.listdir()
