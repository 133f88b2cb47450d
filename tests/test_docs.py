"""Runs the examples of each page in order, in an empty folder, and follows its links.

A `python` or `sh` block must succeed. A `pycon` or `console` block must also print what it shows,
where `...` stands for anything. A block after `<!-- hub -->` runs only with --hub. `shell` blocks
set up, test or measure the project itself.
"""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import bpecompress
from bpecompress import reference
from tests import cases_far, cases_v3, handmade
from tests.processes import ROOT, command

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"(<!-- hub -->\n)?```(python|pycon|sh|console)\n(.*?)```", re.DOTALL)
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def shell(script, check):
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", script],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert not (check and done.returncode), done.stdout
    return done.stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, here, monkeypatch, request):
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    shutil.copy(ROOT / "README.md", here)
    shutil.copytree(ROOT / "docs", "docs")
    text, names = page.read_text("utf-8"), {"__name__": "example"}
    for needs_hub, kind, code in BLOCK.findall(text):
        if needs_hub and not request.config.getoption("--hub"):
            continue
        if kind == "python":
            exec(code, names)
        elif kind == "pycon":
            test = doctest.DocTestParser().get_doctest(code, names, page.name, None, 0)
            assert not doctest.DocTestRunner(optionflags=FLAGS).run(test, clear_globs=False).failed
            names = test.globs
        elif kind == "sh":
            shell(code, check=True)
        else:
            for script, shown in re.findall(r"(?ms)^\$ (.*?)\n(.*?)(?=^\$ |\Z)", code):
                printed = shell(script, check=not shown)
                assert doctest.OutputChecker().check_output(shown, printed, FLAGS), printed


def anchors(page):
    prose = re.sub(r"(?s)```.*?```", "", page.read_text("utf-8"))
    headings = re.findall(r"(?m)^#+ (.*)", prose)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "page", [*PAGES, ROOT / "CHANGELOG.md", ROOT / "CONTRIBUTING.md"], ids=lambda page: page.name
)
def test_links(page):
    for link in re.findall(r"\]\((?!http)([^)]+)", page.read_text("utf-8")):
        name, _, anchor = link.partition("#")
        target = page.parent / (name or page.name)
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def format_example(heading):
    text = (ROOT / "docs" / "format.md").read_text("utf-8")
    example = text.split(f"\n## {heading}\n")[1].split("\n## ")[0].split("### Example")[1]
    example = re.sub(r"(\w\w )\((\d+) times\) ", lambda run: run[1] * int(run[2]), example)
    return bytes.fromhex(" ".join(re.findall(r"(?m)^   ((?: [0-9A-F]{2}\b)+)", example)))


@pytest.mark.parametrize(
    ("heading", "payload"),
    [
        ("ANS", cases_v3.ANS_EXAMPLE),
        ("Mixed codes", cases_v3.MIXED_EXAMPLE),
        ("Table codes", cases_v3.TOKENS_EXAMPLE),
        ("Far copies", cases_far.EXAMPLE["payload"]),
    ],
    ids=["ANS", "mixed codes", "table codes", "far copies"],
)
def test_an_example_of_the_format_is_the_payload_that_the_decoders_read(heading, payload):
    assert format_example(heading) == payload


@pytest.mark.parametrize("decompress", [bpecompress.decompress, reference.decompress])
def test_the_example_of_the_column_transform_gives_its_rows(decompress):
    rows = b"a,1.5\nb,2\na,2.25\n"
    payload = format_example("The column transform")
    assert decompress(handmade.frame3(handmade.block(rows, payload, handmade.STREAMS))) == rows


@pytest.mark.parametrize(
    ("page", "arguments"),
    [
        ("command.md", ["bpe"]),
        ("archiving.md", ["bpetar"]),
        ("explain.md", ["bpe-explain"]),
        *(
            ("tokenizers.md", ["bpe-tokenizer", n])
            for n in ("train", "encode", "decode", "compare", "pack")
        ),
    ],
)
def test_every_option_is_documented(page, arguments):
    usage = subprocess.check_output([command(arguments[0]), *arguments[1:], "--help"], text=True)
    documented = set(re.findall(r"--[a-z-]+", (ROOT / "docs" / page).read_text("utf-8")))
    assert set(re.findall(r"--[a-z-]+", usage)) - {"--help"} <= documented
