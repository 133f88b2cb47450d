import json
import os
from functools import partial
from pathlib import Path

import pytest

import bpecompress
from tests import samples
from tests.processes import run

explain = partial(run, "bpe-explain")
pytestmark = pytest.mark.usefixtures("here")


def test_json():
    assert json.loads(explain("aaabdaaabac", "--json").stdout)["encoded"] == "XdXac"
    decoded = explain("--decode", "XdXac", "--rules", "Z=aa,Y=ab,X=ZY", "--json")
    assert json.loads(decoded.stdout)["text"] == "aaabdaaabac"


def test_colour_comes_from_us_and_never_from_the_text():
    text = "[bold]x[/bold] :smile: \x1b[2J\x07\u202e é"
    shown = explain(text, env={**os.environ, "FORCE_COLOR": "1", "TERM": "xterm"}).stdout.decode()
    assert r"[bold]x[/bold]␣:smile:␣\x1b[2J\x07\xe2\x80\xae␣\xc3\xa9" in shown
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


@pytest.mark.parametrize(("level", "field"), [(3, b"rule_count"), (9, b"step_code")])
def test_dump(level, field):
    packed = bpecompress.compress(samples.prose(20_000), level)
    assert field in explain("--dump", "-", input=packed).stdout
    done = explain("--dump", "-", input=packed[:-1], status=1)
    assert b"frame_size" in done.stdout and "cut short" in done.stderr


@pytest.mark.parametrize(
    "arguments", ["--file /dev/zero", "--dump /dev/zero", "ab --tree Q", "--file no"]
)
def test_failures_take_one_line(arguments):
    assert len(explain(*arguments.split(), status=1).stderr.splitlines()) == 1
