"""docs/api.md lists every public name and no other, each with its true signature."""

import dis
import inspect
import re
from importlib import import_module

import pytest

from tests.processes import ROOT

PAGE = (ROOT / "docs" / "api.md").read_text("utf-8")
SECTIONS = dict(re.findall(r"(?ms)^## `([\w.]+)`$(.*?)(?=^## |\Z)", PAGE))
# These modules have no __all__, since entry points name their one class.
CODECS = {
    "bpecompress.integrations.numcodecs": ["BPE"],
    "bpecompress.integrations.zarr": ["BPECodec"],
}
# Users receive these, and do not construct them.
RESULTS = {"Merge", "Step", "StreamDecoder", "Summary", "Trace"}


def documented(section):
    """The code that opens each list item. `.name` is a member of the last class named."""
    owner = None
    for names in re.findall(r"(?m)^ *- (`[^`]+`(?:, `[^`]+`)*)", section):
        for entry in re.findall("`(.*?)`", names):
            if entry.startswith("."):
                yield owner + entry
            else:
                owner = entry.partition("(")[0]
                yield entry


def signature(function, takes_self=False):
    """As the page writes it: with no annotations and no `self`, and with double quotes."""
    parameters = list(inspect.signature(function).parameters.values())[takes_self:]
    plain = inspect.Signature([each.replace(annotation=each.empty) for each in parameters])
    return str(plain).replace("'", '"').replace("Ellipsis", "...")


def member_names(cls):
    """What the package's own classes define, or set in `__init__`."""
    names = set()
    for base in cls.__mro__:
        if base.__module__.startswith("bpecompress"):
            names |= {*vars(base), *inspect.get_annotations(base)}
            if inspect.isfunction(init := vars(base).get("__init__")):
                steps = dis.get_instructions(init)
                names |= {step.argval for step in steps if step.opname == "STORE_ATTR"}
    return {name for name in names if not name.startswith("_")}


def actual(module):
    for name in CODECS.get(module.__name__) or module.__all__:
        value = getattr(module, name)
        is_error = inspect.isclass(value) and issubclass(value, Exception)
        is_called = callable(value) and not is_error and name not in RESULTS
        yield name + (signature(value) if is_called else "")
        for member in member_names(value) if inspect.isclass(value) else ():
            method = getattr(value, member, None)
            call = signature(method, not inspect.ismethod(method)) if callable(method) else ""
            yield f"{name}.{member}{call}"


@pytest.mark.parametrize("name", SECTIONS)
def test_names_and_signatures(name):
    assert set(documented(SECTIONS[name])) == set(actual(import_module(name)))


def test_every_public_module_has_a_section():
    package = ROOT / "bpecompress"
    folders = [*package.glob("[a-z]*/__init__.py"), *package.glob("integrations/*/__init__.py")]
    names = {".".join(path.parent.relative_to(ROOT).parts) for path in folders}
    assert set(SECTIONS) == {"bpecompress", *names, *CODECS} - {"bpecompress.cli"}
