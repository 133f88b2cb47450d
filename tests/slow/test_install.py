"""Installs the committed project as users will, outside the checkout."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.processes import ROOT

pytestmark = pytest.mark.slow
MAIN_JOB = """
import bpecompress as bpe, importlib.resources, sys
from bpecompress import explain, gage, records, tokenizers
data = open(bpe.__file__, "rb").read() * 99
assert bpe.__file__.startswith(sys.prefix)
assert all(bpe.decompress(bpe.compress(data, level)) == data for level in range(1, 10))
assert gage.decompress(gage.compress(data)) == data and list(records.Column([data])) == [data]
assert tokenizers.train(["ab ab"]).tokenize("ab") == ["ab"] and explain.trace("abab").to_html()
assert importlib.resources.files(bpe).joinpath("py.typed").is_file()
installed = list(importlib.resources.files(bpe).rglob("*"))
assert not [path for path in installed if path.suffix in (".c", ".h", ".pxd", ".pyx")]
assert not [p for p in installed if p.suffix == ".so" and b".debug_info" in p.read_bytes()]
"""


def shell(script, folder, **environment):
    done = subprocess.run(
        ["bash", "-ec", script],
        cwd=folder,
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-3000:]
    return done.stdout


@pytest.mark.parametrize("version", ["3.11", "3.12", "3.13", "3.14"])
@pytest.mark.parametrize("form", ["wheel", "sdist", "git"])
def test_install(form, version, tmp_path):
    python = shutil.which(f"python{version}")
    assert python, f"python{version} must be on PATH"
    install = {
        "wheel": "env/bin/pip wheel -q --no-deps ./clone; env/bin/pip install -q *.whl",
        "sdist": "env/bin/pip install -q build; env/bin/python -m build -s -o . clone;"
        "env/bin/pip install -q *.tar.gz",
        "git": f"env/bin/pip install -q git+file://{ROOT}",
    }[form]
    (tmp_path / "job.py").write_text(MAIN_JOB)
    shell(
        f"git clone -q {ROOT} clone; {python} -m venv env; {install}; rm -rf clone;"
        "env/bin/python job.py; env/bin/bpe -9c job.py | env/bin/bpe -d | cmp - job.py;"
        "env/bin/bpe-explain abab; env/bin/bpe-tokenizer --help; env/bin/bpegrep --help;"
        "env/bin/bpetar --help",
        tmp_path,
    )


@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_the_readme_command_builds_without_warnings(compiler, tmp_path):
    readme = (ROOT / "README.md").read_text().split("```shell\n")[1].split("```")[0]
    python_first = f"{os.path.dirname(os.path.realpath(sys.executable))}:{os.environ['PATH']}"
    output = shell(
        f"git clone -q {ROOT} .\n{readme}",
        tmp_path,
        CC=compiler,
        PIP_VERBOSE="1",
        PATH=python_first,
    )
    assert f"{compiler} " in output and "README.md.bpe" in output
    warnings = [line for line in output.splitlines() if "warning:" in line or "hint:" in line]
    assert not [line for line in warnings if "MANIFEST" not in line and "matching" not in line]
