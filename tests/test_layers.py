"""Imports run one way: docs/architecture.md."""

import ast
import re
from pathlib import Path

import bpecompress

PACKAGE = Path(bpecompress.__file__).parent
BASE = {"_errors", "_format", "_envelope", "_arguments", "_permissions", "_process", "_progress"}
BELOW_FEATURES = BASE | {"_core", "reference", "_frames", "_files"}
FEATURES = {"gage", "records", "explain", "tokenizers", "archives"}
MAY_IMPORT = {
    **dict.fromkeys(BASE, frozenset({"_errors", "_format"})),
    "_core": BASE,
    "reference": BASE,
    "_frames": BASE | {"_core"},
    "_files": BASE | {"_core", "_frames"},
    "_recovery": BASE | {"_core", "_frames", "_files"},
    **dict.fromkeys(FEATURES, BELOW_FEATURES),
    "integrations": BELOW_FEATURES | {"archives"},
    "cli": BASE | FEATURES | {"_frames", "_files", "_recovery", "__version__"},
    "__init__": {"_errors", "_process", "_frames", "_files", "_recovery"},
    "__main__": {"cli"},
}
CORE_LAYERS = [
    *["base", "settings", "simd", "entropy", "match", "grammar", "cost", "coders", "transforms"],
    *["block", "open_block", "parity", "select", "frame"],
]


def imports_from(package, path):
    """The names directly within `package` that a source imports or cimports."""
    pattern = rf"(?m)^\s*(?:from|c?import) {package}(?:\.(\w+)| c?import (\([^)]*|.*))"
    found = re.findall(pattern, path.read_text("utf-8"))
    return {name for each in found for name in re.findall(r"(?:^|[,(])\s*(\w+)", "".join(each))}


def sources_in(folder):
    return [path for path in folder.rglob("*") if path.suffix in (".py", ".pyi", ".pyx", ".pxd")]


def test_each_layer_imports_only_those_below_it():
    sources = sources_in(PACKAGE)
    for path in sources:
        layer = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        assert imports_from("bpecompress", path) <= MAY_IMPORT[layer] | {layer}, path
    assert len(sources) > 50


def test_each_layer_of_the_core_imports_only_those_before_it():
    core, used = PACKAGE / "_core", set()
    for path in set(sources_in(core)) - {core / "__init__.py"}:
        layer = path.relative_to(core).parts[0].partition(".")[0]
        imported = imports_from("bpecompress._core", path)
        assert imported <= set(CORE_LAYERS[: CORE_LAYERS.index(layer) + 1]), path
        used |= imported
    assert used == set(CORE_LAYERS)


def test_each_compiled_module_that_python_imports_has_a_stub():
    """A module that is only ever cimported shows no names to Python, and needs none."""
    typed = [*PACKAGE.rglob("*.py"), *PACKAGE.rglob("*.pyi"), *PACKAGE.parent.glob("scripts/*.py")]
    imported = {name for path in typed for name in imported_names(path)}
    sources = [path for path in PACKAGE.rglob("*.pyx") if module_name(path) in imported]
    assert sources
    assert [path for path in sources if not path.with_suffix(".pyi").exists()] == []


def module_name(path):
    return ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)


def imported_names(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield node.module
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
